// No format that we write can say that a run is incomplete, so a failing entry says it. Here it is read back.
import { countTests, type Run, type TestResult } from "../model/run.ts";

export const INCOMPLETE_ID = "(incomplete run)";
export const INCOMPLETE_MESSAGE = "The run is incomplete: tests may be missing from it.";

/** An entry with any other message may stand for failures too, and so stays one. */
function isEntry({ id, status, failure }: TestResult): boolean {
  return status === "error" && id.startsWith(INCOMPLETE_ID) && failure?.message === INCOMPLETE_MESSAGE;
}

export function withoutIncompleteEntry(run: Run): Run {
  const entries = run.tests.filter(isEntry);
  if (entries.length === 0 || run.counts.total !== run.tests.length) return run;
  const tests = run.tests.filter((test) => !isEntry(test));
  const reasons = entries.flatMap(({ failure }) => (failure?.traceback ?? INCOMPLETE_MESSAGE).split("\n"));
  return { ...run, complete: false, warnings: [...run.warnings, ...reasons], counts: countTests(tests), tests };
}
