// The shapes of summary.json and result.json. Their spelling is tamesu's, capitals included.
import { z } from "zod";
import { ERROR_KINDS } from "../outcome.ts";

export const SUMMARY_VERSION = 1;

const usageShape = z.object({
  calls: z.number(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number(),
  unpriced_models: z.array(z.string()).optional().describe("Called, but of unknown price: cost_usd leaves them out"),
});

const verdictShape = z.object({
  name: z.string(),
  pass: z.boolean(),
  score: z.number().optional(),
  reason: z.string(),
  evidence: z.array(z.string()).optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
});

const turnShape = z.object({
  role: z.enum(["user", "agent"]),
  text: z.string(),
  at: z.string(),
  index: z.number().optional().describe("Of an agent turn, from 1"),
});

const toolCallShape = z.object({ Name: z.string(), Args: z.unknown(), result: z.unknown().optional() });
const eventShape = z.object({ At: z.string(), Kind: z.string(), Detail: z.string() });

const resultShape = z.object({
  index: z.number(),
  attempt: z.number(),
  attempts: z.number(),
  passed: z.boolean(),
  error: z.string().optional(),
  error_kind: z.enum(ERROR_KINDS).optional(),
  started_at: z.string(),
  duration: z.number().describe("Nanoseconds"),
  assertions: z.array(verdictShape),
  metrics: z.record(z.string(), z.number()),
  transcript: z.array(turnShape),
  tool_calls: z.array(toolCallShape).optional(),
  events: z.array(eventShape).optional(),
  stop_reason: z.string().optional(),
  usage: usageShape,
  dir: z.string(),
});

const testShape = z.object({
  suite: z.string(),
  file: z.string(),
  line: z.number(),
  name: z.string(),
  target: z.string(),
  type: z.string(),
  tags: z.array(z.string()).optional(),
  repeat: z.number(),
  pass_threshold: z.number(),
  runs: z.array(resultShape),
  passed: z.boolean(),
  pass_rate: z.number(),
  started_at: z.string(),
  finished_at: z.string(),
  dir: z.string(),
  declared_tools: z.array(z.string()).optional().describe("Those that the target has or the assertions name"),
});

export const summaryShape = z.object({
  version: z.number(),
  testimony_version: z.string(),
  started_at: z.string(),
  finished_at: z.string(),
  out_dir: z.string(),
  labels: z.record(z.string(), z.string()).optional(),
  tests: z.array(testShape),
  usage: usageShape,
  budget_exceeded: z.boolean(),
  replay: z.boolean(),
  llm_cache: z.object({ hits: z.number(), misses: z.number() }).optional(),
  warnings: z.array(z.string()).optional(),
});

export type Usage = z.output<typeof usageShape>;
export type Verdict = z.output<typeof verdictShape>;
export type Turn = z.output<typeof turnShape>;
export type ToolCall = z.output<typeof toolCallShape>;
export type RunEvent = z.output<typeof eventShape>;
export type RunResult = z.output<typeof resultShape>;
export type TestSummary = z.output<typeof testShape>;
export type Summary = z.output<typeof summaryShape>;

/** One entry of steps.json. */
export interface Step {
  index: number;
  kind: "user" | "agent" | "tool";
  /** For a tool, its name. */
  text: string;
  success: boolean;
  reason?: string;
  started_at: string;
  ended_at: string;
  args?: unknown;
  result?: unknown;
}

interface Graded {
  passed: boolean;
  runs: { error_kind?: string }[];
}

/** A test that timed out has failed. One with any other error has no verdict. */
export function statusOf({ passed, runs }: Graded): "passed" | "failed" | "error" {
  if (passed) return "passed";
  return runs.some(({ error_kind }) => error_kind && error_kind !== "timeout") ? "error" : "failed";
}

export function tally(tests: Graded[]): { passed: number; failed: number; errors: number } {
  const count = (status: string): number => tests.filter((test) => statusOf(test) === status).length;
  return { passed: count("passed"), failed: count("failed"), errors: count("error") };
}
