// Failures that a runner's report cannot show. A run that looks green says so, until its exit code settles the matter.
import { EXIT_CODE_ADVICE, type Run, verdictOf } from "../model/run.ts";

const BY_RUNNER_AND_FORMAT = new Map([
  ["go go-json", "Go marks no end of a run, so output that was cut between two packages looks whole."],
  ["vitest jest-json", "Vitest's JSON leaves out errors that no test handled."],
  ["vitest junit", "Older versions of Vitest leave errors that no test handled out of their JUnit."],
  ["jest junit", "By default, jest-junit leaves out a file that did not load."],
  ["playwright junit", "Playwright's JUnit leaves out errors outside tests, and shows interrupted tests as skipped."],
  ["node junit", "The JUnit of node --test leaves out an after hook that failed."],
  ["rspec rspec-json", "RSpec's JSON does not show that a run was interrupted."],
]);

export function withBlindSpot(run: Run): Run {
  const blindSpot = verdictOf(run) === "PASSED" && BY_RUNNER_AND_FORMAT.get(`${run.runner} ${run.format}`);
  return blindSpot ? { ...run, warnings: [...run.warnings, `${blindSpot} ${EXIT_CODE_ADVICE}`] } : run;
}
