// Readers take numbers from text that can hold anything. One that cannot be what it stands for is unknown.
import { countTests, type Run, type TestResult } from "../model/run.ts";

/** What a 32-bit column holds. */
const LARGEST_COUNT = 2 ** 31 - 1;

function isCount(value: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= LARGEST_COUNT;
}

function isDuration(value: number): boolean {
  return value >= 0 && value <= Number.MAX_SAFE_INTEGER;
}

function dropFromTest(test: TestResult): void {
  if (test.line !== undefined && !isCount(test.line)) test.line = undefined;
  if (test.duration_ms !== null && !isDuration(test.duration_ms)) test.duration_ms = null;
  if (!isCount(test.retries)) test.retries = 0;
  for (const frame of test.failure?.frames ?? []) if (frame.line !== null && !isCount(frame.line)) frame.line = null;
}

/** Changes the run in place, and returns it. */
export function dropImpossibleNumbers(run: Run): Run {
  run.tests.forEach(dropFromTest);
  if (run.duration_ms !== undefined && !isDuration(run.duration_ms)) run.duration_ms = undefined;
  if (Object.values(run.counts).every(isCount)) return run;
  const warning = "The report's counters are impossible, so only the tests that it names are counted.";
  return Object.assign(run, { counts: countTests(run.tests), complete: false, warnings: [...run.warnings, warning] });
}
