// Which runs were last asked about from a folder, and in which project each is kept.
import { asArray, asObject } from "../model/json.ts";
import { readTextOrNull, writeAtomically } from "../system/files.ts";
import { makeStateFolder, statePath } from "../system/state-folder.ts";
import { KEPT_RUNS } from "./kept-runs.ts";

const FORMAT_VERSION = 1;

export interface RecentRun {
  run_id: string;
  kept_in: string;
}

function listPath(root: string): string {
  return statePath(root, "local", "recent.json");
}

/** Newest first. The list is only a convenience, so one that is damaged or of another version counts as empty. */
export async function recentRuns(root: string): Promise<RecentRun[]> {
  try {
    const { version, runs } = asObject(JSON.parse(await readTextOrNull(listPath(root)) ?? "{}"));
    if (version !== FORMAT_VERSION) return [];
    return asArray(runs).map(asObject).map((run) => ({ run_id: String(run.run_id), kept_in: String(run.kept_in) }));
  } catch {
    return [];
  }
}

export async function noteRecent(root: string, latest: RecentRun): Promise<void> {
  const earlier = await recentRuns(root);
  if (earlier[0]?.run_id === latest.run_id) return;
  const runs = [latest, ...earlier.filter(({ run_id }) => run_id !== latest.run_id)].slice(0, KEPT_RUNS);
  await makeStateFolder(root, "local")
    .then(() => writeAtomically(listPath(root), JSON.stringify({ version: FORMAT_VERSION, runs })))
    // Keeping the run has already warned of a folder that cannot be written.
    .catch(() => {});
}
