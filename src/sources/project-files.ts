// The files of a project that can change what its tests do, each with a stamp that changes when the file does.
import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { askGit } from "../system/git.ts";

export interface FileState {
  stamp: string;
  modifiedMs: number;
  /** Also moves when the file is replaced by one with an older date. */
  changedMs: number;
}

/** By root-relative path, with forward slashes. */
export type ProjectFiles = Map<string, FileState>;

/** Past this many files it pays to ask git which folders are ignored: they hold data sets and build products. */
const QUICK_WALK_FILES = 5000;
const MAX_FILES = 200_000;

const TOOL_FOLDER = /^\.|^(?:node_modules|__pycache__|site-packages|htmlcov|allure-results)$|\.egg-info$/;
const BUILD_FOLDER = /^(?:build|dist|target)$/;
const BY_PRODUCT = /\.(?:pyc|tmp|sw[a-p]|pid|prof)$|~$|^\.coverage(?:\.|$)|^coverage\.(?:xml|json|lcov)$|^\.DS_Store$/;
const CODE_OR_CONFIG = /\.(?:pyi?|pyx|toml|ini|cfg)$|(?:^|\/)(?:testimony\.yaml|\.env)$/;

export function isCodeOrConfig(file: string): boolean {
  return CODE_OR_CONFIG.test(file);
}

function stateOf(stats: Stats): FileState {
  const { size, mtimeMs, ctimeMs } = stats;
  // Deno gives the change time in whole seconds. After a plain write, the modification time has the rest.
  const changedMs = mtimeMs > ctimeMs && mtimeMs < ctimeMs + 1000 ? mtimeMs : ctimeMs;
  return { stamp: `${size}:${mtimeMs}:${ctimeMs}`, modifiedMs: mtimeMs, changedMs };
}

function quietly<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    // What cannot be read, or has just gone, is not among the files.
  }
}

export function fileState(file: string): FileState | undefined {
  return quietly(() => stateOf(statSync(file)));
}

function isForeign(name: string, entries: string[]): boolean {
  if (entries.includes("pyvenv.cfg") || entries.includes("conda-meta")) return true;
  return BUILD_FOLDER.test(name) && !entries.some((entry) => entry.endsWith(".py"));
}

/** Breadth first, and synchronous because that is several times faster for many small calls. */
function walk(root: string, limit: number, skipped: ReadonlySet<string>): ProjectFiles {
  const files: ProjectFiles = new Map();
  const seen = new Set<string>();
  const folders = [""];
  for (const folder of folders) {
    const entries = quietly(() => readdirSync(path.join(root, folder)).sort()) ?? [];
    if (folder && isForeign(path.basename(folder), entries)) continue;
    for (const name of entries) {
      const stats = quietly(() => statSync(path.join(root, folder, name)));
      if (stats?.isFile() && !BY_PRODUCT.test(name)) files.set(folder + name, stateOf(stats));
      if (files.size >= limit) return files;
      if (!stats?.isDirectory() || TOOL_FOLDER.test(name) || skipped.has(`${folder}${name}/`)) continue;
      // Links are followed, so a folder can be reached twice.
      const identity = `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
      if (!seen.has(identity)) folders.push(`${folder}${name}/`);
      seen.add(identity);
    }
  }
  return files;
}

async function gitPaths(root: string, args: string[]): Promise<string[]> {
  return (await askGit(["ls-files", "-z", ...args], { cwd: root }))?.split("\0").filter(Boolean) ?? [];
}

async function walkProject(root: string): Promise<ProjectFiles> {
  const quick = walk(root, QUICK_WALK_FILES, new Set());
  if (quick.size < QUICK_WALK_FILES) return quick;
  const ignored = await gitPaths(root, ["--others", "--ignored", "--exclude-standard", "--directory"]);
  return walk(root, MAX_FILES, new Set(ignored.filter((entry) => !existsSync(path.join(root, entry, "__init__.py")))));
}

/** A log is a by-product, unless git tracks it: then it is some test's input. */
export async function listProjectFiles(root: string): Promise<ProjectFiles> {
  const files = await walkProject(root);
  const logs = [...files.keys()].filter((file) => file.endsWith(".log"));
  const tracked = new Set(logs.length > 0 ? await gitPaths(root, ["--cached", "--", "*.log"]) : []);
  for (const log of logs) if (!tracked.has(log)) files.delete(log);
  return files;
}

export async function trackedFiles(root: string): Promise<Set<string>> {
  return new Set(await gitPaths(root, ["--cached"]));
}
