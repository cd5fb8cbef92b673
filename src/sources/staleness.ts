// Why a run may no longer describe its project.
import path from "node:path";
import { plural } from "../model/text.ts";
import type { Origin } from "./evidence.ts";
import { fileState, isCodeOrConfig, type ProjectFiles } from "./project-files.ts";
import { someOf } from "./reports/wording.ts";
import { changesSince } from "./snapshot.ts";
import { isCode } from "./source-lines.ts";

/** Other reporters of the same run write their files just after the one that we read. */
const SAME_RUN_MS = 2000;
const REPORT_LIKE = /\.(?:html|xml|txt|out|jsonl|info|md)$/;
const REPORT_PLACE = /^[^/]*$|report|result|cov/i;

/** Copying a whole project moves the change time of every file in it, that of its report too. */
function liesAsWritten(report: string): boolean {
  const state = fileState(report);
  return state !== undefined && Math.abs(state.changedMs - state.modifiedMs) < SAME_RUN_MS;
}

function newerFiles({ current_ms = Infinity, named, files: reports }: Origin, files: ProjectFiles): string[] {
  const trustsChangeTimes = !named && reports.every(liesAsWritten);
  return [...files].filter(([file, { modifiedMs, changedMs }]) => {
    // A named report may sit among any number of other build products, so only code speaks against it.
    if (named && !isCode(file) && !isCodeOrConfig(file)) return false;
    const grace = REPORT_LIKE.test(file) && REPORT_PLACE.test(file) ? SAME_RUN_MS : 0;
    return Math.max(modifiedMs, trustsChangeTimes ? changedMs : 0) > current_ms + grace;
  }).map(([file]) => file);
}

async function changedFiles(origin: Origin, files: ProjectFiles, reports: string[]): Promise<string[]> {
  const { root, pytest, run_id } = origin;
  if (root === undefined) return [];
  const changed = pytest ? await changesSince(run_id, root, files) : newerFiles(origin, files);
  const own = new Set([...origin.files, ...reports]);
  return changed.filter((file) => !own.has(path.resolve(root, file)));
}

function describeChanges(changed: string[]): string[] {
  if (changed.length === 0) return [];
  const codeFirst = [...changed.filter(isCode), ...changed.filter((file) => !isCode(file))];
  const names = codeFirst.map((file) => /[\\/](?:site|dist)-packages$/.test(file) ? "the installed packages" : file);
  return [`${plural(changed.length, "file")} changed after this run started: ${someOf(names)}.`];
}

function describeRewrites({ files, stamps = [] }: Origin): string[] {
  const rewritten = files.filter((file, index) => (fileState(file)?.stamp ?? stamps[index]) !== stamps[index]);
  return rewritten.length > 0 ? [`Written again since: ${someOf(rewritten.map((file) => path.basename(file)))}.`] : [];
}

/** The project's other `reports` are left out: whether one of them is newer is a question of its own. */
export async function staleReasons(origin: Origin, files: ProjectFiles, reports: string[] = []): Promise<string[]> {
  return [...describeChanges(await changedFiles(origin, files, reports)), ...describeRewrites(origin)];
}
