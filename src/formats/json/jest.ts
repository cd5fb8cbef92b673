// `jest --json`, and the same shape from `vitest --reporter json`.
import { asArray, asNumber, asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { isFailing, makeRun, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { stripAnsi } from "../ansi.ts";
import { describeFailure } from "../evidence/describe.ts";
import { attachSource } from "../evidence/language.ts";
import type { JsonFormat } from "../format.ts";
import { incomplete, instant, milliseconds, objects, statusFrom, strings, withClaimedFailures } from "./fields.ts";
import { projectFolder, relativeTo, rootShownBy } from "./project-folder.ts";

const STATUSES: Record<string, Status> = {
  passed: "passed",
  failed: "failed",
  pending: "skipped",
  skipped: "skipped",
  todo: "skipped",
  disabled: "skipped",
};
const FILE_FAILURE = "Test suite failed to run";
const UNFINISHED = "did not finish";

interface TestFile {
  path: string;
  /** The path within the project. */
  label: string;
  /** What Jest printed for each failure, by title. Only this has the excerpts of source. */
  printed: Map<string, string>;
  runner: "jest" | "vitest";
}

function pathOf(file: JsonObject): string {
  return asString(file.name) ?? asString(file.testFilePath) ?? "";
}

function printedSections(message: string): Map<string, string> {
  const sections = new Map<string, string>();
  for (const section of message.split(/^ {2}● /m).slice(1)) {
    const [title = ""] = section.split("\n", 1);
    if (!sections.has(title)) sections.set(title, `● ${section}`);
  }
  return sections;
}

function readCase(entry: JsonObject, { path, label, printed, runner }: TestFile): TestResult {
  const suites = strings(entry.ancestorTitles).filter(Boolean);
  const name = asString(entry.title) ?? asString(entry.fullName) ?? "";
  const titles = [...suites, name];
  // The titles are joined as each runner's JUnit reporter joins them.
  const id = [label, titles.join(runner === "vitest" ? " > " : " ").trim()].filter(Boolean).join(" > ");
  const status = statusFrom(STATUSES, entry.status, id);
  const messages = strings(entry.failureMessages);
  const failure = status === "failed" ? describeFailure({ text: messages.join("\n\n") }) : null;
  const [, line, source] = /^ {0,40}> {1,9}(\d+) \| (.*)$/m.exec(printed.get(titles.join(" › ")) ?? "") ?? [];
  if (failure) attachSource(failure.frames, source, Number(line));
  // Vitest shows a retry only by keeping the errors of the failed attempts.
  const attempts = asNumber(entry.invocations) ?? (status === "passed" ? messages.length + 1 : 1);
  // Jest's word for a skipped test is Vitest's for one that has no result, as when its worker died.
  const isUnfinished = runner === "vitest" && entry.status === "pending";
  return makeTest({
    id,
    name,
    status,
    duration_ms: milliseconds(entry.duration),
    retries: Math.max(0, attempts - 1),
    failure,
    suite: suites.join(" / ") || undefined,
    file: path || undefined,
    line: asNumber(asObject(entry.location).line) ?? undefined,
    skip_reason: entry.status === "todo" ? "todo" : isUnfinished ? UNFINISHED : undefined,
  });
}

function readFile(entry: JsonObject, folder: string | undefined, runner: TestFile["runner"]): TestResult[] {
  const path = pathOf(entry);
  const message = stripAnsi(asString(entry.message) ?? asString(entry.failureMessage) ?? "").replaceAll("\r\n", "\n");
  const file: TestFile = { path, label: relativeTo(folder, path), printed: printedSections(message), runner };
  const tests = objects(entry.assertionResults ?? entry.testResults).map((test) => readCase(test, file));

  const ownError = runner === "vitest" ? message : file.printed.get(FILE_FAILURE);
  const unexplained = (entry.status === "failed" || isObject(entry.testExecError)) && !tests.some(isFailing);
  if (!ownError && !unexplained) return tests;
  const text = ownError || message;
  const failure = describeFailure(text ? { text } : { message: "The file failed outside its tests, as in a hook." });
  if (tests.length === 0) failure.phase = "collect";
  return [...tests, makeTest({ id: file.label, name: file.label, status: "error", failure, file: path })];
}

function read(document: unknown): Run {
  const report = asObject(document);
  const runner = "numRuntimeErrorTestSuites" in report || "wasInterrupted" in report ? "jest" : "vitest";
  const files = objects(report.testResults);
  const folder = projectFolder(files.map(pathOf));
  const tests = files.flatMap((file) => readFile(file, folder, runner));
  const end = files.reduce((latest, file) => Math.max(latest, asNumber(file.endTime) ?? 0), 0);
  const run = makeRun({
    format: "jest-json",
    tests,
    runner,
    started_at: instant(report.startTime),
    duration_ms: milliseconds(end - (asNumber(report.startTime) ?? Infinity)) ?? undefined,
    root: rootShownBy(tests) ?? folder,
  });

  if (report.wasInterrupted === true) return incomplete(run, "The run was interrupted.");
  const unfinished = tests.filter((test) => test.skip_reason === UNFINISHED).length;
  if (unfinished > 0) return incomplete(run, `${plural(unfinished, "test")} ${UNFINISHED}.`);
  const planned = runner === "jest" ? asNumber(report.numTotalTestSuites) ?? 0 : 0;
  if (planned > files.length) {
    const warning = `The run stopped after ${files.length} of ${planned} test files.`;
    return run.counts.failed > 0 ? { ...run, stopped_early: true, warnings: [warning] } : incomplete(run, warning);
  }
  const checked = withClaimedFailures(run, report.numFailedTests);
  const saysFailed = report.success === false ||
    Boolean(report.numFailedTestSuites || report.numRuntimeErrorTestSuites);
  if (!saysFailed || !checked.complete || run.counts.failed > 0 || tests.length === 0) return checked;
  return incomplete(run, "The runner says that the run failed, though no test did: see its own output for the cause.");
}

export const jestJson: JsonFormat = {
  kind: "json",
  name: "jest-json",
  matches: (document) =>
    isObject(document) && Array.isArray(document.testResults) &&
    ("numTotalTests" in document || asArray(document.testResults).some((file) => "assertionResults" in asObject(file))),
  read,
};
