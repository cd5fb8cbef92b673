import { z } from "zod";
import { oneLineCause } from "../../analysis/cause.ts";
import { failurePageShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import { defineOperation } from "../operation.ts";
import { warningLines } from "../text.ts";
import { ask, paging, runId } from "./shared.ts";
import { lines, linked, moreLine, oneLine, paintVerdict } from "./views.ts";

export const failureGroups = defineOperation({
  name: "failure_groups",
  title: "Group a stored run's failures",
  description: "Groups a ledger run's failures by cause, largest first, each with up to 3 citable examples.",
  input: z.strictObject({ runId, ...paging(10, 20) }),
  output: failurePageShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/failures.ts");
    return await ask(context, (sql) => queries.failureGroups(sql, input));
  },
  command: {
    name: "failures",
    summary: "Group one run's failures by cause",
    flags: { runId: "run" },
    examples: ["testimony ledger failures --run build-142"],
    view({ runId, groups, totalGroups, nextOffset, verdict, warnings }, style) {
      const headline = `${paintVerdict(verdict, style)} ${runId}: ${plural(totalGroups, "failure group")}`;
      return lines(
        headline,
        warningLines(warnings, style),
        groups.flatMap(({ count, failureType, message, location, fingerprint, examples }) => [
          "",
          `${style.red(`${count} ×`)} ${
            style.bold(oneLineCause({ error_type: failureType, message }) ?? "no cause given")
          }`,
          `  ${location ? `at ${linked(location, style)}  ` : ""}${style.dim(fingerprint)}`,
          ...examples.map(({ test }) => `  ${oneLine(test)}`),
          ...(count > examples.length ? [style.dim(`  and ${count - examples.length} more`)] : []),
        ]),
        moreLine(nextOffset, style),
        groups.length > 0 && ["", headline],
      );
    },
  },
});
