import { isExpected } from "../../model/errors.ts";
import { verdictOf } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import type { Caller } from "../../sources/evidence.ts";
import { readProjectReport } from "../../sources/saved-runs.ts";
import { assess, type Survey } from "../../sources/survey.ts";
import { relativeTo } from "../../system/files.ts";
import { type Check, flaw, ok } from "./check.ts";

const RENEW = "Run the tests again, or delete the report; `testimony triage --refresh` ignores it.";

async function checkReport(file: string, survey: Survey, caller: Caller): Promise<Check> {
  const name = relativeTo(survey.root, file);
  try {
    const { run, stale_reasons } = await assess(await readProjectReport(file, survey, caller), survey, caller);
    if (!run.complete) return flaw("reports", "warning", `${name} is from a run that did not finish.`, RENEW);
    if (stale_reasons[0]) return flaw("reports", "warning", `${name} is out of date. ${stale_reasons[0]}`, RENEW);
    return ok("reports", `${name} is current: ${plural(run.counts.total, "test")}, ${verdictOf(run)}`);
  } catch (error) {
    if (!isExpected(error) || error.name === "CancelledError") throw error;
    return flaw("reports", "warning", error.message, RENEW);
  }
}

export async function checkReports(survey: Survey, isPython: boolean, caller: Caller): Promise<Check[]> {
  if (survey.reports.length > 0) {
    return await Promise.all(survey.reports.map(({ file }) => checkReport(file, survey, caller)));
  }
  const fix = isPython
    ? "`testimony triage` runs pytest itself. To have it read your own runs, add --junitxml=junit.xml to addopts."
    : "Have your runner write a report, and name it: `testimony triage PATH`.";
  return [flaw("reports", "note", "There is no saved report in the usual places.", fix)];
}
