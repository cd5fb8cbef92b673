// A suite run as an ordinary `Run`, which is how triage, diff and the ledger read it.
import { type Failure, makeFailure, makeRun, makeTest, type Run, type TestResult } from "../../model/run.ts";
import { firstLine, keepEnds } from "../../model/text.ts";
import { asText } from "../values.ts";
import type { RunRecord } from "./run-record.ts";
import { type RunResult, statusOf, type Step, type Summary, type TestSummary, type Verdict } from "./summary.ts";

const STEP_CHARS = 1000;
const ERROR_TYPES = {
  timeout: "TimeoutError",
  infra: "InfrastructureError",
  budget: "BudgetExceededError",
  cancelled: "CancelledError",
};

export interface FinishedTest {
  summary: TestSummary;
  records: RunRecord[];
}

export function idOf({ suite, name }: TestSummary): string {
  return `${suite}::${name}`;
}

/** The run that best explains why a test did not pass. */
export function worstRun({ runs }: TestSummary): RunResult | undefined {
  return runs.find(({ error_kind }) => error_kind && error_kind !== "timeout") ?? runs.find(({ passed }) => !passed);
}

export function passRateLine({ runs, pass_threshold }: TestSummary): string {
  const passed = runs.filter((run) => run.passed).length;
  return `${passed} of ${runs.length} runs passed; the threshold is ${pass_threshold}`;
}

function comparisonLines({ expected, actual }: Partial<Verdict> = {}): string[] {
  return expected === undefined ? [] : [`Expected: ${expected}`, `Received: ${actual}`];
}

export function evidenceOf(verdict: Verdict): string[] {
  return [...comparisonLines(verdict), ...verdict.evidence ?? []];
}

/** Why a run did not pass, line by line. */
export function faultLines({ error, assertions }: RunResult): string[] {
  const failed = assertions.filter(({ pass }) => !pass)
    .flatMap((verdict) => [`${verdict.name}: ${verdict.reason}`, ...evidenceOf(verdict).map((line) => `  ${line}`)]);
  return error ? [error, ...failed] : failed;
}

function failureOf(test: TestSummary, run: RunResult): Failure {
  const first = run.error ? undefined : run.assertions.find(({ pass }) => !pass);
  const lines = faultLines(run);
  return makeFailure({
    error_type: run.error_kind ? ERROR_TYPES[run.error_kind] : "AssertionError",
    message: firstLine(lines[0] ?? "", 500),
    traceback: [...lines, ...test.repeat > 1 ? [passRateLine(test)] : []].join("\n"),
    actual: first?.actual ?? null,
    expected: first?.expected ?? null,
    frames: [{ file: test.file, line: test.line }],
  });
}

/** JUnit has no field for a place or for compared values, so they go into the message, in the customary forms. */
export function forJunit(run: Run): Run {
  const tests = run.tests.map(({ failure, ...test }) => {
    const values = comparisonLines({ expected: failure?.expected ?? undefined, actual: failure?.actual ?? undefined });
    const message = [`${test.file}:${test.line}: ${failure?.message}`, ...values].join("\n");
    return { ...test, failure: failure && { ...failure, message } };
  });
  return { ...run, tests };
}

function stepLine({ kind, text, args, result }: Step): string {
  const brief = (value: unknown): string => keepEnds(asText(value), STEP_CHARS);
  if (kind !== "tool") return `${kind}: ${brief(text)}`;
  return `tool: ${text} ${brief(args)} -> ${result === undefined ? "no answer" : brief(result)}`;
}

function testOf({ summary: test, records }: FinishedTest): TestResult {
  const worst = test.passed ? undefined : worstRun(test);
  const record = records.find(({ result }) => result === worst);
  return makeTest({
    id: idOf(test),
    name: test.name,
    status: statusOf(test),
    duration_ms: test.runs.reduce((sum, { duration }) => sum + duration, 0) / 1e6 / test.runs.length,
    // A pass that took further attempts, or that the threshold allowed, is not a clean one.
    retries: test.runs.reduce((sum, { attempt, passed }) => sum + attempt - 1 + Number(test.passed && !passed), 0),
    stdout: keepEnds(record?.steps.map(stepLine).join("\n") ?? "") || null,
    stderr: record?.log || null,
    failure: worst ? failureOf(test, worst) : null,
    suite: test.suite,
    class_name: test.suite,
    file: test.file,
    line: test.line,
  });
}

export function asRun(summary: Summary, tests: FinishedTest[]): Run {
  const wasCancelled = summary.tests.some(({ runs }) => runs.some(({ error_kind }) => error_kind === "cancelled"));
  const warnings = [
    ...wasCancelled ? ["The run was cancelled."] : [],
    ...summary.budget_exceeded ? ["The budget for model calls was exceeded."] : [],
  ];
  return makeRun({
    format: "suite",
    runner: "testimony suite",
    tests: tests.map(testOf),
    complete: warnings.length === 0,
    warnings,
    started_at: summary.started_at,
    duration_ms: Date.parse(summary.finished_at) - Date.parse(summary.started_at),
  });
}
