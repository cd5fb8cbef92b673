// The report of pytest-json-report.
import { asArray, asNumber, asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import { type Counts, countTests, type Failure, makeRun, type Run, type TestResult } from "../../../model/run.ts";
import type { JsonFormat } from "../../format.ts";
import { unreadable } from "../../refusals.ts";
import { deselectedWarnings } from "../deselected.ts";
import { describePythonFailure } from "../failure.ts";
import { Folder, type Output, type PhaseReport } from "../fold.ts";
import { makeFrame } from "../traceback/frame.ts";
import { instantOf, milliseconds, textOf, unknownOutcome, withEnding } from "./ending.ts";

const NAME = "pytest-json";
/** The last is the stage of a test whose worker died. */
const STAGES = ["setup", "call", "teardown", "???"] as const;

export const pytestJson: JsonFormat = {
  kind: "json",
  name: NAME,
  matches(document) {
    const { summary, exitcode, created, tests } = asObject(document);
    const hasNodeIds = asString(asObject(asArray(tests)[0]).nodeid) !== null;
    return hasNodeIds ||
      (isObject(summary) && (asNumber(exitcode) !== null || asNumber(created) !== null) && "total" in summary);
  },
  read: (document) => readJsonReport(asObject(document)),
};

function readJsonReport(report: JsonObject): Run {
  const folder = new Folder();
  for (const collector of asArray(report.collectors).map(asObject)) addCollector(folder, collector);
  asArray(report.tests).forEach((test, index) => addTest(folder, asObject(test), index));
  const tests = folder.results();
  const summary = asObject(report.summary);
  const count = (key: string) => asNumber(summary[key]) ?? 0;
  const counts = countsOf(tests, count, folder.unfinished().length);
  const [created, seconds, root] = [asNumber(report.created), asNumber(report.duration), asString(report.root)];
  const notRun = count("total") > 0 ? count("collected") - count("deselected") - count("total") : 0;
  const run = makeRun({
    format: NAME,
    complete: notRun <= 0 || counts.failed > 0,
    warnings: [
      ...(counts.total > tests.length ? [`The report counts ${counts.total} tests, and names ${tests.length}.`] : []),
      ...(notRun > 0 ? [`pytest did not run every test: it stopped with ${notRun} left.`] : []),
      ...deselectedWarnings(count("deselected")),
    ],
    counts,
    runner: "pytest",
    ...(root && { root }),
    ...(created !== null && { started_at: instantOf(created) }),
    ...(seconds !== null && { duration_ms: milliseconds(seconds) }),
    ...(notRun > 0 && counts.failed > 0 && { stopped_early: true }),
    tests,
  });
  return withEnding(run, asNumber(report.exitcode) ?? 0, folder.unfinished());
}

/** `--json-report-summary` leaves the tests out. */
function countsOf(tests: TestResult[], count: (key: string) => number, unfinished: number): Counts {
  const named = countTests(tests);
  const failed = Math.max(named.failed, count("failed") + count("error"));
  if (count("total") <= named.total + unfinished && failed === named.failed) return named;
  const passed = Math.max(named.passed, count("passed") + count("xpassed") + count("rerun"));
  const skipped = Math.max(named.skipped, count("skipped") + count("xfailed"));
  return { total: passed + failed + skipped, passed, failed, skipped };
}

function addCollector(folder: Folder, collector: JsonObject): void {
  const id = asString(collector.nodeid) || ".";
  const text = asString(collector.longrepr);
  if (collector.outcome === "failed") {
    folder.add({ id, phase: "collect", outcome: "failed", failure: describePythonFailure({ text }) });
  } else if (collector.outcome === "skipped") {
    folder.add({ id, phase: "collect", outcome: "skipped", details: { skip_reason: skipReason(text) } });
  }
}

function addTest(folder: Folder, test: JsonObject, index: number): void {
  const id = asString(test.nodeid);
  if (id === null) throw unreadable(`Entry ${index + 1} of "tests" has no "nodeid".`);
  const stages = STAGES.filter((name) => isObject(test[name])).map((name) => ({ name, stage: asObject(test[name]) }));
  const line = asNumber(test.lineno);
  const details = {
    duration_ms: milliseconds(asNumber(asObject(test.call).duration)),
    line: line === null ? undefined : line + 1,
    worker: /^\[(gw\d+)\] /.exec(asString(stages[0]?.stage.longrepr) ?? "")?.[1],
    // Only the last attempt is kept, so the report does not say how many came before.
    retries: test.outcome === "rerun" ? 1 : undefined,
  };
  const reports = stages.map(({ name, stage }) => reportOf(id, name === "???" ? undefined : name, stage, test.outcome));
  // A failed subtest is overwritten by its passing parent, and leaves only the outcome behind.
  const isUnexplained = (test.outcome === "failed" || test.outcome === "error") &&
    !reports.some(({ outcome }) => outcome === "failed");
  if (isUnexplained || reports.length === 0) reports.push({ id, outcome: overallOutcome(id, test.outcome) });
  const output = outputOf(stages.map(({ stage }) => stage));
  for (const report of reports) folder.add({ ...report, output, details: { ...details, ...report.details } });
}

function overallOutcome(id: string, outcome: unknown): PhaseReport["outcome"] {
  if (outcome === "xpassed" || outcome === "rerun") return "passed";
  const known = (["passed", "failed", "error", "skipped", "xfailed"] as const).find((name) => name === outcome);
  if (known) return known;
  throw unknownOutcome(id, outcome);
}

function reportOf(id: string, phase: PhaseReport["phase"], stage: JsonObject, overall: unknown): PhaseReport {
  if (stage.outcome === "passed") return { id, phase, outcome: "passed" };
  if (stage.outcome !== "skipped") return { id, phase, outcome: "failed", failure: failureOf(stage) };
  const details = { skip_reason: skipReason(asString(stage.longrepr)) };
  return { id, phase, outcome: overall === "xfailed" ? "xfailed" : "skipped", details };
}

function failureOf(stage: JsonObject): Failure {
  const crash = asObject(stage.crash);
  const failure = describePythonFailure({ message: asString(crash.message), text: asString(stage.longrepr) });
  const file = asString(crash.path);
  if (failure.frames.length === 0 && file) failure.frames.push(makeFrame(file, asNumber(crash.lineno)));
  return failure;
}

/** A skip is given as the text of a Python tuple: `('file', line, 'Skipped: reason')`. */
function skipReason(text: string | null): string | undefined {
  return /, \d+, ['"]Skipped: (.*)['"]\)$/.exec(text?.slice(-4000) ?? "")?.[1]?.replace(/\\(['"\\])/g, "$1");
}

function outputOf(stages: JsonObject[]): Output {
  const joined = (stream: string) => stages.map((stage) => asString(stage[stream]) ?? "").join("");
  const records = stages.flatMap((stage) => asArray(stage.log)).map(asObject);
  const log = records.map(({ levelname, name, msg }) => `${textOf(levelname)} ${textOf(name)}: ${textOf(msg)}`).join(
    "\n",
  );
  return { stdout: joined("stdout"), stderr: joined("stderr"), log };
}
