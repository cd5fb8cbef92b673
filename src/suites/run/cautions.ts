// Ways in which a test checks less than it seems to, without being wrong. Each becomes a warning of the run.
import { toolMatchOf, toolsExpectedBy } from "../assertions/plain.ts";
import { LIVE_METRICS } from "../metrics.ts";
import { suggest } from "../suggest.ts";
import { doneToolOf } from "../targets/toolbox.ts";
import type { Stage } from "./stage.ts";

export function noteUnknownTools({ plan, journal }: Stage, known: string[]): void {
  const { target, assertions } = plan;
  const named = {
    allow_tools: target.type === "mcp" ? target.allow_tools ?? [] : [],
    done_tool: target.type === "mcp" && target.done_tool ? [target.done_tool] : [],
    fuzz_tools: Object.keys(plan.fuzz_tools ?? {}),
    calls: plan.calls?.map(({ tool }) => tool) ?? [],
    "An assertion": toolsExpectedBy(assertions).filter((name) => name !== doneToolOf(target)),
    tool_not_called: assertions.flatMap(({ tool_not_called: spec }) => spec ? toolMatchOf(spec).name : []),
    grounded: assertions.flatMap(({ grounded }) => grounded?.context.tool ?? []),
  };
  for (const [key, names] of Object.entries(named)) {
    for (const name of new Set(names).difference(new Set(known))) {
      journal.event("unknown_tool", `${key} names ${name}, which the target does not list.${suggest(name, known)}`);
    }
  }
}

export function noteUnchecked({ plan, journal }: Pick<Stage, "plan" | "journal">, replay: boolean): void {
  if (!plan.scenario) return;
  const note = (detail: string): void => journal.event("unchecked", detail);
  for (const tool of Object.keys(plan.fuzz_tools ?? {})) {
    if (!journal.toolCalls.some(({ Name }) => Name === tool)) note(`${tool} was never called, so it was not fuzzed.`);
  }
  if (!journal.turns.some(({ role, text }) => role === "agent" && text !== "")) {
    note("The agent said nothing, which passes any check of what it must not say.");
  }
  for (const { metric } of replay ? plan.assertions : []) {
    if (metric && LIVE_METRICS.includes(metric.name)) note(`In a replay, ${metric.name} says nothing of the model.`);
  }
}
