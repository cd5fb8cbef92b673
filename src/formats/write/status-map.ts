import type { Run, Status } from "../../model/run.ts";
import { entriesOf, inBatches } from "./entries.ts";

const WORDS: Record<Status, string> = { passed: "pass", failed: "fail", error: "fail", skipped: "skip" };

function* pieces(run: Run): Generator<string, void> {
  let separator = "\n";
  yield "{";
  for (const { id, status } of entriesOf(run)) {
    yield `${separator}  ${JSON.stringify(id)}: "${WORDS[status]}"`;
    separator = ",\n";
  }
  yield "\n}\n";
}

/** A JSON object from the id of each test to `pass`, `fail` or `skip`. */
export function writeStatusMap(run: Run): Iterable<string> {
  return inBatches(pieces(run));
}
