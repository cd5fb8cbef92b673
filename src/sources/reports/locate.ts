// From the paths and patterns that a user gives to the files that may hold reports.
import type { Stats } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import path from "node:path";
import { cancelled, codeOf, ExpectedError, messageOf } from "../../model/errors.ts";
import { limitExceeded, LIMITS } from "../../model/limits.ts";
import { compareText } from "../../model/text.ts";
import { confine } from "../../system/confinement.ts";
import { isInside, relativeTo } from "../../system/files.ts";
import { isSkippedFolder, mayBeReport, withoutSuiteArtifacts } from "./neighbours.ts";

export const STANDARD_INPUT = "-";

export interface Place {
  cwd: string;
  /** The real path of the folder outside which nothing may be read. */
  confinedTo?: string;
  signal?: AbortSignal;
}

export interface Found {
  /** An absolute path, or `STANDARD_INPUT`. */
  file: string;
  /** The user named this very file, so it has to be a report. */
  named: boolean;
  /** From the deepest folder that holds every input. A pipe has no such path. */
  relative: string | undefined;
}

interface Search extends Place {
  /** By real path, so that a file reached twice is read once. */
  found: Map<string, { file: string; named: boolean; pipe: boolean }>;
  walked: Set<string>;
  roots: string[];
  candidates: number;
}

export function nameOfInput(file: string, cwd: string): string {
  if (file === STANDARD_INPUT) return "standard input";
  return isInside(cwd, file) ? relativeTo(cwd, file) || "." : file;
}

export function tooManyFiles(subject: string): ExpectedError {
  const limit = `${LIMITS.filesPerRun.toLocaleString("en-US")} files in one run`;
  return limitExceeded(subject, limit, "Name the folder that holds only the reports, or narrow it with a pattern.");
}

export function cannotRead(name: string, error: unknown): ExpectedError {
  const denied = ["EACCES", "EPERM"].includes(codeOf(error) ?? "");
  const reason = denied ? "permission is denied. Make it readable, or name the reports one by one" : messageOf(error);
  return new ExpectedError("UnreadableReportError", `Could not read ${name}: ${reason}.`, { cause: error });
}

function add(search: Search, file: string, real: string, named: boolean): void {
  const known = search.found.get(real);
  if (known) known.named ||= named;
  else search.found.set(real, { file, named, pipe: false });
  if (!known && mayBeReport(file) && ++search.candidates > LIMITS.filesPerRun) {
    throw tooManyFiles(nameOfInput(search.roots.at(-1) ?? file, search.cwd));
  }
}

async function walk(search: Search, folder: string, real: string): Promise<void> {
  if (search.signal?.aborted) throw cancelled();
  if (search.walked.has(real)) return;
  search.walked.add(real);
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw cannotRead(nameOfInput(folder, search.cwd), error);
  });
  for (const entry of entries.sort((left, right) => compareText(left.name, right.name))) {
    const [child, realChild] = [path.join(folder, entry.name), path.join(real, entry.name)];
    if (entry.isFile()) add(search, child, realChild, false);
    else if (entry.isDirectory() && !isSkippedFolder(entry.name)) await walk(search, child, realChild);
  }
}

function notFound(input: string, cwd: string, problem: string): ExpectedError {
  const where = path.isAbsolute(input) ? "" : ` in ${cwd}`;
  const advice = "Check the path, and that the tests ran and wrote their report.";
  return new ExpectedError("ProjectPathNotFoundError", `${input} ${problem}${where}. ${advice}`);
}

async function expandPattern(search: Search, input: string): Promise<void> {
  const [{ default: picomatch }, { glob }] = await Promise.all([import("picomatch"), import("tinyglobby")]);
  const scanned = picomatch.scan(input.replaceAll(path.sep, "/"), { nonegate: true, unescape: true });
  if (!scanned.isGlob) throw notFound(input, search.cwd, "does not exist");
  const base = path.resolve(search.cwd, scanned.base);
  await confine(base, search.confinedTo);
  if (/(?:^|[/{,(|])\.\.(?:$|[/},)|])/.test(scanned.glob)) {
    throw new ExpectedError("UsageError", `${input} has ".." after a wildcard. Move it to the start of the pattern.`);
  }
  const matches = await glob(scanned.glob, {
    cwd: base,
    onlyFiles: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: scanned.glob.includes("node_modules") ? [] : ["**/node_modules/**"],
  });
  if (matches.length === 0) throw notFound(input, search.cwd, "matches nothing");
  search.roots.push(base);
  const realBase = await realpath(base);
  for (const match of matches.sort(compareText)) {
    const [file, real] = [path.resolve(base, match), path.resolve(realBase, match)];
    await confine(file, search.confinedTo);
    if (match.endsWith("/")) await walk(search, file, real);
    else add(search, file, real, false);
  }
}

async function statInput(file: string, input: string): Promise<Stats | null> {
  try {
    return await stat(file);
  } catch (error) {
    if (["EACCES", "EPERM", "ELOOP"].includes(codeOf(error) ?? "")) throw cannotRead(input, error);
    return null;
  }
}

async function expand(search: Search, input: string): Promise<void> {
  if (input === "") throw new ExpectedError("UsageError", "A report's path is empty. Name a file or a folder.");
  const file = input === STANDARD_INPUT ? input : path.resolve(search.cwd, input);
  if (file !== STANDARD_INPUT) {
    await confine(file, search.confinedTo);
    const stats = await statInput(file, input);
    // A name such as `results[1].xml` is a pattern only where no file has it.
    if (!stats) return expandPattern(search, input);
    if (stats.isDirectory()) {
      search.roots.push(file);
      return walk(search, file, await realpath(file));
    }
    if (stats.isFile()) {
      search.roots.push(path.dirname(file));
      return add(search, file, await realpath(file).catch(() => file), true);
    }
  }
  search.found.set(file, { file, named: true, pipe: true });
}

function commonFolder(left: string, right: string): string {
  const parent = path.dirname(left);
  return isInside(left, right) || parent === left ? left : commonFolder(parent, right);
}

/** The files in order of their paths, so that the order of the inputs changes nothing. */
export async function locate(inputs: string[], { cwd, confinedTo, signal }: Place): Promise<Found[]> {
  const search: Search = { cwd, confinedTo, signal, found: new Map(), walked: new Set(), roots: [], candidates: 0 };
  for (const input of inputs) await expand(search, input);
  const root = search.roots.reduce(commonFolder, search.roots[0] ?? cwd);
  const found = [...search.found.values()]
    .map(({ file, named, pipe }) => ({ file, named, relative: pipe ? undefined : relativeTo(root, file) }))
    .sort((left, right) => compareText(left.relative ?? "", right.relative ?? ""));
  const kept = new Set(withoutSuiteArtifacts(found, ({ relative }) => relative ?? ""));
  return found.filter((item) => item.named || kept.has(item));
}
