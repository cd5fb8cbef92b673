// A report-log keeps a traceback as a tree. Written out as pytest prints it, it is read like any other.
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../../model/json.ts";
import type { Failure } from "../../../model/run.ts";
import { describePythonFailure } from "../failure.ts";
import { makeFrame } from "../traceback/frame.ts";
import { textOf } from "./ending.ts";

const ENTRY_SEPARATOR = "_ ".repeat(40).trimEnd();

export function describeLongrepr(longrepr: unknown): Failure {
  if (typeof longrepr === "string") return describePythonFailure({ text: longrepr });
  const tree = asObject(longrepr);
  const crash = asObject(tree.reprcrash);
  const chain = asArray(tree.chain).map(asArray);
  const text = (chain.length > 0 ? chain : [[tree.reprtraceback]])
    .flatMap(([traceback, , link]) => [...tracebackLines(asObject(traceback)), ...(link ? ["", textOf(link)] : [])]);
  const failure = describePythonFailure({ message: asString(crash.message), text: text.join("\n") });
  const file = asString(crash.path);
  if (failure.frames.length === 0 && file) failure.frames.push(makeFrame(file, asNumber(crash.lineno)));
  return failure;
}

/** The folder in which pytest ran, where the tree names one file both from there and in full. */
export function folderIn(longrepr: unknown): string | undefined {
  const { reprcrash, reprtraceback } = asObject(longrepr);
  const full = asString(asObject(reprcrash).path) ?? "";
  const short = asString(asObject(entriesOf(asObject(reprtraceback)).at(-1)?.reprfileloc).path);
  const folder = short && full.endsWith(short) ? full.slice(0, -short.length) : "";
  return /.[\\/]$/.test(folder) ? folder.slice(0, -1) : undefined;
}

function entriesOf(traceback: JsonObject): JsonObject[] {
  return asArray(traceback.reprentries).map((entry) => asObject(asObject(entry).data));
}

function linesOf(node: unknown): string[] {
  return asArray(asObject(node).lines).map(textOf);
}

function tracebackLines(traceback: JsonObject): string[] {
  const entries = entriesOf(traceback);
  const lines = entries.flatMap((entry, index) => {
    const next = entries[index + 1];
    return [...entryLines(entry), ...(next && [entry.style, next.style].includes("long") ? [ENTRY_SEPARATOR] : [])];
  });
  return traceback.extraline ? [...lines, textOf(traceback.extraline)] : lines;
}

function entryLines(entry: JsonObject): string[] {
  // A native entry has no style, and its lines have their own ends.
  if (entry.style === undefined) return [linesOf(entry).join("").trimEnd()];
  const { path, lineno, message } = asObject(entry.reprfileloc);
  const location = path ? [`${textOf(path)}:${textOf(lineno)}: ${textOf(message)}`] : [];
  const locals = linesOf(entry.reprlocals);
  if (entry.style === "short") return [...location, ...linesOf(entry), ...locals.map((line) => `        ${line}`)];
  const parameters = asArray(asObject(entry.reprfuncargs).args).map((pair) => asArray(pair).map(textOf).join(" = "));
  const paragraphs = [parameters, linesOf(entry), locals, location].filter((lines) => lines.length > 0);
  return paragraphs.flatMap((lines) => ["", ...lines]);
}
