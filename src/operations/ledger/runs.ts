import { z } from "zod";
import { runPageShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import { defineOperation } from "../operation.ts";
import { ask, paging, scope } from "./shared.ts";
import { countsOf, lines, minuteOf, moreLine, paintVerdict, shortCommit, widest } from "./views.ts";

export const listRuns = defineOperation({
  name: "list_runs",
  title: "List stored runs",
  description: "Lists a branch's runs in the ledger, newest first, with verdicts and counts.",
  input: z.strictObject({ ...scope, ...paging(20, 50) }),
  output: runPageShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/runs.ts");
    return await ask(context, (sql) => queries.listRuns(sql, input, context.cwd));
  },
  command: {
    name: "runs",
    summary: "List a branch's runs, newest first",
    examples: ["testimony ledger runs", "testimony ledger runs --project checkout --branch main --limit 5"],
    view({ runs, nextOffset }, style) {
      const first = runs[0]?.run;
      if (!first) return 'No runs there. "testimony ledger find" lists the projects and branches.';
      const width = widest(runs.map(({ run }) => run.id));
      return lines(
        style.bold(`${plural(runs.length, "run")} of ${first.project} / ${first.branch}, newest first`),
        runs.map((summary) => {
          const { run: { id, at, commit }, verdict } = summary;
          const when = style.dim(`${minuteOf(at)}  ${shortCommit(commit)}`);
          return `${paintVerdict(verdict, style, verdict.padEnd(10))}  ${id.padEnd(width)}  ${when}  ${
            countsOf(summary)
          }`;
        }),
        moreLine(nextOffset, style),
      );
    },
  },
});
