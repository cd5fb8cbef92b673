import { z } from "zod";
import { letterOf } from "../../ledger/citations.ts";
import { type Stability, stabilityShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { defineOperation } from "../operation.ts";
import { ask, paging, runId, snapshot, whole } from "./shared.ts";
import { lines, moreLine, oneLine, strip, STRIP_LEGEND } from "./views.ts";

function rowOf(entry: Stability["flaky"][number], style: Style): string[] {
  const { failure_rate, failure_rate_interval: { low, high }, assessment, strong_signs } = entry;
  const [rate, from, to] = [failure_rate, low, high].map((share) => Math.round(share * 100));
  const judgement = [assessment, strong_signs.join(", ")].filter(Boolean).join(": ").replaceAll("_", " ");
  return [
    `${strip(entry.outcomes, style)}  ${style.bold(oneLine(entry.test))}`,
    `${" ".repeat(entry.outcomes.length)}  fails in ${rate}% of runs ${style.dim(`(${from}-${to}%)`)}; ${judgement}`,
  ];
}

function view(result: Stability, style: Style): string {
  const { flaky, total_flaky, totalTests, runs, head, shortHistoryTests } = result;
  const others = result.candidates.filter(({ assessment }) => assessment !== "flaky" && assessment !== "intermittent")
    .map((candidate) => ({ ...candidate, outcomes: candidate.history.map(letterOf).join("") }));
  const found = `${total_flaky} of ${plural(totalTests, "test")} flaky or intermittent`;
  const headline = `${total_flaky > 0 ? style.yellow(found) : found} in ${plural(runs.length, "run")} up to ${head.id}`;
  const rows = [...flaky, ...others].flatMap((entry) => rowOf(entry, style));
  return lines(
    headline,
    rows,
    rows.length > 0 && style.dim(`${STRIP_LEGEND}; in brackets, the 95% interval`),
    shortHistoryTests > 0 && style.dim(`${plural(shortHistoryTests, "test")} ran too seldom to tell.`),
    moreLine(result.nextOffset ?? result.flaky_next_offset, style, result.snapshot),
    rows.length > 0 && headline,
  );
}

export const testStability = defineOperation({
  name: "test_stability",
  title: "Rank flaky tests",
  description:
    "Ranks flaky tests over a ledger run and those before it, with failure rates and intervals. Tells strong " +
    "signs (pass and fail on one commit, pass on retry) from a test that broke and was fixed.",
  input: z.strictObject({
    runId,
    window: whole(20, 3, 50, "Runs to cover"),
    minTransitions: whole(2, 2, 49, "Flips that make a candidate"),
    ...paging(20, 20),
    snapshot,
  }),
  output: stabilityShape,
  effect: "reads",
  async run(input, context) {
    const queries = await import("../../ledger/queries/stability.ts");
    return await ask(context, (sql) => queries.testStability(sql, input));
  },
  command: {
    name: "stability",
    summary: "Rank the flaky tests",
    flags: { runId: "run" },
    examples: ["testimony ledger stability --run build-142 --window 50"],
    view,
  },
});
