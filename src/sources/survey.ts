// All the evidence that a pytest project holds at one moment, and how far each piece can be trusted.
import path from "node:path";
import { parseNodeId } from "../model/node-id.ts";
import { isFailing, type Run } from "../model/run.ts";
import type { Project } from "../pytest/project.ts";
import { reportPaths } from "../pytest/report-paths.ts";
import { isConfined } from "../system/confinement.ts";
import { isFile, relativeTo } from "../system/files.ts";
import { type Caller, type Evidence, isWholeSuite, type Origin } from "./evidence.ts";
import { pytestRunsOf, readKeptRun } from "./kept-runs.ts";
import { fileState, listProjectFiles, type ProjectFiles } from "./project-files.ts";
import { someOf } from "./reports/wording.ts";
import type { HeldRun } from "./run-cache.ts";
import { readProjectReport } from "./saved-runs.ts";
import { changesSince } from "./snapshot.ts";
import { staleReasons } from "./staleness.ts";

/** Reports written this close together may be one run in two formats. */
const SAME_RUN_MS = 5000;
/** File dates come from a coarser clock than ours, which can lag by a tick. */
const CLOCK_TICK_MS = 20;

export interface SavedReport {
  file: string;
  writtenMs: number;
  /** Our own run during which the project's reporter wrote this file. */
  writtenBy?: Origin;
}

export interface Survey {
  project: Project;
  root: string;
  files: ProjectFiles;
  /** In the order of the source chain. */
  reports: SavedReport[];
  /** Newest first. */
  runs: Origin[];
}

export async function surveyProject(project: Project, caller: Caller): Promise<Survey> {
  const { root } = project;
  const [files, runs] = await Promise.all([listProjectFiles(root), pytestRunsOf(root)]);
  const reports: SavedReport[] = [];
  for (const file of await reportPaths(project)) {
    const writtenMs = fileState(file)?.modifiedMs;
    if (writtenMs === undefined || !await isFile(file) || !await isConfined(file, caller.confinedTo)) continue;
    const writtenBy = runs.find(({ pytest }) =>
      pytest && writtenMs > pytest.started_ms + CLOCK_TICK_MS && writtenMs <= pytest.ended_ms
    );
    reports.push({ file, writtenMs, writtenBy });
  }
  return { project, root, files, reports, runs };
}

function failingNames({ tests }: Run): string {
  return tests.filter(isFailing).map(({ name }) => name).sort().join("\n");
}

async function isSameRun(run: Run, other: SavedReport, survey: Survey, caller: Caller): Promise<boolean> {
  const twin = await readProjectReport(other.file, survey, caller).catch(() => null);
  return twin !== null && twin.run.complete === run.complete && failingNames(twin.run) === failingNames(run);
}

/** Whether a later run of some tests came out differently, as it can with no edit at all. */
async function isContradicted(run: Run, later: Origin, root: string): Promise<boolean> {
  const failing = new Set(run.tests.filter(isFailing).map(({ id }) => id));
  const kept = await readKeptRun(root, later.run_id).catch(() => null);
  return kept?.run.tests.some((test) => test.status !== "skipped" && isFailing(test) !== failing.has(test.id)) ?? false;
}

async function newerEvidence({ origin, run }: HeldRun, survey: Survey, caller: Caller): Promise<string[]> {
  const own = survey.reports.find(({ file }) => origin.files.includes(file));
  const endedMs = origin.pytest?.ended_ms ?? own?.writtenMs ?? origin.current_ms ?? Infinity;
  const reasons: string[] = [];
  if (own?.writtenBy && !isWholeSuite(own.writtenBy)) {
    reasons.push(`${path.basename(own.file)} is from a run of selected tests only (run ${own.writtenBy.run_id}).`);
  }
  for (const other of survey.reports.filter(({ writtenMs, writtenBy }) => writtenMs > endedMs && !writtenBy)) {
    if (own && other.writtenMs - endedMs < SAME_RUN_MS && await isSameRun(run, other, survey, caller)) continue;
    reasons.push(`The report ${relativeTo(survey.root, other.file)} is newer.`);
  }
  for (const later of survey.runs.filter((kept) => kept !== own?.writtenBy && (kept.pytest?.ended_ms ?? 0) > endedMs)) {
    if (!isWholeSuite(later) && !await isContradicted(run, later, survey.root)) continue;
    return [...reasons, `The pytest run ${later.run_id} is newer.`];
  }
  return reasons;
}

/** A report does not say that it is from `pytest -k`. It shows when a test that failed for us is simply not in it. */
async function failuresLeftOut({ origin, run }: HeldRun, { runs, root, files }: Survey): Promise<string[]> {
  const whole = runs.find(isWholeSuite);
  if (origin.pytest || !whole || !run.complete || run.stopped_early || run.tests.length < run.counts.total) return [];
  const failing = (await readKeptRun(root, whole.run_id).catch(() => null))?.run.tests.filter(isFailing) ?? [];
  if (failing.length === 0) return [];
  const reported = new Set(run.tests.map(({ id }) => id));
  const edited = new Set(await changesSince(whole.run_id, root, files));
  const absent = failing.map(({ id }) => id)
    .filter((id) => id.includes("::") && !reported.has(id) && !edited.has(parseNodeId(id).file));
  return absent.length > 0 ? [`The report lacks tests that failed in run ${whole.run_id}: ${someOf(absent)}.`] : [];
}

/** A run with every reason why it may be out of date. */
export async function assess(held: HeldRun, survey: Survey, caller: Caller): Promise<Evidence> {
  const changes = await staleReasons(held.origin, survey.files, survey.reports.map(({ file }) => file));
  const newer = await newerEvidence(held, survey, caller);
  const stale_reasons = [...changes, ...newer.length > 0 ? newer : await failuresLeftOut(held, survey)];
  return { ...held.origin, run: held.run, stale_reasons };
}
