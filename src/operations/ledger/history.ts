import { z } from "zod";
import { letterOf } from "../../ledger/citations.ts";
import { historyShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import { defineOperation } from "../operation.ts";
import { ask, scope, testId, whole } from "./shared.ts";
import { lines, minuteOf, oneLine, paintVerdict, shortCommit, strip, STRIP_LEGEND } from "./views.ts";

export const testHistory = defineOperation({
  name: "test_history",
  title: "Show a test's history",
  description: "One test's outcome in each of a branch's latest ledger runs, and whether it is intermittent.",
  input: z.strictObject({ ...scope, testId, window: whole(20, 2, 50, "Runs to cover") }),
  output: historyShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/history.ts");
    return await ask(context, (sql) => queries.testHistory(sql, input, context.cwd));
  },
  command: {
    name: "history",
    summary: "Show one test over a branch's latest runs",
    flags: { testId: "test" },
    examples: [
      "testimony ledger history --test test_total",
      "testimony ledger history --branch main --test test_total --window 50",
    ],
    view({ test, scope, history, transitions, observed, assessment }, style) {
      const letters = history.map(letterOf);
      const verdict = `${style.bold(assessment.replaceAll("_", " "))}: ${oneLine(test)}`;
      const turns = history.filter((_, index) => letters[index] !== letters[index - 1]);
      return lines(
        verdict,
        `${strip(letters.join(""), style)}  in ${observed} of ${plural(history.length, "run")} of ${scope}, ${
          plural(transitions, "transition")
        }`,
        style.dim(STRIP_LEGEND),
        turns.map(({ run, outcome, retryFailures, run_complete }) => {
          const state = paintVerdict(outcome ?? "", style, (outcome ?? "absent").padEnd(7));
          const notes = `${retryFailures > 0 ? " (retried)" : ""}${run_complete === false ? " (incomplete run)" : ""}`;
          return `  ${state} from ${run.id}${notes}  ${style.dim(`${minuteOf(run.at)}  ${shortCommit(run.commit)}`)}`;
        }),
        verdict,
      );
    },
  },
});
