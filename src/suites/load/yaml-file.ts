// A suite or project file as data, with `${VAR}` filled in, that can still tell the line of each value.
import { readFile } from "node:fs/promises";
import { decodeText } from "../../formats/decode.ts";
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { formatBytes, limitExceeded } from "../../model/limits.ts";
import { statOrNull } from "../../system/files.ts";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  parseDocument,
  type Scalar,
  visit,
} from "../../system/yaml.ts";
import { nestsTooDeep, type ValuePath } from "../values.ts";
import type { Level, Problem, Report } from "./problems.ts";

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_ALIAS_USES = 10_000;
const VARIABLE = /(\$?)\$\{([A-Za-z_]\w{0,200})(?::-([^}\n]{0,2000}))?\}/g;
// A variable waits as a token while the file is parsed, so that no value can change the file's structure or lines.
const TOKEN = /\ue000(\d+)\ue001/g;

/** In a reference to a secret, `${X}` is one of the vars, filled in when it is read. The pytest block is not ours. */
const LEFT_ALONE = ["secrets", "pytest"];

export type Variables = (name: string) => string | undefined;

export interface YamlFile {
  /** Undefined where the file is not valid YAML. */
  data: unknown;
  problems: Problem[];
  report: Report;
  lineOf(at: ValuePath): number;
  /** A scalar as it was written, such as `1.10`. */
  sourceOf(at: ValuePath): string | undefined;
}

export async function readUserFile(file: string, name: string): Promise<string> {
  const stats = await statOrNull(file);
  if (!stats?.isFile()) throw new ExpectedError("SuiteError", `${name} is not a file. Correct the path.`);
  if (stats.size > MAX_BYTES) throw limitExceeded(name, formatBytes(MAX_BYTES), "Split it into smaller files.");
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new ExpectedError("SuiteError", `Could not read ${name}: ${messageOf(error)}`);
  });
  return decodeText(bytes).text;
}

/** The deepest node on a path, and where it or its key starts. */
function locate(document: Document, at: ValuePath): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of at) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key) : null;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return { node, offset };
}

function setText(scalar: Scalar, text: string): void {
  const typed = scalar.type === "PLAIN" && /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/.test(text);
  scalar.value = typed ? JSON.parse(text) : text;
  scalar.source = text;
}

/** Without `variables`, each `${VAR}` stays as it was written. */
export function parseYamlFile(text: string, file: string, variables?: Variables): YamlFile {
  const waiting: { written: string; name: string; fallback?: string }[] = [];
  const masked = text.replace(VARIABLE, (written, escape: string, name: string, fallback?: string) => {
    waiting.push({ written: variables ? written.slice(escape.length) : written, name: escape ? "" : name, fallback });
    return `\ue000${waiting.length - 1}\ue001`;
  });
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, prettyErrors: false, logLevel: "silent" } as const;
  const [document = parseDocument(""), ...others] = parseAllDocuments(masked, options);
  const problems: Problem[] = [];
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const add = (offset: number, message: string, level: Level = "error", at: ValuePath = []): void => {
    problems.push({ file, line: lineAt(offset), at, level, message });
  };

  const fill = (scalar: Scalar, leftAlone: boolean): void => {
    if (typeof scalar.value !== "string" || !scalar.value.includes("\ue000")) return;
    const filled = scalar.value.replace(TOKEN, (token, index: string) => {
      const { written = token, name = "", fallback } = waiting[Number(index)] ?? {};
      if (name === "" || leftAlone || !variables) return written;
      const value = fallback === undefined ? variables(name) : variables(name) || fallback;
      const advice = `Set it, pass --env-file, or write \${${name}:-default}.`;
      if (value === undefined) add(scalar.range?.[0] ?? 0, `\${${name}} is not set. ${advice}`, "unset");
      return value ?? written;
    });
    setText(scalar, filled);
  };

  const read = (): unknown => {
    const [error] = document.errors;
    if (error) return add(error.pos[0], `Not valid YAML: ${error.message}.`);
    const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (second) return add(second.range[0], "A second YAML document starts here. Give it a file of its own.");
    try {
      const isLeftAlone = (node: unknown): boolean => isPair(node) && LEFT_ALONE.includes(String(node.key));
      visit(document, { Scalar: (_, scalar, [, , topPair]) => fill(scalar, isLeftAlone(topPair)) });
      const data: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_USES });
      return nestsTooDeep(data) ? add(0, "The file nests too deeply, or an alias holds itself.") : data ?? {};
    } catch (error) {
      return add(0, `Not valid YAML: ${messageOf(error)}.`);
    }
  };

  return {
    data: read(),
    problems,
    report: (at, message, level) => add(locate(document, at).offset, message, level, at),
    lineOf: (at) => lineAt(locate(document, at).offset),
    sourceOf(at) {
      const { node } = locate(document, at);
      return isScalar(node) ? node.source : undefined;
    },
  };
}
