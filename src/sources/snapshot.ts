// What a project looked like to one of our pytest runs, and what has changed since.
import path from "node:path";
import { asObject } from "../model/json.ts";
import { readTextOrNull } from "../system/files.ts";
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

/**
 * A file that changed during the run is taken for the run's own output, unless it is code, configuration or tracked
 * by git. Those keep their earlier stamp, which leaves the run stale from the start.
 */
export async function snapshotAfterRun(
  root: string,
  before: ProjectFiles,
  { outside, reports }: { outside: string[]; reports: string[] },
): Promise<{ snapshot: Snapshot; files: ProjectFiles }> {
  const files = await listProjectFiles(root);
  const [earlier, snapshot] = [stampsOf(before, outside), stampsOf(files, outside)];
  const changed = differences(earlier, snapshot).filter((file) => !reports.includes(path.resolve(root, file)));
  const tracked = changed.some((file) => before.has(file)) ? await trackedFiles(root) : new Set();
  for (const file of changed.filter((file) => isCodeOrConfig(file) || tracked.has(file))) {
    snapshot.set(file, earlier.get(file) ?? "");
  }
  return { snapshot, files };
}

/** Returns the text to keep beside the run. */
export function rememberSnapshot(id: string, snapshot: Snapshot): string {
  remembered.set(id, snapshot);
  for (const old of [...remembered.keys()].slice(0, -REMEMBERED_SNAPSHOTS)) remembered.delete(old);
  return JSON.stringify(Object.fromEntries(snapshot));
}

async function readSnapshot(root: string, id: string): Promise<Snapshot> {
  try {
    const stamps = asObject(JSON.parse(await readTextOrNull(keptPath(root, id, SNAPSHOT_FILE)) ?? "{}"));
    return new Map(Object.entries(stamps).map(([file, stamp]) => [file, String(stamp)]));
  } catch {
    // With no record, every file counts as changed.
    return new Map();
  }
}

/** The files that were added, changed or removed since a run. */
export async function changesSince(id: string, root: string, files: ProjectFiles): Promise<string[]> {
  const snapshot = remembered.get(id) ?? await readSnapshot(root, id);
  return differences(snapshot, stampsOf(files, [...snapshot.keys()].filter((file) => path.isAbsolute(file))));
}
