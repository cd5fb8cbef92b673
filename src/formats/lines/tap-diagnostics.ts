// The YAML block under a TAP test. It is split by hand: tape's blocks are often not valid YAML, and the values are
// wanted as they were printed.
import { asObject, asString } from "../../model/json.ts";
import type { Failure } from "../../model/run.ts";
import { type Comparison, readDiff, readUnifiedDiff } from "../evidence/comparison.ts";
import { describeFailure } from "../evidence/describe.ts";
import { attachSource, dedent, withoutMargin } from "../evidence/language.ts";

/** Each top-level key with its value as written. */
export type Diagnostics = Map<string, string>;

const KEY = /^([A-Za-z_]\w{0,60}) {0,8}:(?: +|$)/;
const EQUALITY = /^(?:(?:deep)?(?:strict|loose)?equal|===?|is|same)?$/i;

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function splitDiagnostics(block: string): Diagnostics {
  const text = dedent(block);
  const fields: Diagnostics = new Map();
  // Deno writes one line of JSON, which is YAML too.
  if (text.startsWith("{")) {
    for (const [key, value] of Object.entries(asObject(parsedJson(text)))) fields.set(key, JSON.stringify(value));
    return fields;
  }
  let key: string | undefined;
  for (const line of text.split("\n")) {
    const [label = "", name] = KEY.exec(line) ?? [];
    if (name) fields.set(key = name, line.slice(label.length).trimEnd());
    else if (key) fields.set(key, `${fields.get(key)}\n${line}`);
  }
  return fields;
}

function asPrinted(value: string): string {
  return dedent(value.replace(/^[|>][-+\d]{0,2} *\n/, ""));
}

export function textField(fields: Diagnostics, key: string): string | undefined {
  const value = fields.get(key)?.trimEnd();
  if (!value) return undefined;
  if (/^'.*'$/s.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  return (value.startsWith('"') ? asString(parsedJson(value)) : null) ?? asPrinted(value);
}

export function placeField(fields: Diagnostics): { file?: string; line?: number } {
  const nested = splitDiagnostics(fields.get("at") ?? "");
  const flat = (textField(fields, "location") ?? textField(fields, "at") ?? "").slice(0, 1000);
  const [, file, line] = /([^(\n]+):(\d+):\d+\)?$/.exec(flat) ?? [];
  return {
    file: (textField(nested, "file") ?? textField(nested, "fileName") ?? file)?.replace(/^\.\/|^file:\/\//, ""),
    line: Number(nested.get("line") ?? nested.get("lineNumber") ?? line) || undefined,
  };
}

/** node:test and node-tap leave the word "at" out of their stacks, and Vitest gives only a place. */
function stackOf(fields: Diagnostics): string {
  const stack = textField(fields, "stack") ?? textField(fields, "at")?.match(/^.*:\d+:\d+\)?$/)?.[0] ?? "";
  return /^ {0,40}at /m.test(stack) ? stack : stack.replace(/^(?=.)/gm, "    at ");
}

/** node-tap points at the line with `----^`. */
function markedSource(fields: Diagnostics): string | undefined {
  const lines = (textField(fields, "source") ?? "").split("\n").filter((line) => line.trim());
  return lines[lines.findIndex((line) => /^-*\^$/.test(line)) - 1];
}

function comparedValues(fields: Diagnostics, message: string, quoted: boolean): Comparison | undefined {
  const operator = textField(fields, "operator") ?? textField(fields, "compare") ?? "";
  if (!EQUALITY.test(operator) || / not to | to not /.test(message)) return undefined;
  const [actual, expected] = [["actual", "found", "got"], ["expected", "wanted", "expect"]].map((keys) => {
    const value = asPrinted(keys.map((key) => fields.get(key)).find(Boolean) ?? "");
    return quoted ? value.slice(1, -1).replaceAll('\\"', '"') : value;
  });
  return actual && expected ? { actual, expected } : readUnifiedDiff(textField(fields, "diff") ?? "");
}

/** AVA calls every failure an AssertionError, and prints what was thrown, or the difference, among its details. */
function readAvaDetails(fields: Diagnostics): Partial<Failure> {
  const [label = "", ...lines] = dedent(fields.get("details") ?? "").split("\n");
  if (label.startsWith("'Difference (- actual, + expected):'")) {
    return { ...readDiff(withoutMargin(lines), "actual", 2) };
  }
  if (!/^'(?:Error thrown in test|Rejected promise returned by test)/.test(label)) return {};
  const thrown = dedent(lines.join("\n"));
  const message = /^ {2}message: '(.{1,10000})',$/m.exec(thrown)?.[1]?.replace(/\\(['\\])/g, "$1");
  return { error_type: /^(\w{0,80}(?:Error|Exception))\b/.exec(thrown)?.[1] ?? null, message: message ?? thrown };
}

export function describeDiagnostics(fields: Diagnostics, description: string): Failure {
  // Vitest nests the name and the message under `error`, and quotes every value.
  const isNested = fields.get("error")?.startsWith("\n") ?? false;
  const error = isNested ? splitDiagnostics(fields.get("error") ?? "") : fields;
  const type = textField(error, "name") ?? textField(error, "type")?.match(/^\w*Error$/)?.[0];
  const message = textField(error, "message") ?? textField(error, "error") ?? description;
  const stack = stackOf(fields);
  const words = !stack || stack.startsWith("    at ") ? [type, message].filter(Boolean).join(": ") : "";
  const text = [words, textField(fields, "diff"), stack].filter(Boolean).join("\n");
  const failure = { ...describeFailure({ type, message, text }), ...readAvaDetails(fields) };

  const { file, line = null } = placeField(fields);
  if (failure.frames.length === 0 && file && fields.has("at")) failure.frames.push({ file, line });
  if (line) attachSource(failure.frames, markedSource(fields), line);
  const isCompared = failure.actual !== null && failure.expected !== null;
  return isCompared ? failure : { ...failure, ...comparedValues(fields, message, isNested) };
}
