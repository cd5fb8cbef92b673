// One call of a model, whoever provides it.
import type { JsonObject } from "../../model/json.ts";

/** `sim`, `judge` and `ground` also name the files of the cache. */
export const PURPOSES = ["agent", "sim", "judge", "ground", "generate"] as const;
export type Purpose = (typeof PURPOSES)[number];

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface ToolRequest {
  id: string;
  name: string;
  /** An object, unless the model wrote something else. */
  args: unknown;
}

export interface Reply {
  text: string;
  calls: ToolRequest[];
  inputTokens: number;
  outputTokens: number;
  /** Of the input tokens, those that the provider's own cache served, at a lower price. */
  cachedTokens?: number;
  /** What stopped the model before it had finished. */
  cutBy?: string;
  /** The provider's own form of the reply. Some want it back as it was, signatures of reasoning included. */
  native?: { model: string; content: unknown };
}

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; reply: Reply }
  | { role: "tool"; call: ToolRequest; result: unknown };

export interface ChatRequest {
  purpose: Purpose;
  system: string;
  messages: Message[];
  /** How often this conversation has asked for this purpose before. */
  turn?: number;
  tools?: ToolDefinition[];
  temperature?: number;
  maxTokens?: number;
  /** The JSON Schema of the answer, for providers that can be held to one. */
  answerSchema?: JsonObject;
}

export type Chat = (request: ChatRequest, signal: AbortSignal) => Promise<Reply>;

export class ModelError extends Error {
  constructor(message: string, readonly retryable: boolean, readonly retryAfterMs = 0) {
    super(message);
  }
}
