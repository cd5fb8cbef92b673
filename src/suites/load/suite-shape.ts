import { z } from "zod";
import { assertionShape } from "./assertion-shape.ts";
import {
  allBecause,
  block,
  count,
  duration,
  jsonMap,
  name,
  OTHER_TARGETS,
  textMap,
  texts,
  timeLimit,
} from "./block.ts";
import { modelName, NO_HOOKS, runLimits, sharedSettings } from "./settings-shape.ts";

export const TARGET_TYPES = ["mcp", "model"] as const;
export const FUZZ_MODES = ["error", "empty", "null", "wrong_type", "malformed", "huge", "hostile", "delay", "custom"];

const serverOptions = {
  command: name.optional().describe("A stdio server to start: a name on PATH, or a path relative to the suite"),
  args: texts.optional(),
  env: textMap.optional().describe("Added to the inherited environment"),
  cwd: name.optional().describe("The server's working directory, relative to the suite; default: inherited"),
  url: name.optional().describe("A streamable HTTP server, in place of command"),
  headers: textMap.optional(),
  protocol: z.enum(["auto", "legacy", "modern"]).optional()
    .describe("legacy shakes hands, modern is revision 2026-07-28, auto (default) tries them in that order"),
  allow_tools: texts.optional().describe("Offer the model only these tools"),
  call_timeout: timeLimit.optional().describe("For each tool call; default 60s"),
};

export const SERVER_KEYS = Object.keys(serverOptions) as (keyof typeof serverOptions)[];

export const targetShape = block({
  type: z.enum(TARGET_TYPES),
  ...serverOptions,
  system: z.string().optional().describe("The driving model's prompt; a model target needs it"),
  system_file: name.optional().describe("The prompt from a file, relative to the suite"),
  model: modelName.describe("The driving model; default models.default"),
  fallback: texts.optional().describe("Models to try next"),
  temperature: z.number().min(0).max(2).optional(),
  max_tokens: count.optional(),
  done_tool: name.optional().describe("Calling it ends the session; default end_session"),
  max_tool_rounds: count.optional().describe("Model calls in one turn; default 5"),
  tools: z.array(block({
    name,
    description: z.string().optional(),
    parameters: jsonMap.optional(),
    result: z.unknown().optional().describe("Its strings may use {{args.NAME}}"),
  })).optional().describe("For a model target: tools with fixed answers"),
}, {
  ignored: {
    connect: "use a test's retries instead",
    handoff: "the conversation is never handed over",
    session: "no request is made before the target starts",
    ...allBecause(OTHER_TARGETS, "method request response streaming browser desktop app auth allowed_domains mode"),
    ...allBecause(OTHER_TARGETS, "api_key api_secret token room dispatch turn_timeout session_update tool_results"),
  },
});

const callShape = block({
  tool: name,
  args: jsonMap.optional(),
  expect: block({
    error: z.union([z.boolean(), name]).optional().describe("true, or text that the error holds; default false"),
    equals: z.unknown().optional().describe("The whole result"),
    contains: z.union([name, z.array(name).min(1), jsonMap]).optional()
      .describe("Text, several texts, or a part of a structured result"),
    regex: name.optional().describe("RE2"),
    schema: jsonMap.optional().describe("JSON Schema that the result fits"),
    max_ms: z.number().min(0).optional(),
  }, { checks: true }).optional(),
});

// YAML reads the mode `null` as no text at all.
const fuzzMode = z.union([name, z.null()]).describe(FUZZ_MODES.join(", "));
const fuzzShape = block({ mode: fuzzMode.optional(), delay: duration.optional(), result: z.unknown().optional() });

/** What names and selects a test, whatever its target. */
export const testIdentity = { name, target: name, tags: texts.optional() };

export const testShape = block({
  ...testIdentity,
  vars: textMap.optional(),
  calls: z.array(callShape).min(1).optional().describe("In place of scenario: call tools directly, with no model"),
  persona: block({
    name: z.string().optional(),
    style: z.string().optional(),
    language: z.string().optional(),
    adversarial: z.boolean().optional(),
    tactics: texts.optional(),
  }, { ignored: allBecause(OTHER_TARGETS, "voice behaviors") }).optional(),
  scenario: block({
    goal: name.optional().describe("What the simulated user wants"),
    script: z.array(block({ say: name }, { refused: allBecause(OTHER_TARGETS, "wait_for dtmf data files") })).optional()
      .describe("Fixed lines, said first"),
    max_turns: count.optional().describe("Of the simulated user; default 10"),
    stop_when: z.string().optional(),
  }).optional(),
  assert: z.array(assertionShape).optional(),
  ...runLimits,
  fuzz_tools: z.record(z.string(), z.union([name, z.null(), fuzzShape])).optional()
    .describe(`Replaces a tool's answer. Modes: ${FUZZ_MODES.join(", ")}`),
  cases: z.array(block({ name: name.optional(), vars: textMap })).min(1).optional().describe("One test for each"),
  cases_file: name.optional().describe("Cases as CSV or JSON rows, relative to the suite"),
  languages: z.array(name).min(1).optional().describe("One test for each"),
  seed: z.int().optional().describe("Another seed gives another simulated user"),
}, {
  ignored: { quarantine: "the test's failures count", capture: "nothing is captured" },
  refused: {
    counterpart: "use a persona and a scenario",
    ...allBecause(OTHER_TARGETS, "steps mode"),
  },
});

function suiteOf<Target extends z.ZodType, Test extends z.ZodType>(target: Target, test: Test) {
  return block({
    suite: name.describe("The suite's name"),
    targets: z.record(z.string(), target),
    tests: z.array(test).min(1),
    tags: texts.optional().describe("Given to every test"),
    packs: z.record(z.string(), z.array(assertionShape).min(1)).optional(),
    ...sharedSettings,
  }, { ignored: { hooks: NO_HOOKS, red_team: "no attack is generated", remote_agents: "none is contacted" } });
}

export const suiteShape = suiteOf(targetShape, testShape);
/** Leaves targets and tests to be read one by one, so that a fault in one does not hide those in the others. */
export const outlineShape = suiteOf(z.unknown(), z.unknown());

export type TargetSpec = z.output<typeof targetShape>;
export type TestSpec = z.output<typeof testShape>;
export type CallSpec = z.output<typeof callShape>;
export type FuzzSpec = z.output<typeof fuzzShape>;
export type Outline = z.output<typeof outlineShape>;
