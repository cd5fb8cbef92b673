// Visual Studio's test results, as `dotnet test --logger trx` and MSTest write them.
import { isFailing, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";
import { describeFailure } from "../evidence/describe.ts";
import { runOf, statusIn } from "./outcome.ts";
import type { XmlElement } from "./tree.ts";
import { parseCount, parseTime, present, qualified } from "./values.ts";

const STATUSES: Record<string, Status> = {
  Passed: "passed",
  PassedButRunAborted: "passed",
  Warning: "passed",
  Completed: "passed",
  Failed: "failed",
  Error: "error",
  Timeout: "error",
  Aborted: "error",
  Disconnected: "error",
  NotRunnable: "error",
  NotExecuted: "skipped",
  Inconclusive: "skipped",
  Pending: "skipped",
  InProgress: "skipped",
};
/** Outcomes that tell of a run that did not reach its end, on a test as well as on the run. */
const INTERRUPTED = ["InProgress", "Pending", "PassedButRunAborted"];
const UNFINISHED = [...INTERRUPTED, "Aborted", "Timeout", "Disconnected", "NotExecuted", "NotRunnable"];
const RUN_ERROR = /^(?:Error|Failed|Aborted|Timeout|Disconnected)$/;
const ABORTED = /test run was (?:aborted|cancell?ed)|test host process crashed|aborting test run|catastrophic failure/i;

function durationOf(text = ""): number | null {
  const [whole, days = 0, hours, minutes, seconds] = /^(?:(\d+)\.)?(\d+):(\d+):(\d+(?:\.\d+)?)$/.exec(text) ?? [];
  const total = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  return whole ? Math.round(total * 1e6) / 1e3 : null;
}

function testOf(result: XmlElement, definition: XmlElement | undefined): TestResult {
  // An outcome of `Error` is the default, which old versions leave out.
  const { testName = definition?.attributes.name ?? "(unnamed)", outcome = "Error", duration } = result.attributes;
  // Old versions append the assembly: `Shop.CartTests, Shop, Version=1.0.0.0`.
  const className = definition?.first("TestMethod")?.attributes.className?.replace(/, [^,]+, Version=.*/, "");
  const id = qualified(className, testName);
  const status = statusIn(STATUSES, outcome, result);
  const message = result.textAt("Output", "ErrorInfo", "Message");
  const stack = result.textAt("Output", "ErrorInfo", "StackTrace");
  return makeTest({
    id,
    name: className && id !== className ? id.slice(className.length + 1) : testName,
    status,
    duration_ms: durationOf(duration),
    stdout: result.textAt("Output", "StdOut"),
    stderr: result.textAt("Output", "StdErr"),
    log: result.textAt("Output", "DebugTrace"),
    failure: isFailing({ status })
      ? describeFailure({ message: message ?? (outcome === "Failed" ? null : outcome), text: stack && `   ${stack}` })
      : null,
    ...present({ class_name: className, skip_reason: status === "skipped" ? message ?? undefined : undefined }),
    report_line: result.line,
  });
}

function testsOf(result: XmlElement, definitions: Map<string | undefined, XmlElement>): TestResult[] {
  const own = testOf(result, definitions.get(result.attributes.testId));
  const rows = (result.first("InnerResults")?.children ?? []).flatMap((row) => testsOf(row, definitions));
  // A parent only sums up its data rows, unless it failed where none of them did.
  return rows.length === 0 || (isFailing(own) && !rows.some(isFailing)) ? [...rows, own] : rows;
}

function wasInterrupted(result: XmlElement): boolean {
  return INTERRUPTED.includes(result.attributes.outcome ?? "") ||
    (result.first("InnerResults")?.children ?? []).some(wasInterrupted);
}

function doubtsOf(summary: XmlElement | undefined, results: XmlElement[], anyFailed: boolean): string[] {
  const errors = (summary?.all("RunInfos", "RunInfo") ?? []).filter(({ attributes }) =>
    RUN_ERROR.test(attributes.outcome ?? "")
  )
    .map((info) => info.textAt("Text") ?? "");
  // xUnit.net repeats each failed test as an error of the run.
  const fatal = errors.filter((text) => !anyFailed || ABORTED.test(text)).slice(0, 5);
  if (fatal.length > 0) return fatal.map((text) => `The run reported an error: ${firstLine(text, 400)}`);
  const outcome = summary?.attributes.outcome ?? "";
  if (UNFINISHED.includes(outcome)) return [`The run ended with the outcome ${outcome}.`];
  return results.some(wasInterrupted) ? ["Some tests had not finished when the report was written."] : [];
}

export function readTrx(root: XmlElement): Run {
  const definitions = new Map(root.first("TestDefinitions")?.children.map((test) => [test.attributes.id, test]));
  const results = root.all("Results").flatMap(({ children }) => children);
  const tests = results.flatMap((result) => testsOf(result, definitions));
  const summary = root.first("ResultSummary");
  const { failed, error, timeout, aborted } = summary?.first("Counters")?.attributes ?? {};
  const { start = "", finish = "" } = root.first("Times")?.attributes ?? {};
  const duration = Date.parse(finish) - Date.parse(start);
  return runOf(tests, {
    format: "trx",
    started_at: parseTime(start),
    duration_ms: duration >= 0 ? duration : undefined,
    failed: /^(?:Failed|Error)$/.test(summary?.attributes.outcome ?? "") ||
      [failed, error, timeout, aborted].some(parseCount),
    doubts: doubtsOf(summary, results, tests.some(isFailing)),
  });
}
