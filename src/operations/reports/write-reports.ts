// Writes a report in each form that was asked for.
import path from "node:path";
import process from "node:process";
import { verdictOf } from "../../model/run.ts";
import { renderAnnotations } from "../../report/annotations.ts";
import { appendToSummary, checkDestinations, writeReport } from "../../report/destinations.ts";
import { readExcerpts } from "../../report/excerpts.ts";
import { renderHtml } from "../../report/html.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { openRepository } from "../../report/repository.ts";
import { safeLine, safeText } from "../../report/safe-text.ts";
import { gateLabel, headline, leadLabel, warningsOf } from "../../report/wording.ts";
import { makeStateFolder } from "../../system/state-folder.ts";
import type { Context } from "../operation.ts";
import { gatherReport } from "./gather-report.ts";
import type { ReportInput, ReportResult } from "./report.ts";

const SENTENCE_CHARS = 2000;

export async function writeReports(input: ReportInput, context: Context): Promise<ReportResult> {
  const { cwd, signal } = context;
  const named = (...files: (string | undefined)[]): string[] => files.filter((file) => file !== undefined);
  const outputs = named(input.html, input.markdown);
  await checkDestinations(outputs, [...input.paths, ...named(input.base, context.settings.db)], cwd);

  context.progress({ message: "Reading the results" });
  const report = await gatherReport(input, context);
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
    clean: leadLabel(report).tone === "good",
    warnings: warningsOf(report).map((warning) => safeText(warning, SENTENCE_CHARS)),
    gate: gate
      ? { exit_code: gate.exit_code, summary: safeLine(`${gateLabel(gate).word}: ${gate.summary}`, SENTENCE_CHARS) }
      : null,
    html: html || null,
    markdown: markdown || null,
    job_summary: jobSummary || null,
    annotations: input.github ? renderAnnotations(report, repository) : [],
  };
}
