// What happens in one run of a test, as it happens. Nothing here is redacted or shortened yet.
import { addUsage, noUsage } from "../models/budget.ts";
import type { RunEvent, Step, ToolCall, Turn, Usage } from "../results/summary.ts";
import type { Answer } from "../targets/answer.ts";

function spread(name: string, samples: number[]): Record<string, number> {
  if (samples.length === 0) return {};
  const sorted = samples.toSorted((left, right) => left - right);
  const rank = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  const figures = { "": mean, _p50: rank(0.5), _p95: rank(0.95), _max: rank(1) };
  return Object.fromEntries(Object.entries(figures).map(([suffix, ms]) => [name + suffix, Number(ms.toFixed(3))]));
}

export class Journal {
  readonly turns: Turn[] = [];
  readonly toolCalls: ToolCall[] = [];
  readonly events: RunEvent[] = [];
  readonly steps: Step[] = [];
  readonly usage: Usage = noUsage();
  readonly latencies = { turn: [] as number[], firstText: [] as number[], tool: [] as number[] };
  readonly agentTokens = { input: 0, output: 0 };
  offeredTools: number | undefined;
  stopReason: string | undefined;
  /** What the run is waiting for, to name in a timeout. */
  activity = "connecting to the server";

  readonly spent = (usage: Usage): void => addUsage(this.usage, usage);

  event(Kind: string, Detail: string): void {
    this.events.push({ At: new Date().toISOString(), Kind, Detail });
  }

  /** Takes over what an earlier attempt spent, and notes why it ended. */
  follow(earlier: Journal, reason: string): void {
    this.spent(earlier.usage);
    const retries = earlier.events.filter(({ Kind }) => Kind === "retry");
    this.events.unshift(...retries, {
      At: this.events[0]?.At ?? new Date().toISOString(),
      Kind: "retry",
      Detail: reason,
    });
  }

  say(role: Turn["role"], text: string, since = new Date()): void {
    const index = role === "agent" ? this.latencies.turn.length : undefined;
    this.turns.push({ role, text, at: new Date().toISOString(), index });
    this.#step({ kind: role, text, success: true }, since);
  }

  /** Makes a tool call. It is noted first, so that one which never returns is on record too. */
  async call(name: string, args: unknown, perform: () => Promise<Answer>): Promise<Answer & { ms: number }> {
    const call: ToolCall = { Name: name, Args: args };
    this.toolCalls.push(call);
    this.event("tool_call", `${name} ${JSON.stringify(args)}`);
    this.activity = `waiting for the tool ${name}`;
    const step = this.#step({ kind: "tool", text: name, args, success: false, reason: "The call never ended." });
    const started = performance.now();
    const answer = await perform().finally(() => step.ended_at = new Date().toISOString());
    const ms = performance.now() - started;
    this.latencies.tool.push(ms);
    call.result = step.result = answer.value;
    step.success = !answer.failure;
    step.reason = answer.failure && answer.texts.join("\n");
    if (answer.failure) this.event("tool_error", `${name}: ${step.reason}`);
    return { ...answer, ms };
  }

  /** A figure that was not measured is absent, so that an assertion on it fails. */
  metrics(): Record<string, number> {
    const { input_tokens, output_tokens, cost_usd, unpriced_models } = this.usage;
    return {
      ...this.offeredTools !== undefined && { mcp_tools: this.offeredTools },
      turns: this.latencies.turn.length,
      tool_calls: this.toolCalls.length,
      tool_errors: this.steps.filter(({ success }) => !success).length,
      agent_input_tokens: this.agentTokens.input,
      agent_output_tokens: this.agentTokens.output,
      llm_tokens: input_tokens + output_tokens,
      ...!unpriced_models && { llm_cost_usd: cost_usd },
      ...spread("turn_latency_ms", this.latencies.turn),
      ...spread("time_to_first_token_ms", this.latencies.firstText),
      ...spread("tool_latency_ms", this.latencies.tool),
    };
  }

  #step(fields: Omit<Step, "index" | "started_at" | "ended_at">, since = new Date()): Step {
    const times = { started_at: since.toISOString(), ended_at: new Date().toISOString() };
    const step = { index: this.steps.length + 1, ...fields, ...times };
    this.steps.push(step);
    return step;
  }
}
