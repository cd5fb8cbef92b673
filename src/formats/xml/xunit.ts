// xUnit.net's own XML: version 2 and later, and version 1, where classes stand in place of collections.
import { type Failure, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import { runOf, statusIn } from "./outcome.ts";
import type { XmlElement } from "./tree.ts";
import { parseCount, parseTime, present, qualified, secondsToMs } from "./values.ts";

const STATUSES: Record<string, Status> = { Pass: "passed", Fail: "failed", Skip: "skipped", NotRun: "skipped" };

function failureOf(element: XmlElement): Failure {
  const stack = element.textAt("failure", "stack-trace");
  const type = element.first("failure")?.attributes["exception-type"];
  return describeFailure({ type, message: element.textAt("failure", "message"), text: stack && `   ${stack}` });
}

function testOf(element: XmlElement, group: XmlElement): TestResult {
  const { name = "(unnamed)", type, result = "", time } = element.attributes;
  const status = statusIn(STATUSES, result, element);
  const id = qualified(type, name);
  return makeTest({
    id,
    name: type && id !== type ? id.slice(type.length + 1) : name,
    status,
    duration_ms: secondsToMs(time),
    stdout: element.textAt("output"),
    failure: status === "failed" ? failureOf(element) : null,
    ...present({
      suite: group.attributes.name,
      class_name: type,
      file: element.attributes["source-file"] ?? element.textAt("source-file") ?? undefined,
      line: parseCount(element.attributes["source-line"] ?? element.textAt("source-line") ?? "") || undefined,
      skip_reason: element.textAt("reason") ?? element.textAt("reason", "message") ?? undefined,
    }),
    report_line: element.line,
  });
}

/** A fixture's clean-up, or the runner itself, failed outside every test. */
function errorOf(element: XmlElement): TestResult {
  const { type = "error", name } = element.attributes;
  const id = name ? `${name} (${type})` : type;
  return makeTest({ id, name: id, status: "error", failure: failureOf(element), report_line: element.line });
}

export function readXunit(root: XmlElement): Run {
  const assemblies = root.name === "assembly" ? [root] : root.all("assembly");
  const tests = assemblies.flatMap((assembly) => [
    ...assembly.children.flatMap((group) => group.all("test").map((test) => testOf(test, group))),
    ...assembly.all("errors", "error").map(errorOf),
  ]);
  const first = assemblies[0]?.attributes ?? {};
  const times = assemblies.flatMap(({ attributes }) => secondsToMs(attributes.time) ?? []);
  return runOf(tests, {
    format: "xunit",
    runner: first["test-framework"]?.startsWith("xUnit") ? "xunit" : undefined,
    started_at: parseTime(first["start-rtf"] ?? `${first["run-date"]} ${first["run-time"]}`),
    duration_ms: times.length > 0 ? times.reduce((sum, time) => sum + time) : undefined,
    failed: assemblies.some(({ attributes }) => [attributes.failed, attributes.errors].some(parseCount)),
  });
}
