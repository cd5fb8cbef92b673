// The one shape that every reader yields. Field names are public: `read --json` prints them as they are.

export const STATUSES = ["passed", "failed", "error", "skipped"] as const;
export type Status = (typeof STATUSES)[number];

export interface Frame {
  file: string;
  line: number | null;
  function?: string;
  /** The text of that one line, trimmed. */
  source?: string;
  /** Set where the frame belongs to the language, the test framework or a dependency. */
  library?: boolean;
  locals?: Record<string, string>;
}

/** What the source says about a failure. A value that it does not establish is null, never a guess. */
export interface Failure {
  error_type: string | null;
  message: string | null;
  traceback: string | null;
  actual: string | null;
  expected: string | null;
  /** Outermost first in every language, so the last frame is where the error was raised. */
  frames: Frame[];
  phase?: "collect" | "setup" | "call" | "teardown";
}

export interface TestResult {
  /** What the runner calls the test. For pytest it is the runnable node id. */
  id: string;
  name: string;
  status: Status;
  duration_ms: number | null;
  /** Failed attempts before the one that gave the status. */
  retries: number;
  stdout: string | null;
  stderr: string | null;
  log: string | null;
  failure: Failure | null;
  /** The test is `skipped` because it was marked as expected to fail, and did. */
  expected_failure?: boolean;
  skip_reason?: string;
  /** Enclosing suite names, outermost first, joined by " / ". */
  suite?: string;
  class_name?: string;
  /** Where the test is defined. */
  file?: string;
  line?: number;
  /** The report that holds this result, relative to the input that was named, and the line at which it starts there. */
  report?: string;
  report_line?: number;
  /** The folder that sets this test apart from an equally named one in another report of the run. */
  module?: string;
  /** The parallel worker that ran the test. */
  worker?: string;
}

export interface Counts {
  total: number;
  passed: number;
  /** Includes errors. */
  failed: number;
  skipped: number;
}

export interface Run {
  format: string;
  /** The source shows the runner's own start and end. A run that was killed, interrupted or cut off does not. */
  complete: boolean;
  /** After a failure the runner chose not to run the rest (`-x`, a collection error), so absent tests mean nothing. */
  stopped_early?: boolean;
  warnings: string[];
  /** May exceed `tests`: a log need not name the tests that passed. */
  counts: Counts;
  tests: TestResult[];
  /** The test runner, where the source shows which it was. */
  runner?: string;
  /** An ISO instant, or a local time without an offset where the source gives none. */
  started_at?: string;
  duration_ms?: number;
  /** The project folder on the machine that ran the tests. */
  root?: string;
}

export const VERDICTS = ["PASSED", "FAILED", "INCOMPLETE", "NO_TESTS"] as const;
export type Verdict = (typeof VERDICTS)[number];

export function isFailing(test: Pick<TestResult, "status">): boolean {
  return test.status === "failed" || test.status === "error";
}

export function countTests(tests: Iterable<Pick<TestResult, "status">>): Counts {
  const counts: Counts = { total: 0, passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) {
    counts.total++;
    counts[status === "error" ? "failed" : status]++;
  }
  return counts;
}

export function verdictOf(run: Pick<Run, "complete" | "counts">): Verdict {
  if (run.counts.failed > 0) return "FAILED";
  if (!run.complete) return "INCOMPLETE";
  // A run that skipped everything has shown nothing to work.
  return run.counts.passed > 0 ? "PASSED" : "NO_TESTS";
}

export function makeTest(fields: Pick<TestResult, "id" | "name" | "status"> & Partial<TestResult>): TestResult {
  const { id, name, status } = fields;
  const blank = { id, name, status, duration_ms: null, retries: 0, stdout: null, stderr: null, log: null };
  return Object.assign(blank, { failure: null }, fields);
}

export function makeFailure(fields: Partial<Failure> = {}): Failure {
  return { error_type: null, message: null, traceback: null, actual: null, expected: null, frames: [], ...fields };
}

/** A run that is complete and counted from its tests, unless the fields say otherwise. */
export function makeRun(fields: Pick<Run, "format" | "tests"> & Partial<Run>): Run {
  const { format, tests, complete = true, warnings = [], counts = countTests(tests), ...rest } = fields;
  return { format, complete, warnings, counts, ...rest, tests };
}

/** Ends each warning that the runner's exit code makes needless. */
export const EXIT_CODE_ADVICE = "Give the runner's exit code (--exit-code) to rule that out.";

export function asksForExitCode(warning: string): boolean {
  return warning.endsWith(EXIT_CODE_ADVICE);
}

function failuresExplain({ counts, format, runner, stopped_early }: Run, exitCode: number): boolean {
  if (counts.failed === 0) return false;
  // pytest exits 1 for failures and 2 to 4 for a session that broke off, which its JUnit file need not show.
  if (runner === "pytest" && format === "junit" && !stopped_early && exitCode >= 2 && exitCode <= 4) return false;
  // `timeout`, the shell and signals give 124 to 159, and a crash on Windows more than a byte. Mocha gives the count.
  const wasEnded = (exitCode >= 124 && exitCode <= 159) || exitCode < 0 || exitCode > 255;
  return !wasEnded || exitCode === counts.failed;
}

/** A runner whose exit code no failure explains has failed somewhere that its report does not cover. */
export function withExitCode(run: Run, exitCode: number | undefined): Run {
  const standing = run.warnings.filter((warning) => !asksForExitCode(warning));
  if (exitCode === 0 && standing.length < run.warnings.length) return { ...run, warnings: standing };
  if (!exitCode || failuresExplain(run, exitCode)) return run;
  const warning = `The runner exited with code ${exitCode}, which no failure in the results explains.`;
  return { ...run, complete: false, warnings: [...standing, warning] };
}
