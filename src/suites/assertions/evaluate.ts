import { firstLine } from "../../model/text.ts";
import { kindsOf } from "../load/assertion-shape.ts";
import type { Assertion } from "../load/packs.ts";
import type { Turn, Verdict } from "../results/summary.ts";
import type { Stage } from "../run/stage.ts";
import { own } from "../values.ts";
import { grounded, judge, rubricOf } from "./judged.ts";
import {
  compareMetric,
  type Finding,
  textSearch,
  toolCalled,
  toolMatchOf,
  toolNotCalled,
  toolSequence,
} from "./plain.ts";

const SUBJECT_CHARS = 80;

/** One agent turn with the user's words before it. A number that is too large means the last. */
function narrowed(turns: Turn[], on: Assertion["on_turn"]): Turn[] {
  if (on === undefined) return turns;
  const wanted = turns.findIndex(({ index }) => index === on);
  const end = wanted >= 0 ? wanted : turns.findLastIndex(({ role }) => role === "agent");
  return turns.slice(Math.max(0, end - 1), end + 1);
}

/** What the assertion is about, and how it came out. */
async function examine(assertion: Assertion, stage: Stage): Promise<[subject: string, Finding]> {
  const { journal } = stage;
  const turns = narrowed(journal.turns, assertion.on_turn);
  const { tool_called, tool_not_called, tool_sequence, metric } = assertion;
  if (tool_called) return [toolMatchOf(tool_called).name, toolCalled(journal.toolCalls, toolMatchOf(tool_called))];
  if (tool_not_called) {
    return [toolMatchOf(tool_not_called).name, toolNotCalled(journal.toolCalls, toolMatchOf(tool_not_called))];
  }
  if (tool_sequence) return [tool_sequence.calls.join(", "), toolSequence(journal.toolCalls, tool_sequence)];
  if (assertion.judge) return [rubricOf(assertion.judge).rubric, await judge(assertion.judge, turns, stage)];
  if (assertion.grounded) {
    return [assertion.grounded.context.tool ?? "", await grounded(assertion.grounded, turns, stage)];
  }
  if (assertion.turns) {
    return [
      "",
      compareMetric({ turns: turns.filter(({ role }) => role === "agent").length }, "turns", assertion.turns),
    ];
  }
  if (metric) {
    const { name, ...comparison } = metric;
    const isExcused = assertion.slo && own(journal.metrics(), name) === undefined;
    return [
      name,
      isExcused ? { pass: true, reason: "Not measured." } : compareMetric(journal.metrics(), name, comparison),
    ];
  }
  for (const kind of ["contains", "not_contains", "regex", "not_regex"] as const) {
    const text = assertion[kind];
    if (text) return [text, textSearch(turns, kind, text)];
  }
  // A template may have left the assertion without content.
  return ["", { pass: false, reason: "The assertion is empty, so it checks nothing." }];
}

export async function evaluate(assertion: Assertion, stage: Stage): Promise<Verdict> {
  const [subject, { evidence, ...finding }] = await examine(assertion, stage);
  const { from, slo, on_turn } = assertion;
  const kind = `${from ? `${from}/` : ""}${kindsOf(assertion)[0]}`;
  const parts = [kind, firstLine(stage.redactor.text(subject), SUBJECT_CHARS), on_turn && `(turn ${on_turn})`];
  return {
    name: slo ? `slo/${subject}` : parts.filter(Boolean).join(" "),
    ...finding,
    ...evidence?.length && { evidence },
  };
}
