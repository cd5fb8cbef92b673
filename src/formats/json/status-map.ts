// A status map: one JSON object from test names to "pass", "fail" or "skip".
import { visit } from "jsonc-parser";
import { ExpectedError } from "../../model/errors.ts";
import { isObject } from "../../model/json.ts";
import { makeFailure, makeRun, type Run, type Status, type TestResult } from "../../model/run.ts";
import { firstLine, plural } from "../../model/text.ts";
import type { JsonFormat } from "../format.ts";

const STATUS_BY_WORD = new Map<string, Status>([["pass", "passed"], ["fail", "failed"], ["skip", "skipped"]]);
const WORST_FIRST: Status[] = ["failed", "skipped", "passed"];

/** What people write in a status map, rightly or not. The wrong ones earn an error instead of "not a report". */
const OUTCOME_WORD =
  /^(?:pass(?:ed|ing)?|fail(?:ed|ing|ure)?|skip(?:ped)?|error(?:ed)?|ok|success|pending|todo|flaky|broken|x(?:fail|pass))$/i;

function isOutcome(value: unknown): boolean {
  return typeof value === "string" && OUTCOME_WORD.test(value.trim());
}

/** Health checks and CI state files say `"status": "failed"` or `"db": "ok"` too. */
function namesTestResult(key: string, value: unknown): boolean {
  const word = typeof value === "string" ? value.trim().toLowerCase() : "";
  return STATUS_BY_WORD.has(word) ||
    (/^(?:passed|failed|skipped)$/.test(word) && !/^(?:status|state|result|outcome)$/.test(key));
}

function looksLikeStatusMap(document: unknown): boolean {
  if (!isObject(document)) return false;
  const values = Object.values(document);
  if (values.length > 0 && !Object.keys(document).some((key) => namesTestResult(key, document[key]))) return false;
  const outcomes = values.filter(isOutcome).length;
  if (outcomes * 2 !== values.length) return outcomes * 2 > values.length;
  // At exactly half, a list, an object or a version marks a manifest or a runner's state file.
  return !("version" in document) && values.every((value) => value === null || typeof value !== "object");
}

function statusOf(name: string, value: unknown, line: number): Status {
  const status = typeof value === "string" ? STATUS_BY_WORD.get(value.trim().toLowerCase()) : undefined;
  if (status) return status;
  const found = isObject(value) ? "an object" : Array.isArray(value) ? "a list" : firstLine(JSON.stringify(value), 60);
  throw new ExpectedError(
    "UnreadableReportError",
    `line ${line}: the status of test ${JSON.stringify(name)} is ${found}. Use "pass", "fail" or "skip".`,
  );
}

/** Walks the text, because parsing keeps only the last value of a repeated key. */
function forEachEntry(
  text: string,
  key: string | undefined,
  take: (name: string, value: unknown, line: number) => void,
): void {
  const mapDepth = key === undefined ? 1 : 2;
  let depth = 0;
  let insideKey = key === undefined;
  let entry: { name: string; line: number } | undefined;
  const onValue = (value: unknown): void => {
    if (entry) take(entry.name, value, entry.line);
    entry = undefined;
  };
  const enter = (value: unknown): void => {
    onValue(value);
    depth++;
  };
  visit(text, {
    onObjectProperty(name, _offset, _length, line) {
      if (depth < mapDepth) insideKey = name === key;
      else if (depth === mapDepth && insideKey) entry = { name, line: line + 1 };
    },
    onLiteralValue: onValue,
    onObjectBegin: () => enter({}),
    onArrayBegin: () => enter([]),
    onObjectEnd: () => void depth--,
    onArrayEnd: () => void depth--,
  });
}

/** Reads the map that is the whole of `text`, a valid JSON object, or else the one under its top-level `key`. */
export function readStatusMap(text: string, key?: string): Run {
  const tests = new Map<string, TestResult>();
  const contradicted = new Set<string>();
  forEachEntry(text, key, (name, value, line) => {
    const status = statusOf(name, value, line);
    const earlier = tests.get(name)?.status;
    if (earlier && earlier !== status) contradicted.add(name);
    if (earlier && WORST_FIRST.indexOf(earlier) <= WORST_FIRST.indexOf(status)) return;
    const failure = status === "failed" ? makeFailure() : null;
    // `makeTest` makes three objects for each test, which matters at a million names.
    tests.set(name, {
      id: name,
      name,
      status,
      duration_ms: null,
      retries: 0,
      stdout: null,
      stderr: null,
      log: null,
      failure,
      report: undefined,
      report_line: line,
    });
  });
  const [example] = contradicted;
  const warnings = example === undefined ? [] : [
    `The map gives more than one status for ${plural(contradicted.size, "test")}, such as ${
      JSON.stringify(example)
    }. The worst one counts.`,
  ];
  return makeRun({ format: "status-map", tests: [...tests.values()], warnings });
}

export const statusMap: JsonFormat = {
  kind: "json",
  name: "status-map",
  unmarked: true,
  matches: looksLikeStatusMap,
  read: (_document, text) => readStatusMap(text),
};
