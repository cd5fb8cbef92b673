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

const MAX_SOURCE_BYTES = 4 * 1024 * 1024;
const MAX_LINE_CHARS = 200;
/** A report is untrusted and may name any file, so only code is ever quoted. */
const CODE_FILE = /\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|go|rs|cs|fs|rb|php|c|cc|cpp|h|hpp|swift)$/;
/** Where JVM builds keep the files that frames name by their package path. */
const SOURCE_FOLDERS = ["", "src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin"];

async function findSource(root: string, file: string): Promise<string | null> {
  const realRoot = await realpath(root).catch(() => root);
  for (const folder of CODE_FILE.test(file) ? SOURCE_FOLDERS : []) {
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
