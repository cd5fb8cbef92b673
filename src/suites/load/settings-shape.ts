// The project file, and the settings that a suite may override key by key.
import { z } from "zod";
import { pytestSettingsShape } from "../../pytest/settings.ts";
import { fakeScriptShape } from "../models/fake-script.ts";
import { REPORTERS } from "../results/layout.ts";
import { assertionShape } from "./assertion-shape.ts";
import { allBecause, block, count, duration, name, OTHER_TARGETS, textMap, texts, timeLimit } from "./block.ts";

export const modelName = name.optional();

const OTHER_ROLES = { ignored: { embedder: "nothing uses embeddings", browser_agent: OTHER_TARGETS } };

const modelsShape = block({
  default: modelName.describe("provider/model. Providers: googleai, anthropic, openai, ollama, fake"),
  judge: modelName,
  simulator: modelName.describe("Plays the user"),
  scenario_generator: modelName.describe("Drafts tests for generate"),
  credentials: textMap.optional().describe('Another key for a provider, such as openai: "{{secrets.KEY}}"'),
  fallback: block({
    default: texts.optional(),
    judge: texts.optional(),
    simulator: texts.optional(),
    scenario_generator: texts.optional(),
  }, OTHER_ROLES).optional().describe("Models to try next, by role"),
  retry: block({ attempts: count.optional(), backoff: duration.optional(), max_backoff: duration.optional() })
    .optional().describe("For 429, 5xx, lost connections and unreadable answers; default 3, 500ms, 10s"),
  fake: fakeScriptShape.optional(),
}, OTHER_ROLES);

export const runLimits = {
  timeout: timeLimit.optional().describe("For connecting and talking; default 3m"),
  repeat: count.max(10_000).optional(),
  retries: z.int().min(0).optional().describe("Further attempts after an infrastructure error"),
  pass_threshold: z.number().gt(0).max(1).optional().describe("The share of repeats that must pass; default 1"),
};

export const sharedSettings = {
  models: modelsShape.optional(),
  defaults: block({
    ...runLimits,
    assert: z.array(assertionShape).optional().describe("Added to every test"),
    slo: z.record(z.string(), z.number()).optional().describe("The highest value of each metric, where measured"),
  }, { ignored: { max_goal_steps: OTHER_TARGETS } }).optional(),
  budgets: block({
    max_cost_usd: z.number().min(0).optional().describe("Default 5"),
    max_tokens: z.int().min(0).optional().describe("Default 2000000"),
  }).optional(),
  vars: textMap.optional().describe("Used as {{vars.NAME}}"),
  secrets: textMap.optional()
    .describe("Used as {{secrets.NAME}}. Each is env:VAR, file:///path or dotenv://.env#VAR; commas chain them"),
};

export const NO_HOOKS = "no hook runs, so prepare and clean up around the command";

export const configShape = block({
  version: z.int().min(1).max(1, "This testimony reads version 1 only; upgrade it").optional(),
  suites: texts.optional().describe("Globs relative to this file; default **/*.suite.yaml"),
  ...sharedSettings,
  genkit: block({ plugins: texts.optional() }, { ignored: { dev_ui: "no trace is exported" } }).optional().describe(
    "Accepted; a model's provider always loads",
  ),
  reporters: texts.optional().describe(`Of ${REPORTERS.join(", ")}; summary.json and junit.xml are always written`),
  cache: block({ dir: name.optional(), llm: z.boolean().optional() }).optional()
    .describe("Where the answers of simulators and judges are kept, and whether"),
  labels: textMap.optional().describe("Copied into summary.json"),
  pytest: pytestSettingsShape.optional(),
}, {
  ignored: {
    hooks: NO_HOOKS,
    environments: "pass --var or --env-file instead",
    baseline: "compare run directories with testimony diff",
    slack: "nothing is posted",
    ...allBecause(OTHER_TARGETS, "speech sip livekit"),
  },
});

export type Config = z.output<typeof configShape>;
export type Settings = Pick<Config, keyof typeof sharedSettings>;
export type ModelSettings = z.output<typeof modelsShape>;
