// What every writer writes. No target format can say "incomplete", so a failing entry says it.
import { countTests, makeFailure, makeTest, type Run, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { numberRepeats } from "../collect.ts";
import { INCOMPLETE_ID, INCOMPLETE_MESSAGE } from "../incomplete-entry.ts";

const BATCH_CHARS = 1 << 16;

function notice(id: string, message: string, details: string[]): TestResult {
  const failure = makeFailure({ message, traceback: details.join("\n") || null });
  return makeTest({ id, name: id, status: "error", failure });
}

/** The run's tests, and one failing entry where they alone would look better than the run was. */
export function entriesOf(run: Run): TestResult[] {
  const unnamed = run.counts.failed - countTests(run.tests).failed;
  const findings = [
    run.complete ? "" : INCOMPLETE_MESSAGE,
    unnamed > 0 ? `The run counts ${plural(unnamed, "failure")} that its source does not name.` : "",
  ].filter(Boolean);
  if (findings.length === 0) return run.tests;
  const entry = notice(run.complete ? "(unnamed failures)" : INCOMPLETE_ID, findings.join(" "), run.warnings);
  const namesakes = run.tests.filter(({ id }) => id.startsWith(entry.id)).map((test) => ({ ...test }));
  numberRepeats([...namesakes, entry]);
  return [...run.tests, entry];
}

/** Joins small pieces, since each one that is yielded may cost a write. */
export function* inBatches(pieces: Iterable<string>): Generator<string, void> {
  let batch = "";
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_CHARS) continue;
    yield batch;
    batch = "";
  }
  if (batch) yield batch;
}
