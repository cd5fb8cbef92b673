import { readFile, realpath } from "node:fs/promises";
import path from "node:path";
import type { Frame } from "../model/run.ts";
import { firstLine } from "../model/text.ts";
import { isConfined } from "../system/confinement.ts";
import { statOrNull } from "../system/files.ts";

export interface SourceLine {
  line: number;
  text: string;
}

export const MOST_LINES_BEFORE = 8;
const MAX_SOURCE_BYTES = 4 * 1024 * 1024;
const MAX_LINE_CHARS = 200;
const CODE_FILE = /\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|go|rs|cs|fs|rb|php|c|cc|cpp|h|hpp|swift)$/;
const DEFINITION = /^\s*(?:(?:async )?def |@)/;
/** Where JVM builds keep the files that frames name by their package path. */
const SOURCE_FOLDERS = ["", "src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin"];

export function isCode(file: string): boolean {
  return CODE_FILE.test(file);
}

async function findSource(root: string, file: string): Promise<string | null> {
  const realRoot = await realpath(root).catch(() => root);
  // A report is untrusted and may name any file, so only code is ever quoted.
  for (const folder of isCode(file) ? SOURCE_FOLDERS : []) {
    const candidate = path.resolve(root, folder, file);
    const stats = await statOrNull(candidate);
    if (stats?.isFile() && stats.size <= MAX_SOURCE_BYTES && await isConfined(candidate, realRoot)) return candidate;
  }
  return null;
}

/**
 * The lines around a frame, from the project under `root`. Null where the file is not there, lies outside the root,
 * or no longer has at that line what the frame recorded.
 */
export async function sourceAround(
  frame: Frame,
  root: string,
  { before = 3, after = 1 } = {},
): Promise<SourceLine[] | null> {
  const file = await findSource(root, frame.file);
  if (file === null || frame.line === null) return null;
  const lines = (await readFile(file, "utf8").catch(() => "")).replace(/^\ufeff/, "").split(/\r?\n/);
  const present = lines[frame.line - 1]?.trim();
  if (!present || (frame.source !== undefined && !present.startsWith(frame.source.slice(0, MAX_LINE_CHARS)))) {
    return null;
  }

  const first = Math.max(1, frame.line - before);
  const shown = lines.slice(first - 1, frame.line + after).map((text, index) => {
    const indent = text.slice(0, text.length - text.trimStart().length).slice(0, MAX_LINE_CHARS);
    return { line: first + index, text: text.trim() ? indent + firstLine(text, MAX_LINE_CHARS) : "" };
  });
  return shown.slice(shown.findIndex(({ text }) => text), shown.findLastIndex(({ text }) => text) + 1);
}

/** The lines around a frame, or else the one line that the frame itself recorded. */
export async function sourceOrRecorded(frame: Frame, root?: string): Promise<SourceLine[]> {
  const onDisk = root === undefined ? null : await sourceAround(frame, root, { before: MOST_LINES_BEFORE });
  return onDisk ?? (frame.source ? [{ line: frame.line ?? 0, text: firstLine(frame.source) }] : []);
}

/** The lines with their numbers and without their common indentation, and `>` on the one that failed. */
export function numberedSource(lines: SourceLine[], failing: number): string {
  // What stands above a blank line at the margin belongs to another definition.
  const own = lines.findLastIndex(({ line, text }, index) =>
    line <= failing && (/^\S/.test(text) || DEFINITION.test(text)) && lines[index - 1]?.text === ""
  );
  const shown = lines.slice(Math.max(own, lines.findIndex(({ text }) => text)));
  const margin = Math.min(...shown.filter(({ text }) => text).map(({ text }) => text.search(/\S/)));
  const width = String(shown.at(-1)?.line).length;
  return shown.map(({ line, text }) =>
    `${line === failing ? ">" : " "} ${String(line || "").padStart(width)} | ${text.slice(margin)}`.trimEnd()
  ).join("\n");
}
