import { z } from "zod";
import { summaryShape } from "../../ledger/results.ts";
import { defineOperation } from "../operation.ts";
import { warningLines } from "../text.ts";
import { ask, runId } from "./shared.ts";
import { countsOf, lines, paintVerdict, whereAndWhen } from "./views.ts";

export const runSummary = defineOperation({
  name: "run_summary",
  title: "Summarise a stored run",
  description: "One ledger run's verdict, counts, commit and warnings.",
  input: z.strictObject({ runId }),
  output: summaryShape,
  effect: "reads",
  async run(input, context) {
    const [{ summaryOf }, { findRun }] = await Promise.all([
      import("../../ledger/queries/runs.ts"),
      import("../../ledger/runs.ts"),
    ]);
    return summaryOf(await ask(context, (sql) => findRun(sql, input.runId)));
  },
  command: {
    name: "summary",
    summary: "Show one run's counts",
    flags: { runId: "run" },
    examples: ["testimony ledger summary --run build-142"],
    view: (summary, style) =>
      lines(
        `${paintVerdict(summary.verdict, style)} ${style.bold(summary.run.id)}: ${countsOf(summary)}`,
        style.dim(whereAndWhen(summary.run)),
        warningLines(summary.warnings, style),
      ),
  },
});
