// Joins a finished suite run to the report pages.
import { groupFailures } from "../../analysis/groups.ts";
import { keepEnds } from "../../model/text.ts";
import { renderHtml } from "../../report/html.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import type { Conversation, Report } from "../../report/report.ts";
import { evidenceOf, idOf } from "../../suites/results/as-run.ts";
import { usageLines } from "../../suites/results/console.ts";
import type { RunRecord } from "../../suites/results/run-record.ts";
import type { FinishedSuites } from "../../suites/run/run-suites.ts";

const VALUE_CHARS = 10_000;

function asJson(value: unknown): string | undefined {
  return value === undefined ? undefined : keepEnds(JSON.stringify(value), VALUE_CHARS);
}

function conversationOf({ result, steps }: RunRecord): Conversation {
  const { index, passed, error, stop_reason, metrics } = result;
  return {
    label: `run ${index}`,
    passed,
    error,
    stop_reason,
    metrics,
    assertions: result.assertions.map((verdict) => ({ ...verdict, evidence: evidenceOf(verdict) })),
    steps: steps.map((step) => ({
      kind: step.kind,
      text: step.text,
      args: asJson(step.args),
      result: asJson(step.result),
      failed: !step.success,
      duration_ms: step.kind === "user" ? undefined : Date.parse(step.ended_at) - Date.parse(step.started_at),
    })),
  };
}

export async function writeReports(
  { summary, tests, run, folder }: FinishedSuites,
  reporters: string[],
): Promise<void> {
  const report: Report = {
    title: [...new Set(summary.tests.map(({ suite }) => suite))].join(", "),
    notes: usageLines(summary),
    // The conversations take the place of the plain transcripts.
    run: {
      ...run,
      warnings: [...run.warnings, ...summary.warnings ?? []],
      tests: run.tests.map((test) => ({ ...test, stdout: null })),
    },
    groups: groupFailures(run),
    conversations: new Map(tests.map(({ summary, records }) => [idOf(summary), records.map(conversationOf)])),
  };
  if (reporters.includes("html")) await folder.write("report.html", renderHtml(report));
  if (reporters.includes("markdown")) await folder.write("report.md", renderMarkdown(report));
}
