// A run's result as text: the verdict first and last, and between them what did not pass and why.
import { keepEnds, plural } from "../../model/text.ts";
import { formatDuration } from "../../model/time.ts";
import { formatCost } from "../models/budget.ts";
import { SUITE_EXIT } from "../outcome.ts";
import { shortened } from "../values.ts";
import { faultLines, idOf, passRateLine, worstRun } from "./as-run.ts";
import { type RunResult, statusOf, type Summary, tally, type TestSummary } from "./summary.ts";

const DETAILED_TESTS = 10;
const LISTED_PASSES = 50;
const LINE_CHARS = 400;
const RESULT_CHARS = 2000;
const FAULT_LINES = 25;
const LABELS = { passed: "PASS ", failed: "FAIL ", error: "ERROR" };
const VERDICTS: Record<number, string> = { 0: "PASSED", 1: "FAILED", 3: "ERROR", 4: "OVER BUDGET" };

export function exitCodeOf({ tests, budget_exceeded }: Summary): number {
  const { failed, errors } = tally(tests);
  if (budget_exceeded) return SUITE_EXIT.budget;
  if (errors > 0) return SUITE_EXIT.infrastructure;
  return failed > 0 ? SUITE_EXIT.failed : SUITE_EXIT.passed;
}

function verdictLine(summary: Summary): string {
  const { passed, failed, errors } = tally(summary.tests);
  const took = formatDuration(Date.parse(summary.finished_at) - Date.parse(summary.started_at));
  return `${VERDICTS[exitCodeOf(summary)]}: ${passed} passed, ${failed} failed, ${plural(errors, "error")} in ${took}`;
}

export function usageLines({ usage, replay, llm_cache }: Summary): string[] {
  const { calls, input_tokens, output_tokens, cost_usd, unpriced_models } = usage;
  if (replay) return ["Replay: every model's answer came from a recording, at no cost."];
  if (calls === 0) return [];
  const known = formatCost(cost_usd);
  const cost = unpriced_models ? (cost_usd > 0 ? `at least ${known}` : "cost unknown") : known;
  const cached = llm_cache?.hits ? `, ${plural(llm_cache.hits, "answer")} from the cache` : "";
  return [
    `Models: ${plural(calls, "call")}, ${input_tokens + output_tokens} tokens, ${cost}${cached}.`,
    ...unpriced_models?.map((model) => `${model} has no known price, so only max_tokens limits what it may spend.`) ??
      [],
  ];
}

/** For an answer, whose reader can fetch a whole tool result from the run's own files. */
export function briefSummary(summary: Summary): Summary {
  const brief = (run: RunResult): RunResult => ({
    ...run,
    tool_calls: run.tool_calls?.map((call) => ({
      ...call,
      result: call.result && shortened(call.result, RESULT_CHARS),
    })),
  });
  return { ...summary, tests: summary.tests.map((test) => ({ ...test, runs: test.runs.map(brief) })) };
}

function testLines(test: TestSummary, detailed: boolean): string[] {
  const worst = worstRun(test);
  const rate = test.repeat > 1 ? `  (${passRateLine(test)})` : "";
  const heading = `${LABELS[statusOf(test)]} ${idOf(test)}${rate}`;
  if (test.passed || !worst) return [heading];
  const faults = faultLines(worst).flatMap((line) => line.split("\n")).map((line) => keepEnds(line, LINE_CHARS));
  const more = faults.length > FAULT_LINES ? [`... ${faults.length - FAULT_LINES} more lines`] : [];
  const details = [...faults.slice(0, FAULT_LINES), ...more, `See ${worst.dir}/result.json`];
  return [`${heading}  ${test.file}:${test.line}`, ...detailed ? details.map((line) => `      ${line}`) : []];
}

export function consoleText(summary: Summary, withTests: boolean): string {
  const passed = summary.tests.filter((test) => test.passed);
  const others = summary.tests.filter((test) => !test.passed);
  const tests = [
    ...passed.slice(0, LISTED_PASSES).flatMap((test) => testLines(test, false)),
    ...passed.length > LISTED_PASSES ? [`... and ${passed.length - LISTED_PASSES} more that passed`] : [],
    ...others.flatMap((test, index) => testLines(test, index < DETAILED_TESTS)),
    ...others.length > DETAILED_TESTS
      ? [`The reasons of ${others.length - DETAILED_TESTS} are in summary.json only.`]
      : [],
  ];
  const notes = [
    ...summary.warnings?.map((warning) => `warning: ${keepEnds(warning, LINE_CHARS)}`) ?? [],
    ...usageLines(summary),
    `Results: ${summary.out_dir}`,
  ];
  const verdict = verdictLine(summary);
  return `${[verdict, "", ...withTests ? [...tests, ""] : [], ...notes, verdict].join("\n")}\n`;
}
