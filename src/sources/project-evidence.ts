// Which of a pytest project's runs answers a question: a saved report, a kept run, or a new one.
import { ExpectedError, isExpected } from "../model/errors.ts";
import type { Project } from "../pytest/project.ts";
import { type Caller, type Evidence, isWholeSuite, withWarnings } from "./evidence.ts";
import { readKeptRun } from "./kept-runs.ts";
import { runAndKeep } from "./local-run.ts";
import { readProjectReport } from "./saved-runs.ts";
import { assess, type SavedReport, type Survey, surveyProject } from "./survey.ts";

export interface Choice {
  /** `chain` tries the reports in their fixed order, whatever their age. `newest` takes whichever run came last. */
  order: "chain" | "newest";
  refresh?: boolean;
  interpreter?: string;
  timeoutSeconds?: number;
}

const turns = new Map<string, Promise<unknown>>();

/** Calls that arrive together take turns, so that the first runs pytest and the others reuse its run. */
async function inTurn<T>(root: string, act: () => Promise<T>): Promise<T> {
  const turn = (turns.get(root) ?? Promise.resolve()).then(act, act);
  turns.set(root, turn);
  try {
    return await turn;
  } finally {
    if (turns.get(root) === turn) turns.delete(root);
  }
}

function reportsToTry({ reports, runs }: Survey, order: Choice["order"]): SavedReport[] {
  if (order === "chain") return reports;
  const lastRunMs = runs.find(isWholeSuite)?.pytest?.ended_ms ?? -Infinity;
  const candidates = reports.filter(({ writtenBy, writtenMs }) => !writtenBy && writtenMs > lastRunMs);
  return candidates.sort((a, b) => b.writtenMs - a.writtenMs);
}

async function firstReadable(
  survey: Survey,
  order: Choice["order"],
  caller: Caller,
  faults: ExpectedError[],
): Promise<Evidence | null> {
  let newest: Evidence | null = null;
  for (const { file } of reportsToTry(survey, order)) {
    try {
      const evidence = await assess(await readProjectReport(file, survey, caller), survey, caller);
      // Of one run in two formats, JUnit says less: it has no captured output unless the project asks for it.
      if (newest) return evidence.stale_reasons.length > newest.stale_reasons.length ? newest : evidence;
      if (order === "chain" || evidence.run.format !== "junit") return evidence;
      newest = evidence;
    } catch (error) {
      if (!isExpected(error, "UnreadableReportError", "UnrecognizedOutputFormatError")) throw error;
      if (!newest) faults.push(error);
    }
  }
  return newest;
}

async function lastWholeRun(survey: Survey, { interpreter }: Choice, caller: Caller): Promise<Evidence | null> {
  const origin = survey.runs.find(isWholeSuite);
  if (!origin || (interpreter && origin.pytest?.interpreter !== interpreter)) return null;
  const kept = await readKeptRun(survey.root, origin.run_id).catch(() => null);
  if (!kept) return null;
  const evidence = await assess(kept, survey, caller);
  const other = interpreter ? undefined : origin.pytest?.interpreter;
  if (!other) return evidence;
  // Its failures are worth reading on, but a pass under another Python says nothing of the project's own.
  return kept.run.counts.failed > 0 ? withWarnings(evidence, [`This run used the interpreter ${other}.`]) : null;
}

async function runNow(project: Project, { interpreter, timeoutSeconds }: Choice, caller: Caller): Promise<Evidence> {
  if (!caller.readOnly) return (await runAndKeep(project, { args: [], interpreter, timeoutSeconds }, caller)).evidence;
  throw new ExpectedError(
    "NoEvidenceError",
    `This server is read-only and does not start pytest. Run \`pytest --junitxml=junit.xml\` in ${project.root} first.`,
  );
}

function keptOrNewRun(project: Project, choice: Choice, caller: Caller, surveyed: Survey): Promise<Evidence> {
  const hasToWait = turns.has(project.root);
  return inTurn(project.root, async () => {
    const kept = await lastWholeRun(hasToWait ? await surveyProject(project, caller) : surveyed, choice, caller);
    const timedOutSooner = kept?.pytest?.timed_out && choice.timeoutSeconds !== undefined;
    const isReusable = kept && ((kept.stale_reasons.length === 0 && !timedOutSooner) || caller.readOnly);
    return isReusable ? kept : await runNow(project, choice, caller);
  });
}

export async function projectEvidence(project: Project, choice: Choice, caller: Caller): Promise<Evidence> {
  if (choice.refresh) return await inTurn(project.root, () => runNow(project, choice, caller));
  const survey = await surveyProject(project, caller);
  const faults: ExpectedError[] = [];
  try {
    const evidence = await firstReadable(survey, choice.order, caller, faults) ??
      await keptOrNewRun(project, choice, caller, survey);
    const passedOver = faults.map(({ name, message }) => `Passed over a report. ${name}: ${message}`);
    return withWarnings(evidence, [...project.config?.problem ? [project.config.problem] : [], ...passedOver]);
  } catch (error) {
    if (!faults[0] || !isExpected(error) || error.name === "CancelledError") throw error;
    const message = `${faults[0].message} pytest could not be run in its place: ${error.name}: ${error.message}`;
    throw new ExpectedError("UnreadableReportError", message, { cause: error });
  }
}
