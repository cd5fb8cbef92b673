// The assertions that need no model.
import { asObject, type JsonObject } from "../../model/json.ts";
import { plural } from "../../model/text.ts";
import type { AssertionSpec, Comparison } from "../load/assertion-shape.ts";
import type { ToolCall, Turn, Verdict } from "../results/summary.ts";
import { suggest } from "../suggest.ts";
import { own, sameValue } from "../values.ts";
import { compileSchema } from "./json-schema.ts";
import { compileRegex } from "./regex.ts";

const CALLS_SHOWN = 10;

const COMPARATORS: Record<keyof Comparison, [sign: string, holds: (value: number, bound: number) => boolean]> = {
  lt: ["<", (value, bound) => value < bound],
  lte: ["<=", (value, bound) => value <= bound],
  gt: [">", (value, bound) => value > bound],
  gte: [">=", (value, bound) => value >= bound],
  eq: ["=", (value, bound) => value === bound],
};

export type Finding = Omit<Verdict, "name">;
interface ToolMatch {
  name: string;
  args?: JsonObject;
  schema?: JsonObject;
}

export function toolMatchOf(spec: string | ToolMatch): ToolMatch {
  return typeof spec === "string" ? { name: spec } : spec;
}

export function toolsExpectedBy(assertions: AssertionSpec[]): string[] {
  return assertions.flatMap(({ tool_called, tool_sequence }) =>
    tool_called ? [toolMatchOf(tool_called).name] : tool_sequence?.calls ?? []
  );
}

function listed(calls: ToolCall[]): string[] {
  const more = calls.length > CALLS_SHOWN ? [`and ${calls.length - CALLS_SHOWN} more`] : [];
  return [...calls.slice(0, CALLS_SHOWN).map(({ Name, Args }) => `${Name} ${JSON.stringify(Args)}`), ...more];
}

function matching(calls: ToolCall[], { name, args = {} }: ToolMatch): ToolCall[] {
  const fits = (given: JsonObject): boolean =>
    Object.entries(args).every(([key, value]) => Object.hasOwn(given, key) && sameValue(given[key], value));
  return calls.filter(({ Name, Args }) => Name === name && fits(asObject(Args)));
}

export function toolCalled(calls: ToolCall[], { name, args, schema }: ToolMatch): Finding {
  const named = matching(calls, { name });
  if (named.length === 0) {
    const reason = calls.length > 0 ? `${name} was never called.` : `${name} was never called, nor was any other tool.`;
    return { pass: false, reason, evidence: listed(calls) };
  }
  if (matching(named, { name, args }).length === 0) {
    return { pass: false, reason: `No call of ${name} had ${JSON.stringify(args)}.`, evidence: listed(named) };
  }
  const faultsOf = schema ? compileSchema(schema) : () => [];
  const misfit = named.find(({ Args }) => faultsOf(Args).length > 0);
  if (!misfit) return { pass: true, reason: `${name} was called ${plural(named.length, "time")}.` };
  const reason = `A call of ${name} does not fit the schema: ${faultsOf(misfit.Args).join("; ")}.`;
  return { pass: false, reason, evidence: listed([misfit]) };
}

export function toolNotCalled(calls: ToolCall[], match: ToolMatch): Finding {
  const found = matching(calls, match);
  const reason = found.length > 0 ? `${match.name} was called ${plural(found.length, "time")}.` : "No such call.";
  return { pass: found.length === 0, reason, evidence: listed(found) };
}

export function toolSequence(calls: ToolCall[], wanted: NonNullable<AssertionSpec["tool_sequence"]>): Finding {
  const names = calls.map(({ Name }) => Name);
  const reached = names.reduce((count, name) => name === wanted.calls[count] ? count + 1 : count, 0);
  const pass = wanted.exact ? sameValue(names, wanted.calls) : reached === wanted.calls.length;
  const [expected, actual] = [wanted.calls.join(", ") || "none", names.join(", ") || "none"];
  return { pass, reason: `The calls were: ${actual}.`, ...!pass && { expected, actual } };
}

export function textSearch(
  turns: Turn[],
  kind: "contains" | "not_contains" | "regex" | "not_regex",
  text: string,
): Finding {
  const isRegex = kind.endsWith("regex");
  const isIn = isRegex ? compileRegex(text) : (said: string) => said.includes(text);
  const said = turns.filter(({ role }) => role === "agent");
  const hit = said.find((turn) => isIn(turn.text));
  const pass = Boolean(hit) !== kind.startsWith("not_");
  // The match itself is not quoted: it could be part of a secret, which no redaction would recognise.
  const reason = `${hit ? `Agent turn ${hit.index}` : "No agent turn"} ${
    isRegex ? `matches ${text}` : `says "${text}"`
  }.`;
  return { pass, reason, evidence: pass ? [] : (hit ? [hit] : said).map((turn) => `agent: ${turn.text}`) };
}

export function compareMetric(metrics: Record<string, number>, name: string, comparison: Comparison): Finding {
  const value = own(metrics, name);
  if (value === undefined) {
    return { pass: false, reason: `${name} was not measured.${suggest(name, Object.keys(metrics))}` };
  }
  for (const [key, [sign, holds]] of Object.entries(COMPARATORS)) {
    const bound = own(comparison, key);
    if (bound === undefined || holds(value, bound)) continue;
    const expected = `${sign} ${bound}`;
    return { pass: false, reason: `${name} is ${value}, and must be ${expected}.`, expected, actual: String(value) };
  }
  return { pass: true, reason: `${name} is ${value}.` };
}
