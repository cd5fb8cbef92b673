// Joins a run, its base and the ledger into one report.
import path from "node:path";
import process from "node:process";
import { groupFailures } from "../../analysis/groups.ts";
import { redactRun } from "../../analysis/redact.ts";
import { ExpectedError } from "../../model/errors.ts";
import { type Run, withExitCode } from "../../model/run.ts";
import { changesSince } from "../../report/changes.ts";
import type { Report } from "../../report/report.ts";
import { whyStale } from "../../sources/named-evidence.ts";
import { readReports } from "../../sources/reports/read.ts";
import type { LedgerReportData } from "../ledger/report-data.ts";
import { loadRun, storedRunOf } from "../load-run.ts";
import type { Context } from "../operation.ts";
import type { ReportInput } from "./report.ts";

const PATHS_NAMED = 3;

/** A report is read on other machines, where the folders of this one mean nothing. */
function sourceName(paths: string[]): string {
  const names = paths.map((file) =>
    file === "-" ? "standard input" : path.isAbsolute(file) ? path.basename(file) : file
  );
  const unnamed = names.splice(PATHS_NAMED).length;
  return names.join(", ") + (unnamed > 0 ? ` and ${unnamed} more` : "");
}

function checkUsage(
  { paths, base, baseline_branch, exit_code, quarantine }: ReportInput,
  stored: boolean,
  { settings }: Context,
): void {
  const problem = [
    base === "-" && paths.includes("-") && "Standard input can hold the run or its base, not both.",
    baseline_branch !== undefined && !stored && settings.db === undefined &&
    "--baseline-branch needs ledger:ID or --db. To compare report files, use --base.",
    quarantine !== undefined && !stored && "--quarantine needs ledger:ID: only a stored run goes through the gate.",
    exit_code !== undefined && stored && "A stored run cannot change. Give --exit-code to ledger import.",
  ].find(Boolean);
  if (problem) throw new ExpectedError("UsageError", problem);
}

async function askLedger(
  run: Run,
  runId: string | undefined,
  input: ReportInput,
  context: Context,
): Promise<LedgerReportData> {
  if (runId === undefined && context.settings.db === undefined) return { notes: [] };
  const { ledgerReportData } = await import("../ledger/report-data.ts");
  return await ledgerReportData(
    { run, runId, baselineBranch: input.baseline_branch, quarantine: input.quarantine },
    context,
  );
}

async function readFiles(paths: string[], context: Context): Promise<{ run: Run; stale: string[] }> {
  const reports = await readReports(paths, context);
  // A pipeline dates each file by its checkout, which in a later job comes after the run.
  return { run: reports.run, stale: process.env.CI ? [] : await whyStale(reports, context) };
}

export async function gatherReport(input: ReportInput, context: Context): Promise<Report> {
  const runId = input.paths[0]?.match(/^ledger:(.*)/s)?.[1];
  checkUsage(input, runId !== undefined, context);
  const stored = await storedRunOf(input.paths, context);
  const read = stored ? { run: stored.run, stale: [] } : await readFiles(input.paths, context);
  // Redacted ids are the ones that the ledger has.
  const run = redactRun(withExitCode(read.run, input.exit_code));
  const ledger = await askLedger(run, runId, input, context);
  const base = input.base === undefined
    ? ledger.base
    : { label: sourceName([input.base]), run: redactRun(await loadRun([input.base], context)) };
  return {
    title: input.title ?? ledger.title ?? path.basename(context.cwd),
    notes: runId === undefined ? [sourceName(input.paths), ...ledger.notes] : ledger.notes,
    run,
    stale: read.stale,
    groups: groupFailures(run),
    changes: base && changesSince(base, run),
    history: ledger.history,
    gate: ledger.gate,
  };
}
