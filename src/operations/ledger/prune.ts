import { z } from "zod";
import { prunedShape } from "../../ledger/results.ts";
import { ExpectedError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { defineOperation } from "../operation.ts";
import { label, ledgerPlaceOf } from "./shared.ts";
import { lines } from "./views.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const IDS_SHOWN = 20;

export const prune = defineOperation({
  name: "ledger_prune",
  title: "Remove old runs",
  description:
    "Removes runs for good, with their evidence. With both --keep and --older-than, a run goes only if both let it.",
  input: z.strictObject({
    keep: z.int().min(0).optional().describe("Keep this many of the newest runs of each branch and variant"),
    older_than: z.string().regex(/^\d{1,5}d?$/, "Write a number of days, as in 90d").optional()
      .describe("Remove only runs older than this many days, as in 90d"),
    project: label.optional().describe("Only this project (default: all)"),
    branch: label.optional().describe("Only this branch (default: all)"),
    dry_run: z.boolean().default(false).describe("List what would go, and remove nothing"),
  }),
  output: prunedShape,
  effect: "writes",
  tool: false,
  async run({ older_than, dry_run, ...rule }, context) {
    if (rule.keep === undefined && older_than === undefined) {
      throw new ExpectedError("UsageError", "Give a retention rule: --keep N, --older-than DAYS, or both.");
    }
    const [{ pruneLedger }, { instantOf }] = await Promise.all([
      import("../../ledger/prune.ts"),
      import("../../ledger/import/labels.ts"),
    ]);
    const before = older_than &&
      instantOf(new Date(Date.now() - parseInt(older_than) * DAY_MS).toISOString(), "--older-than");
    return await pruneLedger(ledgerPlaceOf(context), { ...rule, before }, dry_run);
  },
  command: {
    name: "prune",
    summary: "Remove old runs",
    examples: [
      "testimony ledger prune --keep 50 --older-than 90d",
      "testimony ledger prune --branch fix-cart --keep 0 --dry-run",
    ],
    view: ({ dry_run, removed, kept, removed_runs }, style) =>
      lines(
        `${dry_run ? "Would remove" : "Removed"} ${plural(removed, "run")}, leaving ${kept}.`,
        removed_runs.slice(0, IDS_SHOWN).map((id) => `  ${id}`),
        removed > IDS_SHOWN && style.dim(`  and ${removed - IDS_SHOWN} more; --json lists all`),
      ),
  },
});
