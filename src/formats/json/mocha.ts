// Mocha's `json` reporter. A test carries no status: it is repeated in one of three further lists.
import { asNumber, asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { type Failure, makeRun, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import type { JsonFormat } from "../format.ts";
import { incomplete, instant, milliseconds, objects, withClaimedFailures } from "./fields.ts";
import { prefixFiles } from "./file-ids.ts";
import { projectFolder, rootShownBy } from "./project-folder.ts";

const LISTS = [["failures", "failed"], ["pending", "skipped"], ["passes", "passed"]] as const;
const HOOK = /^"(before|after) (?:all|each)" hook/;

function failureOf(error: JsonObject): Failure {
  const failure = describeFailure({
    type: asString(error.name),
    message: asString(error.message),
    text: asString(error.stack),
  });
  // The message may abbreviate values that the error has in full.
  const isEquality = /^(?:(?:deep)?(?:strict)?equal|===?)$/i.test(asString(error.operator) ?? "");
  if (!isEquality || (failure.actual !== null && failure.expected !== null)) return failure;
  return { ...failure, actual: asString(error.actual), expected: asString(error.expected) };
}

function readTest(entry: JsonObject, status: Status): TestResult {
  const name = asString(entry.title) ?? "";
  const id = asString(entry.fullTitle)?.trim() || name;
  const [, hook] = status === "failed" ? HOOK.exec(name) ?? [] : [];
  const failure = status === "failed" ? failureOf(asObject(entry.err)) : null;
  if (failure && hook) failure.phase = hook === "before" ? "setup" : "teardown";
  return makeTest({
    id,
    name,
    status: hook ? "error" : status,
    duration_ms: milliseconds(entry.duration),
    retries: asNumber(entry.currentRetry) ?? 0,
    failure,
    suite: (id.endsWith(name) && id.slice(0, id.length - name.length).trim()) || undefined,
    file: asString(entry.file) ?? undefined,
  });
}

function hasError(entry: JsonObject): boolean {
  return Object.keys(asObject(entry.err)).length > 0;
}

/** Titles repeat, so an entry is known by all that it says. */
function keyOf(entry: JsonObject): string {
  return JSON.stringify([entry.fullTitle, entry.file, entry.duration, entry.speed, hasError(entry)]);
}

function read(document: unknown): Run {
  const report = asObject(document);
  const stats = asObject(report.stats);
  const places = new Map<string, number[]>();
  for (const [index, key] of [...objects(report.tests).map(keyOf).entries()].reverse()) {
    if (!places.get(key)?.push(index)) places.set(key, [index]);
  }
  // A test that fails after it has passed, as by calling `done` twice, is in both lists.
  const failed = new Set(objects(report.failures).filter(hasError).map(keyOf));
  const listed = LISTS.flatMap(([list, status]) =>
    objects(report[list]).map((entry) => ({ entry, status, key: keyOf(entry) }))
  ).filter(({ status, key }) => status !== "passed" || !failed.has(key));

  // In the order of the run, equal titles get the same numbers whatever their statuses.
  const tests = listed.map((item) => ({ ...item, place: places.get(item.key)?.pop() ?? Number.MAX_SAFE_INTEGER }))
    .sort((a, b) => a.place - b.place).map(({ entry, status }) => readTest(entry, status));
  prefixFiles(tests);
  const hookFailed = tests.some(({ status }) => status === "error");
  const run = makeRun({
    format: "mocha-json",
    tests,
    warnings: hookFailed ? ["A hook failed, so Mocha left out the remaining tests of its suite."] : [],
    stopped_early: hookFailed || undefined,
    runner: "mocha",
    started_at: instant(stats.start),
    duration_ms: milliseconds(stats.duration) ?? undefined,
    root: rootShownBy(tests) ?? projectFolder(tests.map(({ file }) => file ?? "")),
  });
  if (objects(report.tests).length > tests.length) return incomplete(run, "Some tests of the report have no result.");
  return withClaimedFailures(run, stats.failures);
}

export const mochaJson: JsonFormat = {
  kind: "json",
  name: "mocha-json",
  matches: (document) =>
    isObject(document) && isObject(document.stats) && Array.isArray(document.failures) &&
    Array.isArray(document.passes),
  read,
};
