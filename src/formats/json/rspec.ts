// `rspec --format json`.
import { asNumber, asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { type Failure, makeRun, makeTest, type Run, type Status, type TestResult } from "../../model/run.ts";
import { compareText, firstLine } from "../../model/text.ts";
import { stripAnsi } from "../ansi.ts";
import { describeFailure } from "../evidence/describe.ts";
import type { JsonFormat } from "../format.ts";
import { incomplete, milliseconds, objects, statusFrom, strings, withClaimedFailures } from "./fields.ts";
import { relativeTo, rootShownBy } from "./project-folder.ts";

const STATUSES: Record<string, Status> = { passed: "passed", failed: "failed", pending: "skipped" };
const STRAY_ERROR =
  /^(?:An error occurred (?:while loading (.+)\.|in an? (`.+` hook)\.)|While loading (.+) a `raise .*)$/m;

function failureOf(exception: JsonObject): Failure {
  const [type, message] = [asString(exception.class), asString(exception.message)];
  return describeFailure({ type, message, text: [`${type}: ${message}`, ...strings(exception.backtrace)].join("\n") });
}

function readExample(example: JsonObject): TestResult {
  const name = asString(example.description) ?? "";
  const titles = asString(example.full_description)?.trim() || name;
  // For a shared example, `file_path` is where it was written. Its id names the file that runs it.
  const specFile = asString(example.id)?.replace(/\[[\d:]+\]$/, "") ?? asString(example.file_path);
  const id = specFile ? `${relativeTo(undefined, specFile)} > ${titles}` : titles;
  const status = statusFrom(STATUSES, example.status, id);
  const { exception } = example;
  return makeTest({
    id,
    name,
    status,
    duration_ms: milliseconds(example.run_time, 1000),
    failure: status !== "failed" ? null : isObject(exception) ? failureOf(exception) : describeFailure({}),
    expected_failure: (status === "skipped" && isObject(exception)) || undefined,
    skip_reason: asString(example.pending_message) ?? undefined,
    suite: (titles.endsWith(name) && titles.slice(0, titles.length - name.length).trim()) || undefined,
    file: relativeTo(undefined, asString(example.file_path) ?? "") || undefined,
    line: asNumber(example.line_number) ?? undefined,
  });
}

function readStrayError(message: string): TestResult[] {
  const text = stripAnsi(message);
  const [heading, loading, hook, exiting] = STRAY_ERROR.exec(text) ?? [];
  if (!heading) return [];
  const file = hook ? undefined : relativeTo(undefined, loading ?? exiting ?? "");
  const id = file ?? hook ?? "";
  const failure = describeFailure({ text });
  if (file) failure.phase = "collect";
  return [makeTest({ id, name: id, status: "error", failure, file })];
}

/** Examples often run in random order. In the order of their files, equal descriptions keep their numbers. */
function inFileOrder(examples: JsonObject[]): JsonObject[] {
  const placeOf = ({ id }: JsonObject) => asString(id)?.replace(/\d+/g, (digits) => digits.padStart(6, "0")) ?? "";
  return examples.map((example) => ({ example, place: placeOf(example) }))
    .sort((a, b) => compareText(a.place, b.place)).map(({ example }) => example);
}

function read(document: unknown): Run {
  const report = asObject(document);
  const summary = asObject(report.summary);
  const outside = asNumber(summary.errors_outside_of_examples_count) ?? 0;
  const examples = objects(report.examples);
  // An example that ends the process, by `exit` or a signal, is listed with an empty status.
  const unfinished = examples.find(({ status }) => status === "");
  const tests = inFileOrder(examples.filter(({ status }) => status !== "")).map(readExample)
    .concat(strings(report.messages).flatMap(readStrayError));
  const run = makeRun({
    format: "rspec-json",
    tests,
    stopped_early: outside > 0 || undefined,
    runner: "rspec",
    duration_ms: milliseconds(summary.duration, 1000) ?? undefined,
    root: rootShownBy(tests),
  });
  if (!isObject(report.summary)) return incomplete(run, "The report has no summary, so RSpec did not finish.");
  const checked = withClaimedFailures(run, (asNumber(summary.failure_count) ?? 0) + outside);
  if (!unfinished) return checked;
  const title = JSON.stringify(firstLine(asString(unfinished.full_description) ?? ""));
  return incomplete(checked, `RSpec stopped during the example ${title}.`);
}

export const rspecJson: JsonFormat = {
  kind: "json",
  name: "rspec-json",
  matches: (document) =>
    isObject(document) && Array.isArray(document.examples) &&
    ("example_count" in asObject(document.summary) || "full_description" in asObject(document.examples[0])),
  read,
};
