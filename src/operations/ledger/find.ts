import { z } from "zod";
import { type Findings, findingsShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { defineOperation } from "../operation.ts";
import { ask, label, paging, whole } from "./shared.ts";
import { lines, minuteOf, moreLine, oneLine, paintVerdict } from "./views.ts";

function projectsView({ projects }: Findings, style: Style): string {
  if (projects.length === 0) return "No runs there.";
  return lines(projects.flatMap(({ project, branches, total_branches }) => [
    style.bold(project),
    ...branches.map(({ branch, variant, runs, latest_run, latest_at }) =>
      `  ${branch}${variant ? ` / ${variant}` : ""}: ${plural(runs, "run")}, latest ${latest_run} ${
        style.dim(minuteOf(latest_at))
      }`
    ),
    ...(total_branches > branches.length
      ? [style.dim(`  and ${total_branches - branches.length} older branches`)]
      : []),
  ]));
}

function testsView({ tests, total_tests, searched_runs, nextOffset, projects }: Findings, style: Style): string {
  return lines(
    `${plural(total_tests, "test")} found by name, or by the failures of ${plural(searched_runs, "run")}`,
    tests.flatMap(({ test, testId, project, last_seen, excerpt }) => [
      `${style.bold(oneLine(test))}  ${style.dim(projects.length > 1 ? `${testId}, in ${project}` : testId)}`,
      last_seen
        ? `  ${paintVerdict(last_seen.outcome, style)} in ${last_seen.runId}${excerpt ? `: ${excerpt}` : ""}`
        : style.dim("  not in those runs"),
    ]),
    moreLine(nextOffset, style),
  );
}

export const findTests = defineOperation({
  name: "find_tests",
  title: "Search the ledger",
  description:
    "Lists the ledger's projects and branches with their latest runs. With a query, also finds tests by name " +
    "or failure text.",
  input: z.strictObject({
    query: label.optional().describe("Plain text, any case"),
    project: label.optional().describe("Default: all"),
    branch: label.optional().describe("Default: all"),
    window: whole(50, 1, 1000, "Latest runs whose failures are searched"),
    ...paging(20, 200),
  }),
  output: findingsShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/find.ts");
    return await ask(context, (sql) => queries.findTests(sql, input));
  },
  command: {
    name: "find",
    summary: "Search names and failures, or list projects and branches",
    positionals: ["query"],
    flags: { query: "query" },
    examples: ["testimony ledger find", 'testimony ledger find "connection refused" --branch main'],
    view: (findings, style, { query }) => query ? testsView(findings, style) : projectsView(findings, style),
  },
});
