// The names of the figures that a run of a test measures.
const COUNTS = ["mcp_tools", "turns", "tool_calls", "tool_errors", "agent_input_tokens", "agent_output_tokens"];

function withSpread(name: string): string[] {
  return ["", "_p50", "_p95", "_max"].map((suffix) => name + suffix);
}

/** What only a live model can show: in a replay, answers are instant and free. */
export const LIVE_METRICS: string[] = [
  "llm_tokens",
  "llm_cost_usd",
  ...withSpread("turn_latency_ms"),
  ...withSpread("time_to_first_token_ms"),
];

export const METRICS: string[] = [...COUNTS, ...withSpread("tool_latency_ms"), ...LIVE_METRICS];
