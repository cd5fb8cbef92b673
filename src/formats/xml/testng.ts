// TestNG's `testng-results.xml`.
import { isFailing, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import { runOf, statusIn } from "./outcome.ts";
import type { XmlElement } from "./tree.ts";
import { parseAmount, parseCount, parseTime, present, qualified } from "./values.ts";

const STATUSES: Record<string, Status> = {
  PASS: "passed",
  FAIL: "failed",
  SKIP: "skipped",
  SUCCESS_PERCENTAGE_FAILURE: "passed",
};
/** Java's default `toString` ends in an address, which differs from run to run. */
const OBJECT_ADDRESS = /(?<=[\w;])@[\da-f]{5,8}\b/g;

/** A data provider's arguments tell the calls of one method apart. */
function nameOf(method: XmlElement): string {
  const { name = "(unnamed)", "test-instance-name": instance } = method.attributes;
  if (method.attributes["is-config"] === "true") return name;
  const values = method.all("params", "param").map((param) => param.textAt("value") ?? "null");
  const call = values.length > 0 ? `${name}[${values.join(", ").replace(OBJECT_ADDRESS, "")}]` : name;
  return instance && instance !== name ? `${call} (${instance})` : call;
}

/** Older versions, such as 7.4, call a test skipped when its data provider threw. */
function providerThrew(stack: string): boolean {
  return stack.includes("MethodInvocationHelper.invokeDataProvider(") && !stack.includes("SkipException");
}

function testOf(method: XmlElement, className: string | undefined, suite: string): TestResult {
  const name = nameOf(method);
  const stated = statusIn(STATUSES, method.attributes.status ?? "", method);
  const message = method.textAt("exception", "message");
  const text = method.textAt("exception", "full-stacktrace") ?? method.textAt("exception", "short-stacktrace");
  const status = stated === "skipped" && providerThrew(text ?? "") ? "error" : stated;
  const type = method.first("exception")?.attributes.class;
  return makeTest({
    id: qualified(className, name),
    name,
    status,
    duration_ms: parseAmount(method.attributes["duration-ms"]),
    log: method.all("reporter-output", "line").map(({ text }) => text.trim()).join("\n") || null,
    failure: isFailing({ status }) ? describeFailure({ type, message, text }) : null,
    ...present({ suite, class_name: className, skip_reason: status === "skipped" ? message ?? undefined : undefined }),
    report_line: method.line,
  });
}

function testsOf(testClass: XmlElement, suite: string): TestResult[] {
  const tests: TestResult[] = [];
  const attempts = new Map<string, TestResult[]>();
  const latest = new Map<string, TestResult>();
  for (const method of testClass.all("test-method")) {
    const test = testOf(method, testClass.attributes.name, suite);
    if (method.attributes["is-config"] === "true") {
      // Set-up and teardown are no tests, but one that fails leaves its tests merely skipped.
      if (test.status === "failed") tests.push({ ...test, status: "error" });
    } else if (method.attributes.retried === "true") {
      attempts.get(test.id)?.push(test) ?? attempts.set(test.id, [test]);
    } else {
      tests.push(test);
      latest.set(test.id, test);
    }
  }
  // Methods are not listed in the order in which they ran, and arguments may print differently on each attempt.
  const byMethod = new Map([...latest].map(([id, test]) => [id.split("[", 1)[0], test]));
  for (const [id, earlier] of attempts) {
    const test = latest.get(id) ?? byMethod.get(id.split("[", 1)[0]);
    if (test) test.retries += earlier.length;
    else if (earlier[0]) tests.push({ ...earlier[0], retries: earlier.length - 1 });
  }
  return tests;
}

export function readTestng(root: XmlElement): Run {
  const suites = root.all("suite");
  const tests = suites.flatMap((suite) =>
    suite.all("test").flatMap((group) => {
      const path = [suite.attributes.name, group.attributes.name].filter(Boolean).join(" / ");
      return group.all("class").flatMap((testClass) => testsOf(testClass, path));
    })
  );
  return runOf(tests, {
    format: "testng",
    runner: "testng",
    started_at: parseTime(suites[0]?.attributes["started-at"]),
    duration_ms: suites.reduce((sum, { attributes }) => sum + parseCount(attributes["duration-ms"]), 0) || undefined,
    failed: parseCount(root.attributes.failed) > 0,
  });
}
