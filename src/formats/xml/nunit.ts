// NUnit 3 and later (`test-run`), and NUnit 2 (`test-results`), which Pester and Unity also write.
import { type Failure, isFailing, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import { runOf, statusIn } from "./outcome.ts";
import type { XmlElement } from "./tree.ts";
import { parseCount, parseTime, present, secondsToMs } from "./values.ts";

const STATUSES: Record<string, Status> = {
  Passed: "passed",
  Success: "passed",
  Warning: "passed",
  Failed: "failed",
  Failure: "failed",
  Error: "error",
  Cancelled: "error",
  NotRunnable: "error",
  Skipped: "skipped",
  Ignored: "skipped",
  Inconclusive: "skipped",
};

function statusOf(element: XmlElement): Status {
  const { result, label, executed, success } = element.attributes;
  // Before version 2.5 there are only two flags.
  const flagged = /^false$/i.test(executed ?? "") ? "Skipped" : /^true$/i.test(success ?? "") ? "Success" : "Failure";
  // Unity writes `Failed(Child)`.
  const status = statusIn(STATUSES, result?.split(/[(:]/, 1)[0] ?? flagged, element);
  return status === "failed" && label && label !== "Failed" ? "error" : status;
}

function failureOf(element: XmlElement): Failure {
  const stack = element.textAt("failure", "stack-trace");
  const message = element.textAt("failure", "message") ?? element.textAt("reason", "message");
  return describeFailure({ message, text: stack && `   ${stack}` });
}

function testOf(element: XmlElement, path: string[], status: Status): TestResult {
  const { name = "(unnamed)", fullname = name, classname, duration, time } = element.attributes;
  const reason = status === "skipped" ? element.textAt("reason", "message") ?? undefined : undefined;
  return makeTest({
    id: fullname,
    name,
    status,
    duration_ms: secondsToMs(duration ?? time),
    stdout: element.textAt("output"),
    failure: isFailing({ status }) ? failureOf(element) : null,
    ...present({ suite: path.join(" / "), class_name: classname, skip_reason: reason }),
    report_line: element.line,
  });
}

/** A suite's `failure` mostly repeats its children's. It counts when its own teardown failed, or no child did. */
function failedByItself(suite: XmlElement, children: TestResult[]): boolean {
  const { result = "", site } = suite.attributes;
  if (!/^(?:Fail|Error)/.test(result) || site === "Child" || site === "Parent") return false;
  const hasCause = suite.first("failure") !== undefined || suite.first("reason") !== undefined;
  return hasCause && (site === "TearDown" || !children.some(isFailing));
}

function testsIn(parent: XmlElement, path: string[]): TestResult[] {
  return parent.children.flatMap((child) => {
    if (child.name === "test-case") return [testOf(child, path, statusOf(child))];
    if (child.name === "results") return testsIn(child, path);
    if (child.name !== "test-suite") return [];
    const tests = testsIn(child, child.attributes.name ? [...path, child.attributes.name] : path);
    if (failedByItself(child, tests)) tests.push(testOf(child, path, "error"));
    return tests;
  });
}

function nodesIn(parent: XmlElement): XmlElement[] {
  return parent.children.filter(({ name }) => /^(?:test-suite|test-case|results)$/.test(name))
    .flatMap((child) => [child, ...nodesIn(child)]);
}

export function readNunit(root: XmlElement): Run {
  const { failed, failures, errors, invalid, duration, date, time } = root.attributes;
  // NUnit 2 gives the run no result of its own, so only its suites tell.
  const nodes = [root, ...nodesIn(root)];
  const cancelled = nodes.some(({ name, attributes: { result, label } }) =>
    name !== "test-case" && [result, label].includes("Cancelled")
  );
  // Early versions of NUnit 3 give a test that cannot run the result `Skipped`, with the label `Invalid`.
  const failing = nodes.some(({ attributes: { result = "", label } }) =>
    /^(?:Fail|Error|NotRunnable)/.test(result) || label === "Invalid"
  );
  const isOld = root.name === "test-results";
  return runOf(testsIn(root, []), {
    format: isOld ? "nunit2" : "nunit3",
    runner: "nunit",
    started_at: parseTime(isOld ? `${date} ${time}` : root.attributes["start-time"]),
    duration_ms: secondsToMs(isOld ? root.first("test-suite")?.attributes.time : duration ?? time) ?? undefined,
    failed: failing || [failed, failures, errors, invalid].some(parseCount),
    doubts: cancelled ? ["The run was cancelled."] : [],
  });
}
