// pytest's JUnit: no node ids, one case for each attempt, and a second one for a teardown that errors after a failure.
import { isFailing, type TestResult } from "../../../model/run.ts";
import { boundField, detach } from "../../collect.ts";
import { parseCount } from "../values.ts";
import type { Case, Dialect, Suite, SuiteFindings } from "./elements.ts";
import { assignNodeIds, type Clues } from "./pytest-ids.ts";

/** `junit_suite_name` hides the name, and before pytest 8.4 the root has none; the order of attributes remains. */
const SUITE_ATTRIBUTES = "name,errors,failures,skipped,tests,time,timestamp,hostname";
const RULE = "-".repeat(33);
const LOG = `${RULE} Captured Log ${RULE}\n`;
const OUT = `${RULE} Captured Out ${RULE}\n`;
const ERR = `${RULE} Captured Err ${RULE}\n`;
const NAMELESS = "(interrupted)";

const cluesByTest = new WeakMap<TestResult, Clues>();

function section(text: string, heading: string): string | null {
  const content = text.startsWith(heading) ? text.slice(heading.length).replace(/\n$/, "") : text;
  return /\S/.test(content) ? content : null;
}

/** pytest may write the output after each phase, and each copy holds all that came before it. */
function splitOutput(test: TestResult, { details }: Case): void {
  const last = (stream: string) => details.findLast(({ tag }) => tag === stream)?.text ?? "";
  const text = last("system-out");
  const logEnd = text.startsWith(LOG) ? text.indexOf(`\n${OUT}`) + 1 || text.length : 0;
  test.log = section(text.slice(0, logEnd), LOG);
  test.stdout = section(text.slice(logEnd), OUT);
  test.stderr = section(last("system-err"), ERR);
}

function adjust(test: TestResult, testCase: Case): void {
  const { attributes, details } = testCase;
  if (test.file && attributes.line) test.line = parseCount(attributes.line) + 1;
  if (details.length === 0) return;
  splitOutput(test, testCase);
  const collection = details.some(({ attributes }) =>
    /^collection (?:failure|skipped)$/.test(attributes.message ?? "")
  );
  const skipText = details.find(({ tag }) => tag === "skipped")?.text ?? "";
  const skipPath = /^(?:\(')?([^\n]{1,1000}?\.py)(?::\d+: |', \d+, )/.exec(skipText)?.[1];
  if (collection || skipPath) cluesByTest.set(test, { collection, skipPath: skipPath && detach(skipPath) });
}

function isTeardownError(test: TestResult): boolean {
  return test.status === "error" && test.failure?.phase === "teardown";
}

/** One test from two cases. Whatever failed in either stays failed, with the call's exception first. */
function merged(earlier: TestResult, later: TestResult): TestResult {
  const sameAttempt = earlier.status === "failed" && isTeardownError(later);
  const earlierLeads = isFailing(earlier) && (sameAttempt || !isFailing(later));
  const [main, other] = earlierLeads ? [earlier, later] : [later, earlier];
  main.retries = earlier.retries + (sameAttempt ? 0 : 1);
  if (!sameAttempt) return main;
  for (const field of ["stdout", "stderr", "log"] as const) main[field] = other[field] ?? main[field];
  if (other.duration_ms) main.duration_ms = (main.duration_ms ?? 0) + other.duration_ms;
  if (main.failure && other.failure?.traceback) {
    const account = `${main.failure.traceback ?? ""}\n\nERROR at teardown:\n\n${other.failure.traceback}`;
    main.failure.traceback = boundField(account);
  }
  return main;
}

function foldAttempts(cases: TestResult[], hasReruns: boolean): TestResult[] {
  const tests: TestResult[] = [];
  const places = new Map<string, number>();
  for (const later of cases) {
    const place = places.get(later.id) ?? -1;
    const earlier = tests[place];
    const continues = earlier &&
      (earlier.status === "failed"
        ? isTeardownError(later)
        : hasReruns && (earlier.status === "passed" || isTeardownError(earlier)));
    if (continues) tests[place] = merged(earlier, later);
    else places.set(later.id, tests.push(later) - 1);
  }
  return tests;
}

function finishSuite(cases: TestResult[], suite: Suite): SuiteFindings {
  const unusual = cases.filter((test) => test.status !== "passed" || test.id === NAMELESS);
  // A test that was running when pytest was interrupted leaves a case with nothing but a time.
  const interrupted = unusual.some((test) => test.status === "passed");
  const named = interrupted ? cases.filter((test) => test.id !== NAMELESS || test.status !== "passed") : cases;
  const crash = unusual.find((test) => test.class_name === "pytest" && test.name === "internal");
  const root = assignNodeIds(crash ? named.filter((test) => test !== crash) : named, (test) => cluesByTest.get(test));
  const stopped = interrupted
    ? "pytest was interrupted while a test was running, so later tests did not run."
    : crash && "pytest stopped with an internal error.";
  const onlyCollected = named.every((test) => cluesByTest.get(test)?.collection) && named.some(isFailing);
  const gaveUp = onlyCollected ? "pytest ran no test, because of errors during collection." : undefined;
  // Attempts that were rerun look like passes, and only their absence from `tests=` tells them from repeated tests.
  const hasReruns = parseCount(suite.attributes.tests) !== named.length;
  const tests = hasReruns || unusual.some(isTeardownError) ? foldAttempts(named, hasReruns) : named;
  return { tests, stopped, gaveUp, root };
}

export const pytest: Dialect = {
  runner: "pytest",
  recognises: ({ root, suite }) =>
    root.name === "pytest tests" || suite.name === "pytest" ||
    (Object.keys(root.attributes).length === 0 && Object.keys(suite.attributes).join() === SUITE_ATTRIBUTES),
  // The node id needs the whole suite as evidence.
  idOf: ({ name }) => name || NAMELESS,
  adjust,
  finishSuite,
};
