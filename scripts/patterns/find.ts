// The regular expressions in src/: literals from the text, and those that a module builds when it is loaded.
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { globSync } from "tinyglobby";
import { ROOT } from "../shell.ts";

export interface Found {
  file: string;
  line: number;
  pattern: RegExp;
}

/** In formatted code a slash that divides has a space after it. */
const LITERAL =
  /(?<=(?:[=(,:[!&|?{>]|\breturn)\s*|^ +)\/(?![/*])((?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+)\/([dgimsuvy]*)(?=[.,;)\]]|$| [:?}])/gm;

function literalsIn(file: string, text: string): Found[] {
  return [...text.matchAll(LITERAL)].flatMap(({ 1: source = "", 2: flags = "", index }) => {
    const before = text.slice(0, index);
    if (/^\s*(?:\/\/|\/?\*)/.test(before.slice(before.lastIndexOf("\n") + 1))) return [];
    const splits = before.endsWith(".split(") && !flags.includes("g");
    return { file, line: before.split("\n").length, pattern: new RegExp(source, splits ? `${flags}g` : flags) };
  });
}

async function builtOnLoading(files: string[]): Promise<Found[]> {
  const found: Found[] = [];
  const Original = RegExp;
  globalThis.RegExp = new Proxy(Original, {
    construct(_, [source, flags]) {
      const pattern = new Original(source, flags);
      const caller = new Error().stack?.replaceAll("\\", "/").split("\n").slice(2).find((line) => /:\d+:/.test(line));
      const [, file, line] = /\/(src\/[\w/-]+\.ts):(\d+)/.exec(caller ?? "") ?? [];
      if (file && files.includes(file)) found.push({ file, line: Number(line), pattern });
      return pattern;
    },
  });
  for (const file of files) await import(pathToFileURL(path.join(ROOT, file)).href);
  globalThis.RegExp = Original;
  return found;
}

export async function findPatterns(): Promise<Found[]> {
  const texts = globSync("src/**/*.ts", { cwd: ROOT }).sort()
    .map((file) => ({ file, text: readFileSync(path.join(ROOT, file), "utf8") }));
  const builders = texts.filter(({ file, text }) => text.includes("new RegExp(") && !file.includes("/browser/"));
  const built = await builtOnLoading(builders.map(({ file }) => file));
  return [...texts.flatMap(({ file, text }) => literalsIn(file, text)), ...built];
}
