// Model names, `provider/model`, and which model plays which role.
import type { ModelSettings } from "../load/settings-shape.ts";
import { suggest } from "../suggest.ts";

export const PROVIDERS = ["googleai", "anthropic", "openai", "ollama", "fake"] as const;
export type Provider = (typeof PROVIDERS)[number];
export type Role = "judge" | "simulator" | "scenario_generator";

const DEFAULT_MODEL = "googleai/gemini-2.5-flash";
const FAKES = ["text", "simulator", "judge", "generate", "down", "denied"].map((name) => `fake/${name}`);

export function splitModelName(model: string): { provider: Provider | undefined; id: string } {
  const [prefix, ...rest] = model.split("/");
  return { provider: PROVIDERS.find((provider) => provider === prefix), id: rest.join("/") };
}

export function modelNameFault(model: string): string | null {
  const { provider, id } = splitModelName(model);
  if (!id) return `"${model}" is no model name. Write provider/model, such as ${DEFAULT_MODEL}.`;
  if (!provider) return `Unknown provider in "${model}".${suggest(model.split("/", 1)[0] ?? "", PROVIDERS)}`;
  return provider === "fake" && !FAKES.includes(model) ? `Unknown model "${model}".${suggest(model, FAKES)}` : null;
}

/** A role's model, then its fallbacks. */
export function modelsFor(role: Role, models: ModelSettings, chosen?: string): string[] {
  const first = chosen ?? models[role] ?? models.default ?? DEFAULT_MODEL;
  return [...new Set([first, ...models.fallback?.[role] ?? models.fallback?.default ?? []])];
}

export function drivingModels(target: { model?: string; fallback?: string[] }, models: ModelSettings): string[] {
  return [...new Set([target.model ?? models.default ?? DEFAULT_MODEL, ...target.fallback ?? []])];
}
