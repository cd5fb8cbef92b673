// The TOML library keeps no positions, so each edit here is a proposal that the caller checks by parsing it.
import { parse, TomlError } from "smol-toml";
import { asObject, type JsonObject } from "../../model/json.ts";
import { firstLine } from "../../model/text.ts";
import { type Entry, lineEndOf, literal, type Syntax } from "./syntax.ts";

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,4096}"|'[^'\n]{0,4096}'`;
const VALUE = String.raw`${STRING}|\[(?:${STRING}|#[^\n]{0,4096}\n|[\s,]){0,4096}\]`;

function parseToml(text: string): JsonObject {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = firstLine(error.message).replace("Invalid TOML document: ", "");
    throw new Error(`line ${error.line}, column ${error.column}: ${problem}`);
  }
}

/** The value of any key with this name is replaced, or the key is added after any `command`. */
function* withFields(text: string, [field, ...others]: [string, Entry[string]][]): Generator<string> {
  if (!field) return yield text;
  const [name, value] = field;
  const assignments = new RegExp(String.raw`\b(${name}|command)["']?[ \t]*=[ \t]*(${VALUE})`, "g");
  for (const { 0: whole, 1: found, 2: old = "", index } of text.matchAll(assignments)) {
    const end = index + whole.length;
    const added = [lineEndOf(text), ", "].map((gap) => `${old}${gap}${name} = ${literal(value)}`);
    for (const replacement of found === name ? [literal(value)] : added) {
      yield* withFields(text.slice(0, end - old.length) + replacement + text.slice(end), others);
    }
  }
}

function withTable(text: string, heading: string, fields: Entry): string {
  const lines = [`[${heading}]`, ...Object.entries(fields).map(([name, value]) => `${name} = ${literal(value)}`), ""];
  const gap = text === "" ? [] : text.endsWith("\n") ? [""] : ["", ""];
  return text + [...gap, ...lines].join(lineEndOf(text));
}

export const toml: Syntax = {
  parse: parseToml,
  edits: (text, key, server, fields) =>
    server in asObject(parseToml(text)[key])
      ? withFields(text, Object.entries(fields))
      : [withTable(text, `${key}.${server}`, fields)],
};
