import { z } from "zod";
import { allBecause, block, count, jsonMap, name, OTHER_TARGETS, texts } from "./block.ts";

const bound = z.number().optional();
const comparators = { lt: bound, lte: bound, gt: bound, gte: bound, eq: bound };
export type Comparison = { [Key in keyof typeof comparators]?: number };

const toolMatch = {
  name,
  args: jsonMap.optional().describe("Each of these arguments is equal; others may be present"),
};
const argumentSchema = jsonMap.optional().describe("JSON Schema that every call's arguments must fit");
const judgeModel = name.optional().describe("Default: models.judge");

const kinds = {
  tool_called: z.union([
    name,
    block({ ...toolMatch, schema: argumentSchema }, { checks: true }),
  ]).optional().describe("The tool was called"),
  tool_not_called: z.union([name, block(toolMatch)]).optional().describe("No such call was made"),
  tool_sequence: block({ calls: z.array(name), exact: z.boolean().optional() }).optional()
    .describe("The tools were called in this order; with exact, these and no others"),
  contains: name.optional().describe("Some agent turn has this text"),
  not_contains: name.optional().describe("No agent turn has this text"),
  regex: name.optional().describe("Some agent turn matches this RE2 expression"),
  not_regex: name.optional().describe("No agent turn matches this RE2 expression"),
  turns: block(comparators).optional().describe("The number of agent turns meets one comparator"),
  metric: block({ name, ...comparators }).optional()
    .describe("A metric such as mcp_tools, tool_calls or turn_latency_ms_p95 meets one comparator"),
  judge: z.union([
    name,
    block({
      rubric: name,
      model: judgeModel,
      scale: z.enum(["binary", "1-5"]).optional(),
      min: z.number().min(0).max(5).optional().describe("The lowest passing score on the scale 1-5; default 4"),
    }),
  ]).optional().describe("A model judges the conversation by this rubric"),
  grounded: block({
    context: block({
      tool: name.optional().describe("This tool's results are the passages"),
      text: texts.optional().describe("Further passages"),
      json_path: name.optional().describe("Takes only this part of each result, such as $.items[0].text"),
    }),
    min: z.number().min(0).max(1).optional().describe("The share of claims that must be supported; default 1"),
    model: judgeModel,
  }).optional().describe("A model checks the agent's claims against passages"),
  pack: name.optional().describe("A named list of assertions: graceful_degradation, or one of the suite's packs"),
};

type AssertionKind = keyof typeof kinds;
const ASSERTION_KINDS = Object.keys(kinds) as AssertionKind[];

export const assertionShape = block({
  ...kinds,
  on_turn: z.union([count, z.enum(["last"])]).optional().describe("Look at this agent turn only"),
}, {
  oneOf: ASSERTION_KINDS,
  refused: {
    ...allBecause(
      "the test could pass without this check",
      "similar_to captured golden command http handoff evaluator custom",
    ),
    ...allBecause(OTHER_TARGETS, "status json_path dtmf_received call_ended_by transferred_to"),
  },
}).meta({ id: "assertion", description: "Exactly one kind of assertion, and optionally on_turn" });

export type AssertionSpec = z.output<typeof assertionShape>;

export function kindsOf(spec: AssertionSpec): AssertionKind[] {
  return ASSERTION_KINDS.filter((kind) => spec[kind] !== undefined);
}

/** The kinds that mean something where no agent speaks. */
export const WITHOUT_AGENT: AssertionKind[] = ["tool_called", "tool_not_called", "tool_sequence", "metric"];

export function needsAgent(spec: AssertionSpec): boolean {
  return kindsOf(spec).some((kind) => !WITHOUT_AGENT.includes(kind));
}
