import { z } from "zod";
import { DEFAULT_POLICY, type TimingStatus } from "../../analysis/timings.ts";
import { type Timings, timingsShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { type Context, defineOperation } from "../operation.ts";
import { ask, label, paging, runId, snapshot, whole } from "./shared.ts";
import { lines, moreLine, oneLine, paintVerdict } from "./views.ts";

const LARGEST_THRESHOLD = 2 ** 31 - 1;
const CHECK_EXIT_CODES: Record<TimingStatus, number> = { CLEAR: 0, REGRESSIONS: 2, INSUFFICIENT_DATA: 3 };
const BARS = "▁▂▃▄▅▆▇█";

const input = z.strictObject({
  runId,
  window: whole(DEFAULT_POLICY.window, 3, 50, "Baseline runs"),
  minSamples: whole(DEFAULT_POLICY.minSamples, 3, 50, "Readings needed"),
  minIncreaseMs: whole(DEFAULT_POLICY.minIncreaseMs, 0, LARGEST_THRESHOLD, "Least increase"),
  minIncreasePercent: whole(DEFAULT_POLICY.minIncreasePercent, 0, LARGEST_THRESHOLD, "Least share of the median"),
  baseline_branch: label.optional().describe("Default: the run's own"),
  ...paging(20, 20),
  snapshot,
});

async function run(question: z.output<typeof input>, context: Context): Promise<Timings> {
  const queries = await import("../../ledger/queries/timings.ts");
  return await ask(context, (sql) => queries.testTimings(sql, question));
}

function rowOf({ test, headSeconds, medianSeconds, samples }: Timings["regressions"][number], style: Style): string {
  const earlier = samples.map(({ seconds }) => seconds).reverse();
  const top = Math.max(headSeconds, ...earlier);
  const bar = (seconds: number): string => BARS.charAt(Math.round(seconds / top * (BARS.length - 1)));
  const growth = `+${Math.round((headSeconds / medianSeconds - 1) * 100)}%`;
  return `  ${earlier.map(bar).join("")}${
    style.red(bar(headSeconds))
  }  ${medianSeconds} s → ${headSeconds} s (${growth})  ${oneLine(test)}`;
}

function view(result: Timings, style: Style): string {
  const { status, head, totalRegressions, evaluatedTests, insufficientSamples, ignoredTests, baselineRuns, policy } =
    result;
  const headline = `${paintVerdict(status, style)} ${head.id}: ${totalRegressions} of ${
    plural(evaluatedTests, "evaluated test")
  } slower`;
  return lines(
    headline,
    result.regressions.map((regression) => rowOf(regression, style)),
    style.dim(
      `Against the median of ${
        plural(baselineRuns.length, "earlier run")
      }, by at least ${policy.minIncreaseMs} ms and ` +
        `${policy.minIncreasePercent}%. Too few readings: ${insufficientSamples}. No reading: ${ignoredTests}.`,
    ),
    baselineRuns.length < policy.minSamples && style.dim("--baseline-branch borrows another branch's runs."),
    !result.head_complete && style.yellow("The run is incomplete."),
    moreLine(result.nextOffset, style, result.snapshot),
    headline,
  );
}

export const performanceRegressions = defineOperation({
  name: "performance_regressions",
  title: "Find slower tests",
  description:
    "Finds a ledger run's tests that are slower than their median in earlier runs, citing each reading, and " +
    "counts those with too little history.",
  input,
  output: timingsShape,
  effect: "reads",
  run,
  command: {
    name: "timings",
    summary: "List the tests that became slower",
    flags: { runId: "run" },
    examples: [
      "testimony ledger timings --run build-142",
      "testimony ledger timings --run pr-17 --baseline-branch main",
    ],
    view,
  },
});

export const timingCheck = defineOperation({
  name: "timing_check",
  title: "Check for slower tests",
  description:
    "Gives the answer of `timings`, and exits 2 if a test became slower, 3 if the history is too short to tell.",
  input,
  output: timingsShape,
  effect: "reads",
  tool: false,
  run,
  command: {
    name: "timing-check",
    summary: "Fail if a test became slower",
    flags: { runId: "run" },
    examples: ["testimony ledger timing-check --run build-142 --min-increase-ms 200 --min-increase-percent 50"],
    view,
    exitCode: ({ status }) => CHECK_EXIT_CODES[status],
  },
});
