// How each runner shows itself in a JUnit file, and what it calls a test.
import { isFailing, makeFailure, type TestResult } from "../../../model/run.ts";
import { shareGoFailures } from "../../evidence/go.ts";
import { projectFolder, relativeTo } from "../../json/project-folder.ts";
import { qualified } from "../values.ts";
import { failureOf } from "./case.ts";
import { type Case, type Dialect, isFailure } from "./elements.ts";
import { testimony } from "./own.ts";
import { pytest } from "./pytest.ts";

const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** CTest writes these as skips, and counts them as failures. */
const CTEST_COULD_NOT_RUN =
  /^(?:Unable to find executable|Required Files Missing|Fixture dependency failed|Failed to )/;

function joined(separator: string, ...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

function inScriptFile({ className, name }: Case): string {
  const file = className.replace(/^\.\//, "");
  return name === className ? file : joined(" > ", file, name);
}

function fileFromClass(test: TestResult, { className }: Case): void {
  if (SCRIPT_FILE.test(className)) test.file ??= className.replace(/^\.\//, "");
}

function markExpectedFailure(test: TestResult): void {
  Object.assign(test, { status: "skipped", failure: null, expected_failure: true });
}

function markAsOutsideTests(test: TestResult): void {
  if (test.status === "failed") test.status = "error";
}

/** For runners that give the cause only in what the test printed. */
function causeFromOutput(test: TestResult, { details }: Case): void {
  if (!test.failure || test.failure.traceback) return;
  const attributes = details.find(isFailure)?.attributes ?? {};
  const text = joined("\n", test.stdout ?? "", test.stderr ?? "");
  if (text) test.failure = failureOf([{ tag: "failure", attributes, text }]);
}

const jest: Dialect = {
  runner: "jest",
  needsFile: true,
  recognises: ({ root }) => root.name === "jest tests",
  idOf: ({ className, name }) =>
    (className === name || /^Test suite failed to run|^Test execution failure/.test(className)
      ? name
      : joined(" ", className, name)).trim(),
};

const vitest: Dialect = {
  runner: "vitest",
  recognises: ({ root }) => root.name === "vitest tests",
  idOf: inScriptFile,
  adjust(test, testCase) {
    fileFromClass(test, testCase);
    if (test.id === test.file) markAsOutsideTests(test);
  },
};

const deno: Dialect = { ...vitest, runner: "deno", recognises: ({ root }) => root.name === "deno test" };

const playwright: Dialect = {
  runner: "playwright",
  recognises: ({ root, suite, className }) =>
    root.attributes.id !== undefined && suite.attributes.hostname !== undefined && SCRIPT_FILE.test(className),
  idOf({ suite, className, name }) {
    const project = suite.attributes.hostname ? `[${suite.attributes.hostname}]` : "";
    const titles = project && name.startsWith(`${project} `) ? name.slice(project.length + 1) : name;
    return joined(" › ", project, className.replaceAll("\\", "/"), titles);
  },
  adjust(test, testCase) {
    fileFromClass(test, testCase);
    if (test.status === "passed" && testCase.properties?.has("fail")) markExpectedFailure(test);
  },
};

const mocha: Dialect = {
  runner: "mocha",
  needsFile: true,
  recognises: ({ root }) => root.name === "Mocha Tests",
  idOf({ root, className, name }) {
    // Mocha's own reporter splits the full title. mocha-junit-reporter has it whole, in either attribute.
    if (root.tag === "testsuite") return joined(" ", className, name);
    return (name.endsWith(className) ? name : className.endsWith(name) ? className : `${className} ${name}`).trim();
  },
};

/** Node.js escapes the quotes in an attribute twice. */
function withQuotes(text: string): string {
  return text.replaceAll("&quot;", '"');
}

const nodeTest: Dialect = {
  runner: "node",
  recognises: ({ root, className }) =>
    className === "test" && root.tag === "testsuites" && Object.keys(root.attributes).length === 0,
  idOf({ suite, name }) {
    // A file that failed as a whole is named by its absolute path.
    const folder = SCRIPT_FILE.test(name) && suite.path.length === 0 ? projectFolder([name]) : undefined;
    return folder ? relativeTo(folder, name) : withQuotes(joined(" > ", ...suite.path, name));
  },
  adjust(test, { details }) {
    test.name = withQuotes(test.name);
    delete test.class_name;
    const isTodo = details.some(({ tag, attributes }) => tag === "skipped" && attributes.type === "todo");
    if (isTodo && test.failure) markExpectedFailure(test);
  },
};

const rspec: Dialect = {
  runner: "rspec",
  needsFile: true,
  recognises: ({ suite }) => /^rspec\d*$/.test(suite.name),
  idOf: ({ name }) => name,
};

const go: Dialect = {
  runner: "go",
  recognises: ({ suite }) => suite.properties.has("go.version"),
  // gotestsum calls a package that failed outside its tests `TestMain`.
  idOf: ({ suite, className, name }) => !className && name === "TestMain" ? suite.name : qualified(suite.name, name),
  adjust(test, { suite }) {
    if (test.id === suite.name) markAsOutsideTests(test);
    // The reason comes with the framing lines of `go test -v`.
    test.skip_reason &&= test.skip_reason.replace(/^(?:=== [A-Z]+ | *--- SKIP: ).*\n?/gm, "").trim();
  },
  finishSuite(tests, suite) {
    shareGoFailures(tests.filter(isFailing));
    const panicked = tests.some(({ failure }) => failure?.error_type === "panic");
    return {
      tests,
      stopped: panicked ? `A panic ended the tests of ${suite.name}, so some may not have run.` : undefined,
    };
  },
};

const nextest: Dialect = {
  runner: "nextest",
  recognises: ({ root }) => root.name === "nextest-run",
  idOf: ({ className, name }) => joined(" ", className, name),
  adjust: causeFromOutput,
};

const phpunit: Dialect = {
  runner: "phpunit",
  recognises: ({ attributes }) =>
    attributes.assertions !== undefined && (attributes.class !== undefined || /\.phpt?$/.test(attributes.file ?? "")),
  idOf: ({ attributes, name }) => joined("::", attributes.class, name),
};

const ctest: Dialect = {
  runner: "ctest",
  recognises: ({ root, className, name, attributes }) =>
    root.tag === "testsuite" && root.attributes.disabled !== undefined && root.attributes.errors === undefined &&
    className === name && attributes.status !== undefined,
  idOf: ({ name }) => name,
  adjust(test, testCase) {
    causeFromOutput(test, testCase);
    if (!CTEST_COULD_NOT_RUN.test(test.skip_reason ?? "")) return;
    test.status = "error";
    test.failure = makeFailure({ message: test.skip_reason, traceback: test.stdout });
    delete test.skip_reason;
  },
};

const common: Dialect = {
  recognises: () => true,
  idOf: (testCase) =>
    SCRIPT_FILE.test(testCase.className)
      ? inScriptFile(testCase)
      : qualified(testCase.className || testCase.suite.path.at(-1), testCase.name).trim(),
};

const googleTest: Dialect = { ...common, runner: "googletest", recognises: ({ root }) => root.name === "AllTests" };

const surefire: Dialect = {
  ...common,
  runner: "surefire",
  recognises: ({ suite }) => /surefire|failsafe/.test(suite.attributes["xsi:noNamespaceSchemaLocation"] ?? ""),
};

const DIALECTS = [
  ...[testimony, pytest, jest, vitest, deno, playwright, mocha, nodeTest],
  ...[rspec, go, nextest, phpunit, ctest, googleTest, surefire],
];

export function dialectOf(first: Case): Dialect {
  return DIALECTS.find((dialect) => dialect.recognises(first)) ?? common;
}
