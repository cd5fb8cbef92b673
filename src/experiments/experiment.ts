// One pytest run of chosen tests in a chosen order. It is not kept, and leaves the project's reports and cache alone.
import path from "node:path";
import { parseNodeId } from "../model/node-id.ts";
import type { Work } from "../model/progress.ts";
import type { Project } from "../pytest/project.ts";
import { runPytest } from "../pytest/runner.ts";
import {
  type ObservedOutcome,
  type ObservedRequest,
  readNotes,
  runObserved,
  withPlan,
} from "../sources/failures/circumstances.ts";
import { withoutSelection } from "../sources/failures/selection.ts";
import { withTemporaryFolder } from "../system/files.ts";
import PLUGIN from "./python/testimony_experiment.py" with { type: "text" };

export interface ExperimentRequest extends ObservedRequest {
  /** Node ids, in order. One may come more than once, and the id of a file stands for its tests. */
  tests: string[];
  /** The files to collect. */
  files: string[];
  /** Tests that the project's configuration ignores or deselects are left out, as they would be in a plain run. */
  asConfigured: boolean;
  /** The run ends as soon as this test fails. */
  stopAt?: string;
}

export interface ExperimentOutcome extends ObservedOutcome {
  /** What a command needs for this project's pytest to keep the order of its arguments. */
  flagsForOrder: string[];
}

export function filesOf(tests: string[]): string[] {
  return [...new Set(tests.map((test) => parseNodeId(test).file))];
}

/** Of `args`, only the options that do not choose tests have an effect. */
export function runExperiment(project: Project, request: ExperimentRequest, work: Work): Promise<ExperimentOutcome> {
  const { tests, files, asConfigured, stopAt, launcher } = request;
  return withTemporaryFolder(async (folder) => {
    const notes = path.join(folder, "notes.jsonl");
    const plan = { tests, files, as_configured: asConfigured, stop_at: stopAt, arguments: request.args, notes };
    const given = [...project.config?.addopts ?? [], ...launcher.args, ...request.args, launcher.env.PYTEST_ADDOPTS];
    const hasCache = !given.some((arg) => arg?.includes("no:cacheprovider"));
    const args = [...withoutSelection(request.args), ...hasCache ? ["-o", `cache_dir=${folder}/cache`] : []];
    const plugins = { testimony_experiment: withPlan(PLUGIN, plan), ...request.plugins };
    const outcome = request.watched ? await runObserved(project, { ...request, args, plugins }, work) : {
      ...await runPytest(project, { ...request, args, plugins }, work),
      circumstances: new Map(),
      found: new Set<string>(),
    };
    const [note] = await readNotes<{ flags_for_order: string[] }>(notes);
    return { ...outcome, flagsForOrder: note?.flags_for_order ?? [] };
  });
}

/** Passes on a run's cancellation and log, but shows the larger work's progress in place of the run's own. */
export function during(work: Work, message: string, count?: { done: number; total: number }): Work {
  work.progress({ message, ...count });
  return { signal: work.signal, log: work.log, progress: () => {} };
}
