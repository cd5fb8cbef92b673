// The Common Test Report Format. Our own writer keeps what the format has no place for in `extra.testimony`.
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../model/json.ts";
import { type Failure, makeRun, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import type { JsonFormat } from "../format.ts";
import { instant, milliseconds, numberIn, objects, statusFrom, strings, withClaimedFailures } from "./fields.ts";
import { projectFolder, relativeTo } from "./project-folder.ts";

const STATUSES: Record<string, Status> = {
  passed: "passed",
  failed: "failed",
  skipped: "skipped",
  pending: "skipped",
  other: "skipped",
};
/** `other` is any outcome that CTRF has no word for. The runner's own word may show that it was a bad one. */
const BAD_RAW_STATUS = /^(?:fail|error|broken|crash|timed?[ _-]?out|abort|cancel|interrupt)/i;

function idOf(entry: JsonObject, name: string, suites: string[], file: string): string {
  if (name.includes(".py::")) return name;
  // Many reporters start the suite with the file's name.
  const titles = suites.filter((suite) => !`/${file}`.endsWith(`/${suite}`));
  const browser = asString(entry.browser);
  return [browser && `[${browser}]`, file, ...titles, name].filter(Boolean).join(" > ");
}

function failureOf(entry: JsonObject, ours: JsonObject): Failure {
  const failure = describeFailure({ message: asString(entry.message), text: asString(entry.trace) });
  for (const field of ["error_type", "actual", "expected"] as const) {
    failure[field] = asString(ours[field]) ?? failure[field];
  }
  return failure;
}

function outputOf(lines: unknown): string | null {
  return (asString(lines) ?? strings(lines).join("\n")) || null;
}

function readTest(entry: JsonObject, folder: string | undefined): TestResult {
  const ours = asObject(asObject(entry.extra).testimony);
  const name = asString(entry.name) ?? "";
  const suites = asString(entry.suite)?.split(" > ") ?? strings(entry.suite);
  const file = asString(entry.filePath) ?? "";
  const broke = /^other$/i.test(asString(entry.status) ?? "") && BAD_RAW_STATUS.test(asString(entry.rawStatus) ?? "");
  const outcome = broke ? "failed" : statusFrom(STATUSES, entry.status, name);
  return makeTest({
    id: asString(ours.id) ?? idOf(entry, name, suites, relativeTo(folder, file)),
    name,
    status: broke || (outcome === "failed" && ours.status === "error") ? "error" : outcome,
    duration_ms: milliseconds(entry.duration),
    retries: numberIn(entry.retries) ?? asArray(entry.retryAttempts).length,
    stdout: outputOf(entry.stdout),
    stderr: outputOf(entry.stderr),
    failure: outcome === "failed" ? failureOf(entry, ours) : null,
    expected_failure: ours.expected_failure === true || undefined,
    skip_reason: (outcome === "skipped" && asString(entry.message)) || undefined,
    suite: suites.join(" / ") || undefined,
    file: file || undefined,
    line: asNumber(entry.line) ?? undefined,
    worker: asString(entry.threadId) ?? undefined,
  });
}

function read(document: unknown): Run {
  const results = asObject(asObject(document).results);
  const summary = asObject(results.summary);
  const entries = objects(results.tests);
  const folder = projectFolder(entries.map(({ filePath }) => asString(filePath) ?? ""));
  const started_at = instant(summary.start);
  const elapsed = started_at ? (asNumber(summary.stop) ?? 0) - (asNumber(summary.start) ?? 0) : null;
  const run = makeRun({
    format: "ctrf",
    tests: entries.map((entry) => readTest(entry, folder)),
    runner: asString(asObject(results.tool).name) ?? undefined,
    started_at,
    duration_ms: milliseconds(summary.duration ?? elapsed) ?? undefined,
    root: folder,
  });
  return withClaimedFailures(run, summary.failed);
}

export const ctrf: JsonFormat = {
  kind: "json",
  name: "ctrf",
  matches(document) {
    const { reportFormat, results } = asObject(document);
    const { tests, tool, summary } = asObject(results);
    return Array.isArray(tests) && (reportFormat === "CTRF" || tool !== undefined || summary !== undefined);
  },
  read,
};
