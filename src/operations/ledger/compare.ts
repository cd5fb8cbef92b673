import { z } from "zod";
import { type Comparison, comparisonShape } from "../../ledger/results.ts";
import type { Style } from "../../system/terminal.ts";
import { defineOperation } from "../operation.ts";
import { warningLines } from "../text.ts";
import { ask, label, paging } from "./shared.ts";
import { lines, moreLine, oneLine, widest } from "./views.ts";

export const runPair = {
  baseId: label.describe("The earlier run, or main's"),
  headId: label.describe("The run to judge"),
};

const FAILING_NOW = ["regression", "new_failure", "failed_after_skip"];

function view(comparison: Comparison, style: Style): string {
  const { base, head, counts, other_counts, vanished, newly_skipped, cause_changed } = comparison;
  const paint = (kind: string, text: string): string =>
    FAILING_NOW.includes(kind) ? style.red(text) : kind === "recovered" ? style.green(text) : style.yellow(text);
  const totals = Object.entries({ ...counts, ...other_counts }).filter(([, count]) => count > 0)
    .map(([kind, count]) => paint(kind, `${count} ${kind}`));
  const headline = `${style.bold(`${base} → ${head}`)}${comparison.head_complete ? "" : " (incomplete)"}: ${
    totals.join(", ") || "no changes"
  }`;
  const rows = [
    ...comparison.changes,
    ...cause_changed.map(({ test, ...cause }) => ({
      kind: "cause_changed",
      test: `${test}: ${cause.before_cause} → ${cause.after_cause}`,
    })),
    ...newly_skipped.map(({ test }) => ({ kind: "newly_skipped", test })),
    ...vanished.map(({ test }) => ({ kind: "vanished", test })),
  ].sort((left, right) => Number(FAILING_NOW.includes(right.kind)) - Number(FAILING_NOW.includes(left.kind)));
  const width = widest(rows.map(({ kind }) => kind));
  return lines(
    headline,
    warningLines(comparison.warnings, style),
    rows.map(({ kind, test }) => `  ${paint(kind, kind.padEnd(width))}  ${oneLine(test)}`),
    moreLine(comparison.nextOffset ?? comparison.other_next_offset, style),
    rows.length > 0 && headline,
  );
}

export const compareRuns = defineOperation({
  name: "compare_runs",
  title: "Compare two stored runs",
  description: "Compares two ledger runs: regressions, new and persistent failures, recoveries, changed causes, and " +
    "tests that vanished or were skipped, which never count as recovered.",
  input: z.strictObject({ ...runPair, ...paging(50, 100) }),
  output: comparisonShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/compare.ts");
    return await ask(context, (sql) => queries.compareRuns(sql, input));
  },
  command: {
    name: "compare",
    summary: "Show what changed between two runs",
    flags: { baseId: "base", headId: "head" },
    examples: ["testimony ledger compare --base build-141 --head build-142"],
    view,
  },
});
