// From what the user gave (paths, a run id, or nothing) to evidence that can be asked for again by its id.
import path from "node:path";
import { ExpectedError, isExpected } from "../model/errors.ts";
import { isTestModule } from "../model/node-id.ts";
import { CONFIG_FILE_NAMES } from "../pytest/config.ts";
import { locateProject, openProject } from "../pytest/project.ts";
import { reportPaths } from "../pytest/report-paths.ts";
import { CONFIG_FILE } from "../system/config-file.ts";
import { isConfined } from "../system/confinement.ts";
import { firstHolding, isFile, isFolder } from "../system/files.ts";
import { type Caller, type Evidence, withWarnings } from "./evidence.ts";
import { rememberSavedReport } from "./failures/remember.ts";
import { keepRun, KEPT_RUNS, readKeptRun } from "./kept-runs.ts";
import { assessNamed, namedEvidence, OTHER_MANIFESTS } from "./named-evidence.ts";
import { type Choice, projectEvidence } from "./project-evidence.ts";
import { listProjectFiles } from "./project-files.ts";
import { noteRecent, recentRuns } from "./recent-runs.ts";
import { heldRun } from "./run-cache.ts";
import { assess, surveyProject } from "./survey.ts";

const PYTHON_MARKS = [...CONFIG_FILE_NAMES, "setup.py", "conftest.py", ".venv", "venv", CONFIG_FILE];

function isPython(file: string): boolean {
  return file.endsWith(".py");
}

/** A folder is a pytest project or a folder of reports. Reports in a project may well be its tests' data. */
export async function isPytestProject(
  folder: string,
  isTelling: (file: string) => boolean = isTestModule,
): Promise<boolean> {
  if (await firstHolding([folder], PYTHON_MARKS)) return true;
  if (await firstHolding([folder], OTHER_MANIFESTS)) return false;
  return [...(await listProjectFiles(folder)).keys()].some(isTelling);
}

async function folderEvidence(folder: string, choice: Choice, caller: Caller): Promise<Evidence> {
  const project = await openProject(folder, caller);
  const asProject = (): Promise<Evidence> => projectEvidence(project, choice, caller);
  const isTelling = choice.order === "chain" ? isPython : isTestModule;
  if (choice.refresh || await isPytestProject(project.folder, isTelling)) return await asProject();
  const hasOwnReport = (await Promise.all((await reportPaths(project)).map(isFile))).includes(true);
  if (hasOwnReport && choice.order === "chain" && project.folder === project.root) return await asProject();
  try {
    return await namedEvidence([folder], caller);
  } catch (error) {
    const mayBeProject = hasOwnReport || project.config !== null || choice.order === "chain";
    if (mayBeProject && isExpected(error, "UnrecognizedOutputFormatError")) return await asProject();
    throw error;
  }
}

export async function evidenceAt(inputs: string[], choice: Choice, caller: Caller): Promise<Evidence> {
  const [first = ".", ...others] = inputs;
  const only = others.length === 0 && first !== "-" ? path.resolve(caller.cwd, first) : undefined;
  if (only && (await isFolder(only) || only.endsWith(".py"))) {
    return await folderEvidence((await locateProject(only, caller)).folder, choice, caller);
  }
  const evidence = await namedEvidence(inputs, caller);
  if (!choice.refresh) return evidence;
  throw new ExpectedError("UsageError", "refresh runs pytest, so it takes a project's folder, not a report.");
}

async function rootOf(given: string | undefined, caller: Caller): Promise<string> {
  return (await locateProject(given, caller)).root;
}

/** Keeps the run, so that its id can be given back. With `asLatest`, it is also where `show` looks first. */
export async function keepEvidence(evidence: Evidence, caller: Caller, { asLatest = true } = {}): Promise<Evidence> {
  if (caller.readOnly) return evidence;
  const { run, stale_reasons: _, ...origin } = evidence;
  const here = await rootOf(undefined, caller);
  const kept_in = origin.named ? here : origin.root ?? here;
  // The run as it was read lacks this answer's own warnings, which would otherwise outlive their cause.
  const warnings = origin.pytest ? [] : await keepRun(kept_in, heldRun(origin.run_id) ?? { origin, run });
  warnings.push(...await rememberSavedReport(evidence));
  // A server remembers its runs, but the next command knows only the folder in which it is started.
  const askedFrom = caller.door === "cli" ? [kept_in, here] : [kept_in];
  for (const root of asLatest ? new Set(askedFrom) : []) await noteRecent(root, { run_id: origin.run_id, kept_in });
  return withWarnings(evidence, warnings);
}

async function keptEvidence(id: string, root: string, caller: Caller): Promise<Evidence | null> {
  const kept = await isConfined(root, caller.confinedTo) ? await readKeptRun(root, id) : null;
  if (!kept) return null;
  if (kept.origin.named) return await assessNamed(kept);
  // The project may have been moved or copied since, with its kept runs.
  const project = await openProject(await isFolder(kept.origin.root ?? "") ? kept.origin.root : root, caller);
  const origin = { ...kept.origin, root: project.root };
  return await assess({ origin, run: kept.run }, await surveyProject(project, caller), caller);
}

export async function evidenceById(id: string, given: string | undefined, caller: Caller): Promise<Evidence> {
  const roots = new Set([await rootOf(given, caller), await rootOf(undefined, caller)]);
  for (const root of roots) {
    const listed = (await recentRuns(root)).find(({ run_id }) => run_id === id);
    const evidence = await keptEvidence(id, root, caller) ?? (listed && await keptEvidence(id, listed.kept_in, caller));
    if (evidence) return evidence;
  }
  throw new ExpectedError(
    "RunNotFoundError",
    `There is no run ${id} in ${[...roots].join(" or ")}. Only the last ${KEPT_RUNS} are kept: ` +
      "triage again, or give the path of the project that it belongs to.",
  );
}

/** The run that was last triaged or run from a project. */
export async function latestEvidence(given: string | undefined, caller: Caller): Promise<Evidence | null> {
  const root = await rootOf(given, caller);
  const latest = (await recentRuns(root)).find(({ kept_in }) => given === undefined || kept_in === root);
  return latest ? await keptEvidence(latest.run_id, latest.kept_in, caller) : null;
}
