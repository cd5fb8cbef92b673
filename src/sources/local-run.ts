// Runs a project's pytest and keeps the run, with what the project looked like at the time, and its failures for `verify`.
import { randomUUID } from "node:crypto";
import path from "node:path";
import type { Work } from "../model/progress.ts";
import { verdictOf } from "../model/run.ts";
import { withCopyChecked } from "../pytest/installed-copy.ts";
import { launcherFor } from "../pytest/launcher.ts";
import type { Project } from "../pytest/project.ts";
import { reportPaths } from "../pytest/report-paths.ts";
import { CONFIG_FILE } from "../system/config-file.ts";
import type { Environment } from "../system/process.ts";
import { type Evidence, inheritedOptions, type Origin, PYTEST_RUN, withWarnings } from "./evidence.ts";
import { type ObservedOutcome, type ObservedRequest, runObserved } from "./failures/circumstances.ts";
import { rememberRun, treeSince, treeStamp } from "./failures/remember.ts";
import { keepRun } from "./kept-runs.ts";
import { listProjectFiles, type ProjectFiles } from "./project-files.ts";
import { someOf } from "./reports/wording.ts";
import { makeRunId } from "./saved-runs.ts";
import { rememberSnapshot, SNAPSHOT_FILE, snapshotAfterRun } from "./snapshot.ts";
import { staleReasons } from "./staleness.ts";

const OUTPUT_FILE = "output.log";
const JUST_EDITED_MS = 2000;

export interface LocalRequest extends Omit<ObservedRequest, "launcher"> {
  /** An absolute path, or a name on PATH. */
  interpreter?: string;
}

export interface LocalRun {
  evidence: Evidence;
  outcome: ObservedOutcome;
  /** Equal for two runs between which nothing was edited or installed. */
  stamp: string;
}

/** Python trusts bytecode whose source has the same size and second, so none is written just after an edit. */
export function bytecodeGuard(files: ProjectFiles): Environment {
  const isRecent = (ms: number): boolean => Math.abs(Date.now() - ms) < JUST_EDITED_MS;
  const justEdited = [...files].some(([file, { modifiedMs }]) => file.endsWith(".py") && isRecent(modifiedMs));
  return justEdited ? { PYTHONDONTWRITEBYTECODE: "1" } : {};
}

/** Files that are not the project's own, and that would change how pytest is started if they came to exist. */
function decidingFiles({ root, workspace }: Project): string[] {
  return workspace.flatMap((folder) => [
    ...folder === root ? [] : [path.join(folder, CONFIG_FILE)],
    ...[".venv", "venv"].map((name) => path.join(folder, name, "pyvenv.cfg")),
  ]);
}

export async function runAndKeep(project: Project, request: LocalRequest, work: Work): Promise<LocalRun> {
  const { root } = project;
  const { args, interpreter } = request;
  const launcher = await launcherFor(project, interpreter);
  const [before, reports] = await Promise.all([listProjectFiles(root), reportPaths(project)]);
  const started_ms = Date.now();
  const env = { ...bytecodeGuard(before), ...request.env };
  const observed = await runObserved(project, { ...request, launcher, env }, work);
  const outcome = { ...observed, run: await withCopyChecked(observed.run, root, observed.imported) };

  const { run, exit_code, timed_out, died_in } = outcome;
  const facts = { args, interpreter, started_ms, ended_ms: Date.now(), exit_code, timed_out, died_in };
  const pytest = { ...facts, addopts: inheritedOptions(), not_run: outcome.not_run.length };
  const origin: Origin = { run_id: makeRunId(randomUUID()), source: PYTEST_RUN, files: [], root, pytest };
  // Installing a package changes its folder, and is as much a change to the project as an edit.
  const outside = [...project.settings.files, ...outcome.packages ? [outcome.packages] : []];
  const watched = [...outside, ...decidingFiles(project)];
  const around = { outside: watched, reports, imported: outcome.imported, startedMs: started_ms };
  const { snapshot, files, rewritten } = await snapshotAfterRun(root, before, around);
  if (rewritten.length > 0 && verdictOf(run) === "PASSED") {
    run.warnings.push(`Changed during the run, and taken for its output: ${someOf(rewritten)}.`);
  }
  const attachments = { [SNAPSHOT_FILE]: rememberSnapshot(origin.run_id, snapshot), [OUTPUT_FILE]: outcome.output };
  const warnings = await keepRun(root, { origin, run }, attachments);
  const stamp = treeStamp(before, files, outside);
  const local = { args, stamp, circumstances: outcome.circumstances };
  const unrecorded = await rememberRun(root, { run, atMs: facts.ended_ms, tree: treeSince(root, before), local });
  const stale_reasons = await staleReasons(origin, files, reports);
  return { evidence: withWarnings({ ...origin, run, stale_reasons }, [...warnings, ...unrecorded]), outcome, stamp };
}
