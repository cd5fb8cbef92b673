// The rules for a `testcase` that hold in every dialect.
import { type Failure, isFailing, type Status, type TestResult } from "../../../model/run.ts";
import { stripAnsi } from "../../ansi.ts";
import { describeFailure } from "../../evidence/describe.ts";
import type { RawFailure } from "../../evidence/raw-failure.ts";
import { describePythonFailure, isPythonTraceback } from "../../python/failure.ts";
import { parseCount, secondsToMs } from "../values.ts";
import { type Case, type Detail, type Dialect, isFailure, isRetry } from "./elements.ts";

const STATUS_BY_WORD = new Map<string, Status>([
  ...["fail", "failed", "failure"].map((word) => [word, "failed"] as const),
  ...["error", "errored", "timeout", "timedout", "interrupted", "aborted"].map((word) => [word, "error"] as const),
  ...["notrun", "disabled", "skip", "skipped", "suppressed", "ignored", "pending", "untested"].map((word) =>
    [word, "skipped"] as const
  ),
]);

function statusOf({ details, attributes }: Case): Status {
  if (details.length === 0 && !attributes.status && !attributes.result) return "passed";
  if (details.some(({ tag }) => tag === "failure")) return "failed";
  if (details.some(({ tag }) => tag === "error")) return "error";
  if (details.some(({ tag }) => tag === "skipped")) return "skipped";
  const stated = STATUS_BY_WORD.get(attributes.status?.toLowerCase() ?? "") ??
    STATUS_BY_WORD.get(attributes.result?.toLowerCase() ?? "");
  return stated ?? (details.some(({ tag }) => tag.startsWith("rerun")) ? "failed" : "passed");
}

/** Keeps the indentation of the first line, which tracebacks depend on. */
function withoutBlankEnds(text: string): string {
  const start = text.search(/\S/);
  return start < 0 ? "" : text.slice(text.lastIndexOf("\n", start) + 1).trimEnd();
}

function rawFailureOf({ attributes, text }: Detail): RawFailure {
  // pytest writes an escape character as `#x1B`.
  const plain = (text: string) => stripAnsi(text.replaceAll("#x1B[", "\x1b["));
  return { type: attributes.type, message: plain(attributes.message ?? ""), text: withoutBlankEnds(plain(text)) };
}

/** The first element gives the cause; what the others say follows it in the traceback. */
export function failureOf(details: Detail[], runner?: string): Failure {
  const [first = {}, ...others] = details.map(rawFailureOf);
  const isPython = runner === "pytest" || (!runner && isPythonTraceback(first.text ?? ""));
  const failure = isPython ? describePythonFailure(first) : describeFailure(first);
  const accounts = new Set([first, ...others].map(({ text, message }) => text || message).filter(Boolean));
  if (accounts.size > 1) failure.traceback = [...accounts].join("\n\n");
  const { file, line } = details[0]?.attributes ?? {};
  if (file && failure.frames.length === 0) failure.frames = [{ file, line: parseCount(line) || null }];
  return failure;
}

export function outputOf(details: Detail[], stream: "system-out" | "system-err"): string | null {
  const texts = details.filter(({ tag, text }) => tag === stream && /\S/.test(text)).map(({ text }) => text);
  return texts.join("\n") || null;
}

function addPlace(test: TestResult, { attributes, suite }: Case): void {
  const place = attributes.file ?? attributes.filename ?? suite.attributes.file ?? suite.attributes.filepath;
  if (!place) return;
  // ExUnit writes `path:line`.
  const suffix = /:(\d{1,9})$/.exec(place);
  test.file = place.slice(place.startsWith("./") ? 2 : 0, suffix?.index);
  const line = parseCount(suffix?.[1] ?? attributes.line ?? attributes.lineno);
  if (line > 0) test.line = line;
}

function addDetails(test: TestResult, { details }: Case, dialect: Dialect): void {
  test.retries = details.filter(isRetry).length;
  test.stdout = outputOf(details, "system-out");
  test.stderr = outputOf(details, "system-err");
  if (isFailing(test)) {
    const failures = details.filter(isFailure);
    test.failure = failureOf(failures.length > 0 ? failures : details.filter(isRetry), dialect.runner);
  } else if (test.status === "skipped") {
    const skip = details.find(({ tag }) => tag === "skipped");
    const reason = skip?.attributes.message?.trim() || skip?.text.trim();
    if (reason) test.skip_reason = reason;
    if (/xfail$/i.test(skip?.attributes.type ?? "")) test.expected_failure = true;
  }
}

export function testOf(testCase: Case, dialect: Dialect): TestResult {
  const id = dialect.idOf(testCase) || "(unnamed)";
  const test: TestResult = {
    id,
    name: testCase.name.trim() || id,
    status: statusOf(testCase),
    duration_ms: secondsToMs(testCase.attributes.time),
    retries: 0,
    stdout: null,
    stderr: null,
    log: null,
    failure: null,
    report_line: testCase.line,
  };
  if (testCase.className) test.class_name = testCase.className;
  addPlace(test, testCase);
  if (testCase.details.length > 0 || test.status !== "passed") addDetails(test, testCase, dialect);
  dialect.adjust?.(test, testCase);
  return test;
}
