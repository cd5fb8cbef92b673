// Where each provider is reached, and with which key.
import { ExpectedError } from "../../model/errors.ts";
import type { Environment } from "../../system/process.ts";
import type { ModelSettings } from "../load/settings-shape.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { modelNameFault, type Provider, splitModelName } from "./names.ts";

export interface Endpoint {
  provider: Provider;
  id: string;
  /** Absent for the provider's own service. */
  baseURL?: string;
  apiKey?: string;
  /** Where the key came from. */
  keySource?: string;
}

const SETTINGS: Record<Provider, { keys: string[]; urls: string[] }> = {
  googleai: { keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"], urls: ["GEMINI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"] },
  anthropic: { keys: ["ANTHROPIC_API_KEY"], urls: ["ANTHROPIC_BASE_URL"] },
  openai: { keys: ["OPENAI_API_KEY"], urls: ["OPENAI_BASE_URL"] },
  ollama: { keys: [], urls: ["OLLAMA_URL"] },
  fake: { keys: [], urls: [] },
};

/** The providers' own clients take these addresses without the version, and ours want it. */
function baseUrlOf(provider: Provider, given: string | undefined): string | undefined {
  const url = (given ?? (provider === "ollama" ? "http://localhost:11434" : undefined))?.replace(/\/$/, "");
  if (url === undefined || provider === "openai" || /\/v\d\w*$/.test(url)) return url;
  return `${url}/${provider === "googleai" ? "v1beta" : "v1"}`;
}

export async function endpointOf(
  model: string,
  models: ModelSettings,
  secrets: Secrets,
  environment: Environment,
): Promise<Endpoint> {
  const { provider, id } = splitModelName(model);
  const fault = modelNameFault(model);
  if (fault || !provider) throw new ExpectedError("SuiteError", String(fault));
  const { keys, urls } = SETTINGS[provider];
  const endpoint = { provider, id, baseURL: baseUrlOf(provider, urls.map((name) => environment[name]).find(Boolean)) };

  const credential = models.credentials?.[provider];
  if (credential) return { ...endpoint, apiKey: await secrets.revealKey(credential), keySource: "models.credentials" };
  for (const key of keys) {
    const found = await secrets.find(key);
    if (found) return { ...endpoint, apiKey: found.value, keySource: found.from };
  }
  if (keys.length === 0 || (provider === "openai" && endpoint.baseURL)) return endpoint;
  throw new ExpectedError(
    "SuiteError",
    `${model} needs an API key. Set ${keys.join(" or ")}, choose another model, or replay a recording with --replay.`,
  );
}
