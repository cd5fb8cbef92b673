// The run that another is judged against.
import { testedCommit } from "../../analysis/history.ts";
import { askGit } from "../../system/git.ts";
import { newestRuns, type StoredRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";

export interface Baseline {
  run: StoredRun;
  chosen_by: "nearest_ancestor" | "newest_earlier";
}

/** How far back to look, in commits and in the branch's runs. */
const REACH = 2000;
const SHORTEST_HASH = 7;

function isHash(commit: string | null): boolean {
  return /^[0-9a-f]{7,64}$/i.test(commit ?? "");
}

/** Nearest first, starting with the commit itself. Empty where this folder's git does not have it. */
async function ancestryOf(commit: string | null, cwd: string): Promise<string[]> {
  if (!isHash(commit)) return [];
  const listed = await askGit(["rev-list", "--date-order", `--max-count=${REACH}`, `${commit}^{commit}`, "--"], {
    cwd,
  });
  return listed?.split(/\r?\n/) ?? [];
}

export async function baselineOf(sql: Sql, head: StoredRun, branch: string, cwd: string): Promise<Baseline | null> {
  const scope = { ...head, branch };
  // On the baseline branch itself, a failure must not become known just by running the job again.
  const isRerun = (run: StoredRun): boolean =>
    run.key === head.key || (branch === head.branch && isHash(testedCommit(head)) && testedCommit(run) === head.commit);
  const canServe = (run: StoredRun): boolean => run.counts.passed + run.counts.failed > 0 && !isRerun(run);
  const ancestors = await ancestryOf(head.commit, cwd);
  if (ancestors.length > 0) {
    const runs = (await newestRuns(sql, scope, { limit: REACH, completeOnly: true })).filter((run) =>
      canServe(run) && !run.dirty
    );
    const byPrefix = Map.groupBy(runs, ({ commit }) => commit?.slice(0, SHORTEST_HASH).toLowerCase());
    for (const ancestor of ancestors) {
      const run = byPrefix.get(ancestor.slice(0, SHORTEST_HASH))?.find(({ commit }) =>
        ancestor.startsWith(`${commit}`.toLowerCase())
      );
      if (run) return { run, chosen_by: "nearest_ancestor" };
    }
  }
  const earlier = await newestRuns(sql, scope, { limit: REACH, completeOnly: true, before: head.at });
  const run = earlier.find(canServe);
  return run ? { run, chosen_by: "newest_earlier" } : null;
}
