// Playwright's `json` reporter.
import { Buffer } from "node:buffer";
import { asNumber, asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { type Failure, makeRun, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { describeFailure } from "../evidence/describe.ts";
import type { JsonFormat } from "../format.ts";
import { incomplete, instant, milliseconds, objects, statusFrom, withClaimedFailures } from "./fields.ts";
import { relativeTo, withSlashes } from "./project-folder.ts";

const STATUSES: Record<string, Status> = {
  expected: "passed",
  flaky: "passed",
  unexpected: "failed",
  skipped: "skipped",
};
const NOT_RUN = "did not run";
const STOPPED_EARLY = "Testing stopped early after";

interface Folders {
  /** What the report's paths are relative to. */
  tests: string;
  /** The folder of the config file. */
  project: string | undefined;
}

function textOf(error: JsonObject): string {
  return asString(error.stack) ?? asString(error.message) ?? asString(error.value) ?? "";
}

function outputOf(chunks: unknown): string | null {
  const decode = ({ text, buffer }: JsonObject) =>
    asString(text) ?? Buffer.from(asString(buffer) ?? "", "base64").toString();
  return objects(chunks).map(decode).join("") || null;
}

function failureOf(attempt: JsonObject): Failure {
  const text = objects(attempt.errors).map(textOf).join("\n\n") || textOf(asObject(attempt.error));
  const passed = !text && attempt.status === "passed";
  return describeFailure(passed ? { message: "Expected to fail, but passed." } : { text });
}

function skipReason(test: JsonObject): string | undefined {
  if (test.status === "skipped" && test.expectedStatus !== "skipped") return NOT_RUN;
  const annotation = objects(test.annotations).find(({ type }) =>
    type === "skip" || type === "fixme" || type === "fail"
  );
  return asString(annotation?.description) ?? undefined;
}

function readTest(test: JsonObject, spec: JsonObject, suites: string[], folders: Folders): TestResult {
  const name = asString(spec.title) ?? "";
  const file = withSlashes(asString(spec.file) ?? "");
  const project = asString(test.projectName);
  const id = [project && `[${project}]`, file, ...suites, name].filter(Boolean).join(" › ");
  const attempts = objects(test.results);
  // When the run is cut short, a retry is skipped or interrupted, and the attempt before it has the evidence.
  const last = attempts.findLast(({ status }) => status !== "skipped" && status !== "interrupted") ?? {};
  const outcome = statusFrom(STATUSES, test.status, id);
  const expectedFailure = outcome === "passed" && test.expectedStatus === "failed";
  const status = expectedFailure ? "skipped" : outcome;
  return makeTest({
    id,
    name,
    status,
    duration_ms: milliseconds(last.duration),
    retries: Math.max(0, attempts.length - 1),
    stdout: outputOf(last.stdout),
    stderr: outputOf(last.stderr),
    failure: status === "failed" ? failureOf(last) : null,
    expected_failure: expectedFailure || undefined,
    skip_reason: status === "skipped" ? skipReason(test) : undefined,
    suite: suites.join(" / ") || undefined,
    file: relativeTo(folders.project, folders.tests ? `${folders.tests}/${file}` : file) || undefined,
    line: asNumber(spec.line) ?? undefined,
    worker: asNumber(last.parallelIndex)?.toString(),
  });
}

function readSuite(suite: JsonObject, titles: string[], folders: Folders): TestResult[] {
  const own = objects(suite.specs).flatMap((spec) =>
    objects(spec.tests).map((test) => readTest(test, spec, titles, folders))
  );
  return own.concat(
    objects(suite.suites).flatMap((inner) => readSuite(inner, [...titles, asString(inner.title) ?? ""], folders)),
  );
}

/** A file that did not load, a failed global setup, or a worker that died between tests. */
function readStrayError(error: JsonObject, folders: Folders): TestResult {
  const path = asString(asObject(error.location).file);
  const file = path ? relativeTo(folders.project, path) : undefined;
  const id = file ?? "(outside any test)";
  return makeTest({ id, name: id, status: "error", failure: describeFailure({ text: textOf(error) }), file });
}

function read(document: unknown): Run {
  const report = asObject(document);
  const [config, stats] = [asObject(report.config), asObject(report.stats)];
  const testFolder = withSlashes(asString(config.rootDir) ?? "");
  const configFolder = withSlashes(asString(config.configFile) ?? "").split("/").slice(0, -1).join("/");
  const holdsTests = configFolder !== "" && `${testFolder}/`.startsWith(`${configFolder}/`);
  const folders = { tests: testFolder, project: holdsTests ? configFolder : testFolder || undefined };

  const errors = objects(report.errors);
  const strays = errors.filter((error) => !textOf(error).includes(STOPPED_EARLY));
  const tests = objects(report.suites).flatMap((file) => readSuite(file, [], folders));
  const run = withClaimedFailures(
    makeRun({
      format: "playwright-json",
      tests: tests.concat(strays.map((error) => readStrayError(error, folders))),
      runner: "playwright",
      started_at: instant(stats.startTime),
      duration_ms: milliseconds(stats.duration) ?? undefined,
      root: folders.project,
    }),
    stats.unexpected,
  );

  const notRun = tests.filter((test) => test.skip_reason === NOT_RUN).length;
  if (notRun === 0 && strays.length === errors.length) return run;
  const warning = `The run stopped early: ${plural(notRun, "test")} did not run.`;
  if (run.counts.failed === 0) return incomplete(run, warning);
  return { ...run, stopped_early: true, warnings: [...run.warnings, warning] };
}

export const playwrightJson: JsonFormat = {
  kind: "json",
  name: "playwright-json",
  matches: (document) =>
    isObject(document) && Array.isArray(document.suites) && isObject(document.config) &&
    ("rootDir" in document.config || "projects" in document.config || Array.isArray(document.errors)),
  read,
};
