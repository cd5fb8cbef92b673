// What model calls cost, and how much they may.
import type { Settings } from "../load/settings-shape.ts";
import { RunError } from "../outcome.ts";
import type { Usage } from "../results/summary.ts";
import type { Reply } from "./chat.ts";
import { splitModelName } from "./names.ts";

export type Limits = NonNullable<Settings["budgets"]>;

const DEFAULT_LIMITS = { max_cost_usd: 5, max_tokens: 2_000_000 };
const MILLION = 1_000_000;

export function noUsage(): Usage {
  return { calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: 0 };
}

export function addUsage(total: Usage, more: Usage): void {
  total.calls += more.calls;
  total.input_tokens += more.input_tokens;
  total.output_tokens += more.output_tokens;
  total.cost_usd = Number((total.cost_usd + more.cost_usd).toFixed(12));
  if (more.unpriced_models) {
    total.unpriced_models = [...new Set([...total.unpriced_models ?? [], ...more.unpriced_models])];
  }
}

export function formatCost(usd: number): string {
  return `$${usd >= 1 ? usd.toFixed(2) : Number(usd.toPrecision(3)).toFixed(9).replace(/\.?0+$/, "")}`;
}

/** In US dollars, and null where the model has no known price. */
export async function priceOf(
  model: string,
  { inputTokens, outputTokens, cachedTokens = 0 }: Omit<Reply, "text" | "calls">,
): Promise<number | null> {
  const { provider, id } = splitModelName(model);
  if (provider === "fake") return (inputTokens + 2 * outputTokens) / MILLION;
  if (provider === "ollama") return 0;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const cache_read_tokens = Math.min(cachedTokens, inputTokens);
  const tokens = { input_tokens: inputTokens, output_tokens: outputTokens, cache_read_tokens };
  return calcPrice(tokens, id, { providerId: provider === "googleai" ? "google" : provider })?.total_price ?? null;
}

export async function usageOf(model: string, reply: Reply): Promise<Usage> {
  const price = await priceOf(model, reply);
  const usage = { calls: 1, input_tokens: reply.inputTokens, output_tokens: reply.outputTokens, cost_usd: price ?? 0 };
  return price === null ? { ...usage, unpriced_models: [model] } : usage;
}

interface Gauge {
  left: number;
  text: string;
}

/** One suite's view of the budget. */
export interface Purse {
  /** Throws where another model call may not be made. */
  check(): void;
  charge(usage: Usage): void;
}

export class Budget {
  readonly usage: Usage = noUsage();
  /** Why the budget counts as exceeded, once it does. */
  excess: string | undefined;

  /** `override` replaces the cost limits of the project and its suites; `cap` can only tighten them. */
  constructor(private readonly project: Limits = {}, private readonly cost: { override?: number; cap?: number } = {}) {}

  /** A limit that the suite sets holds for that suite's own spending, in place of the project's for the whole run. */
  purseFor(suite: Limits = {}): Purse {
    const spent = noUsage();
    const { override, cap } = this.cost;
    const gauge = (key: keyof Limits, limit: number, usage: Usage): Gauge => {
      const isCost = key === "max_cost_usd";
      const amount = isCost ? usage.cost_usd : usage.input_tokens + usage.output_tokens;
      const format = isCost ? formatCost : (tokens: number) => `${tokens} tokens`;
      return { left: limit - amount, text: `${format(amount)} of the budget of ${format(limit)} (${key}) is spent.` };
    };
    const configured = (key: keyof Limits): Gauge =>
      gauge(key, suite[key] ?? this.project[key] ?? DEFAULT_LIMITS[key], suite[key] === undefined ? this.usage : spent);
    const gauges = (): Gauge[] => [
      override === undefined ? configured("max_cost_usd") : gauge("max_cost_usd", override, this.usage),
      gauge("max_cost_usd", cap ?? Infinity, this.usage),
      configured("max_tokens"),
    ];
    return {
      check: () => {
        const empty = gauges().find(({ left }) => left <= 0);
        if (!empty) return;
        this.excess = empty.text;
        throw new RunError("budget", `No further model call was made: ${empty.text}`);
      },
      charge: (usage) => {
        addUsage(spent, usage);
        addUsage(this.usage, usage);
        this.excess = gauges().find(({ left }) => left < 0)?.text ?? this.excess;
      },
    };
  }
}
