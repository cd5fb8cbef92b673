// Several runs in one log become one run.
import { type Counts, countTests, isFailing, makeRun, type Run, type TestResult } from "../../../model/run.ts";
import { plural } from "../../../model/text.ts";

export interface LoggedRun {
  run: Run;
  /** The job, interpreter and folder. A pass says nothing about a failure in another setting. */
  setting: string;
}

interface Outcome {
  test: TestResult;
  /** The failures that no later run has answered, by setting. */
  failures?: Map<string, TestResult>;
}

export function mergeRuns(format: string, logged: LoggedRun[]): Run {
  const runs = logged.map(({ run }) => run);
  if (runs.length === 1 && runs[0]) return runs[0];
  const tests = latestResults(logged);
  const counts = countTests(tests);
  for (const run of runs) addUnnamed(counts, run);
  const durations = runs.flatMap(({ duration_ms }) => duration_ms ?? []);
  const roots = new Set(runs.flatMap(({ root }) => root ?? []));
  const overview = `The log holds ${plural(runs.length, "run")}. A failure stands unless a later run in the same ` +
    "environment names that test as passed, and tests that no run names are counted once for each run.";
  const warnings = runs.flatMap((run, index) => run.warnings.map((warning) => `Run ${index + 1}: ${warning}`));
  return makeRun({
    format,
    complete: runs.every(({ complete }) => complete),
    warnings: [overview, ...warnings],
    counts,
    runner: runs[0]?.runner,
    ...(roots.size === 1 && { root: [...roots][0] }),
    ...(durations.length > 0 && { duration_ms: durations.reduce((sum, duration) => sum + duration) }),
    ...(runs.some(({ stopped_early }) => stopped_early) && { stopped_early: true }),
    tests,
  });
}

function latestResults(logged: LoggedRun[]): TestResult[] {
  const outcomes = new Map<string, Outcome>();
  for (const { run, setting } of logged) {
    const seen = new Map<string, number>();
    for (const test of run.tests) {
      // Two tests of one run can share an id where the log gives only their titles.
      const repeat = seen.get(test.id) ?? 0;
      seen.set(test.id, repeat + 1);
      const key = `${repeat} ${test.id}`;
      const outcome = outcomes.get(key) ?? { test };
      outcomes.set(key, outcome);
      record(outcome, test, setting);
    }
  }
  return [...outcomes.values()].map(({ test, failures }) => [...failures?.values() ?? []].at(-1) ?? test);
}

function record(outcome: Outcome, test: TestResult, setting: string): void {
  const earlier = outcome.failures?.get(setting);
  if (isFailing(test)) {
    const keepsDetail = earlier?.failure?.traceback && !test.failure?.traceback && !test.failure?.error_type;
    (outcome.failures ??= new Map()).set(setting, keepsDetail ? earlier : test);
  } else if (test.status === "passed") {
    outcome.test = earlier ? { ...test, retries: earlier.retries + 1 + test.retries } : test;
    outcome.failures?.delete(setting);
  }
}

function addUnnamed(counts: Counts, run: Run): void {
  const named = countTests(run.tests);
  for (const key of ["total", "passed", "failed", "skipped"] as const) counts[key] += run.counts[key] - named[key];
}
