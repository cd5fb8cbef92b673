// Joins a run, its base and the ledger into one report, and writes it in each form that was asked for.
import path from "node:path";
import process from "node:process";
import { groupFailures } from "../../analysis/groups.ts";
import { redactRun } from "../../analysis/redact.ts";
import { ExpectedError } from "../../model/errors.ts";
import { verdictOf, withExitCode } from "../../model/run.ts";
import { renderAnnotations } from "../../report/annotations.ts";
import { changesSince } from "../../report/changes.ts";
import { appendToSummary, refuseClashes, writeReport } from "../../report/destinations.ts";
import { readExcerpts } from "../../report/excerpts.ts";
import { renderHtml } from "../../report/html.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import type { Report } from "../../report/report.ts";
import { openRepository } from "../../report/repository.ts";
import { safeLine } from "../../report/safe-text.ts";
import { gateLabel, headline, warningsOf } from "../../report/wording.ts";
import { makeStateFolder } from "../../system/state-folder.ts";
import { loadRun } from "../load-run.ts";
import type { Context } from "../operation.ts";
import type { ReportInput, ReportResult } from "./report.ts";

const LEDGER_PREFIX = "ledger:";
const PATHS_NAMED = 3;

/** A report is read on other machines, where the folders of this one mean nothing. */
function sourceName(paths: string[]): string {
  const nameOf = (file: string): string =>
    file === "-" ? "standard input" : path.isAbsolute(file) ? path.basename(file) : file;
  const named = paths.slice(0, PATHS_NAMED).map(nameOf).join(", ");
  return paths.length > PATHS_NAMED ? `${named} and ${paths.length - PATHS_NAMED} more` : named;
}

function checkUsage({ paths, base, html, markdown, baseline_branch }: ReportInput, runId: string | undefined): void {
  const problem = [
    (html === "-" || markdown === "-") && "--html and --markdown take the name of a file, not -.",
    base === "-" && paths.includes("-") && "Standard input can hold the run or its base, not both.",
    baseline_branch !== undefined && runId === undefined &&
    "--baseline-branch needs a stored run, ledger:ID. To compare report files, use --base.",
  ].find(Boolean);
  if (problem) throw new ExpectedError("UsageError", problem);
}

async function gather(input: ReportInput, context: Context): Promise<Report> {
  // Redacted ids are the ones that the ledger has, and causes are cut only after their secrets are gone.
  const run = redactRun(withExitCode(await loadRun(input.paths, context), input.exit_code));
  const base = input.base === undefined
    ? undefined
    : { label: sourceName([input.base]), run: redactRun(await loadRun([input.base], context)) };
  return {
    title: input.title ?? path.basename(context.cwd),
    notes: [sourceName(input.paths)],
    run,
    groups: groupFailures(run),
    changes: base && changesSince(base, run),
  };
}

export async function writeReports(input: ReportInput, context: Context): Promise<ReportResult> {
  const { cwd, signal } = context;
  const [first, ...others] = input.paths;
  const runId = first?.startsWith(LEDGER_PREFIX) && others.length === 0 ? first.slice(LEDGER_PREFIX.length) : undefined;
  checkUsage(input, runId);
  const named = (...files: (string | undefined)[]): string[] => files.filter((file) => file !== undefined);
  const outputs = named(input.html, input.markdown);
  await refuseClashes(outputs, [...input.paths, ...named(input.base, context.settings.db)], cwd);

  context.progress({ message: "Reading the results" });
  const report = await gather(input, context);
  const { run, groups, gate } = report;
  const repository = await openRepository({
    cwd,
    projectRoot: run.root,
    workspace: process.env.GITHUB_WORKSPACE,
    signal,
  });

  context.progress({ message: "Writing the report" });
  const html = outputs.length > 0 || input.github
    ? input.html && path.resolve(cwd, input.html)
    : path.join(await makeStateFolder(cwd), "report.html");
  const markdown = input.markdown && path.resolve(cwd, input.markdown);
  const jobSummary = input.github && process.env.GITHUB_STEP_SUMMARY;
  if (html) await writeReport(html, renderHtml({ ...report, excerpts: await readExcerpts(groups, repository) }));
  if (markdown) await writeReport(markdown, renderMarkdown(report));
  if (jobSummary) await appendToSummary(jobSummary, renderMarkdown(report));

  return {
    verdict: verdictOf(run),
    summary: headline(run, groups.length),
    counts: run.counts,
    warnings: warningsOf(run),
    gate: gate
      ? { exit_code: gate.exit_code, summary: safeLine(`${gateLabel(gate).word}: ${gate.summary}`, 2000) }
      : null,
    html: html || null,
    markdown: markdown || null,
    job_summary: jobSummary || null,
    annotations: input.github ? renderAnnotations(report, repository) : [],
  };
}
