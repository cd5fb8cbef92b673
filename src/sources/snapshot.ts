// What a project looked like to one of our pytest runs, and what has changed since.
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { asObject } from "../model/json.ts";
import { isInside, readTextOrNull, relativeTo } from "../system/files.ts";
import { keptPath } from "./kept-runs.ts";
import { fileState, isCodeOrConfig, listProjectFiles, type ProjectFiles, trackedFiles } from "./project-files.ts";

export const SNAPSHOT_FILE = "files.json";
const REMEMBERED_SNAPSHOTS = 4;

/** Stamps by root-relative path, and by absolute path for what lies outside the project's own files. */
export type Snapshot = Map<string, string>;

/** For projects in which nothing can be written. */
const remembered = new Map<string, Snapshot>();

function stampsOf(files: ProjectFiles, outside: string[]): Snapshot {
  const stamps = new Map([...files].map(([file, { stamp }]) => [file, stamp]));
  for (const file of outside) stamps.set(file, fileState(file)?.stamp ?? "");
  return stamps;
}

function differences(before: Snapshot, after: Snapshot): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}

interface Surroundings {
  /** Settings and the folder of installed packages. */
  outside: string[];
  /** Modules that the run imported, wherever they lie. */
  imported?: string[];
  startedMs?: number;
  reports: string[];
}

interface AfterRun {
  snapshot: Snapshot;
  files: ProjectFiles;
  /** Files that were there before the run and are taken for its output. */
  rewritten: string[];
}

/** Leaves out the modules that tests write to a temporary folder and import from there. */
function lastingModules(root: string, files: ProjectFiles, { imported = [], startedMs = 0 }: Surroundings): string[] {
  return imported.filter((file) => {
    const state = files.has(relativeTo(root, file)) ? undefined : fileState(file);
    return state && (state.changedMs <= startedMs || !isInside(realpathSync(tmpdir()), file));
  });
}

/**
 * A file that changed during the run is taken for the run's own output, unless it is code, configuration or tracked
 * by git. Those keep their earlier stamp, which leaves the run stale from the start.
 */
export async function snapshotAfterRun(root: string, before: ProjectFiles, around: Surroundings): Promise<AfterRun> {
  const { outside, reports, startedMs = Infinity } = around;
  const files = await listProjectFiles(root);
  const modules = lastingModules(root, files, around);
  const untouched = modules.filter((file) => (fileState(file)?.changedMs ?? Infinity) <= startedMs);
  const earlier = stampsOf(before, [...outside, ...untouched]);
  const snapshot = stampsOf(files, [...outside, ...modules]);
  const changed = differences(earlier, snapshot).filter((file) => !reports.includes(path.resolve(root, file)));
  const tracked = changed.some((file) => before.has(file)) ? await trackedFiles(root) : new Set();
  const isEdit = (file: string): boolean => isCodeOrConfig(file) || tracked.has(file);
  for (const file of changed.filter(isEdit)) snapshot.set(file, earlier.get(file) ?? "");
  return { snapshot, files, rewritten: changed.filter((file) => before.has(file) && !isEdit(file)) };
}

/** Returns the text to keep beside the run. */
export function rememberSnapshot(id: string, snapshot: Snapshot): string {
  remembered.set(id, snapshot);
  for (const old of [...remembered.keys()].slice(0, -REMEMBERED_SNAPSHOTS)) remembered.delete(old);
  return JSON.stringify(Object.fromEntries(snapshot));
}

async function readSnapshot(root: string, id: string): Promise<Snapshot> {
  const known = remembered.get(id);
  if (known) return known;
  try {
    const stamps = asObject(JSON.parse(await readTextOrNull(keptPath(root, id, SNAPSHOT_FILE)) ?? "{}"));
    return new Map(Object.entries(stamps).map(([file, stamp]) => [file, String(stamp)]));
  } catch {
    // With no record, every file counts as changed.
    return new Map();
  }
}

function outsideIn(snapshot: Snapshot): string[] {
  return [...snapshot.keys()].filter((file) => path.isAbsolute(file));
}

/** What a run depended on beyond the project's own files. */
export async function outsideFilesOf(id: string, root: string): Promise<string[]> {
  return outsideIn(await readSnapshot(root, id));
}

/** The files that were added, changed or removed since a run. */
export async function changesSince(id: string, root: string, files: ProjectFiles): Promise<string[]> {
  const snapshot = await readSnapshot(root, id);
  return differences(snapshot, stampsOf(files, outsideIn(snapshot)));
}
