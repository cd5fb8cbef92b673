import { z } from "zod";
import type { Comparison, Summary } from "../../ledger/results.ts";
import { defineOperation } from "../operation.ts";
import { runPair } from "./compare.ts";
import { ask } from "./shared.ts";

async function markdownOf(summary: Summary, comparison: Comparison): Promise<string> {
  const { code, prose } = await import("../../report/markdown-text.ts");
  const { run, tests, passed, failed, skipped, retryHints } = summary;
  const labels = { Project: run.project, Branch: run.branch, Variant: run.variant, Commit: run.commit };
  // Inside a table, a bare pipe ends the cell even in a code span.
  const row = (kind: string, { test, evidence }: Comparison["vanished"][number]): string =>
    `| ${kind} | ${code(test).replaceAll("|", "\\|")} | ${evidence.map((id) => `\`${id}\``).join(" ")} |`;
  const table = (rows: string[]): string => ["| Change | Test | Evidence |", "| --- | --- | --- |", ...rows].join("\n");
  const others = (["cause_changed", "newly_skipped", "vanished"] as const)
    .flatMap((kind) => comparison[kind].map((change) => row(kind, change)));
  return [
    `# Test run ${/^[A-Za-z0-9./+-]+$/.test(run.id) ? run.id : code(run.id)}`,
    Object.entries(labels).flatMap(([name, value]) => value ? `${name}: ${code(value)}` : []).join(" · "),
    `**${summary.verdict}**: ${tests} tests, ${passed} passed, ${failed} failed, ${skipped} skipped, ${retryHints} with retry hints.`,
    ...comparison.warnings.map((warning) => `> ${prose(warning)}`),
    `Compared with ${code(comparison.base)}. A failing test that is now absent or skipped has not recovered.`,
    table(comparison.changes.map((change) => row(change.kind, change))),
    ...(others.length > 0 ? ["## Other changes", table(others)] : []),
    "To resolve an evidence id, read it as an MCP resource, or give its run and test to `test_evidence` or " +
    "`testimony ledger test`.",
  ].join("\n\n");
}

export const comparisonReport = defineOperation({
  name: "ledger_report",
  title: "Write a comparison as Markdown",
  description:
    "Prints every change between two runs as Markdown with its evidence ids, for a pull request or an incident.",
  input: z.strictObject(runPair),
  output: z.object({ markdown: z.string() }),
  effect: "reads",
  tool: false,
  async run(input, context) {
    const [{ compareRuns }, { EVERYTHING }, { summaryOf }, { findRun }] = await Promise.all([
      import("../../ledger/queries/compare.ts"),
      import("../../ledger/queries/paging.ts"),
      import("../../ledger/queries/runs.ts"),
      import("../../ledger/runs.ts"),
    ]);
    return await ask(context, async (sql) => {
      const comparison = await compareRuns(sql, { ...input, ...EVERYTHING });
      return { markdown: await markdownOf(summaryOf(await findRun(sql, input.headId)), comparison) };
    });
  },
  command: {
    name: "report",
    summary: "Print a comparison as Markdown",
    flags: { baseId: "base", headId: "head" },
    examples: ["testimony ledger report --base build-141 --head build-142 > triage.md"],
    view: ({ markdown }) => markdown,
    document: ({ markdown }) => markdown,
  },
});
