// Real models, through the AI SDK. It makes single calls only: the rounds, retries and tools are ours.
import type { LanguageModelV4 } from "@ai-sdk/provider";
import {
  APICallError,
  type AssistantContent,
  type FinishReason,
  generateText,
  jsonSchema,
  type JSONValue,
  type ModelMessage,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import { messageOf } from "../../model/errors.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { networkReason } from "../targets/link.ts";
import { type Chat, type ChatRequest, type Message, ModelError, type Reply } from "./chat.ts";
import type { Endpoint } from "./endpoints.ts";

// The SDK would print its warnings on standard output.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

const CUT_BY: Partial<Record<FinishReason, string>> = {
  length: "the limit on its tokens",
  "content-filter": "the provider's content filter",
  error: "an error of the provider",
};

async function modelAt({ provider, id, baseURL, apiKey }: Endpoint): Promise<LanguageModelV4> {
  if (provider === "googleai") return (await import("@ai-sdk/google")).createGoogle({ baseURL, apiKey })(id);
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic({ baseURL, apiKey })(id);
  // OpenAI's reasoning models take other parameters than the rest, wherever they are served from.
  if (baseURL === undefined || (apiKey && /^(gpt-[5-9]|o\d)/.test(id))) {
    return (await import("@ai-sdk/openai")).createOpenAI({ baseURL, apiKey }).chat(id);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: provider, baseURL, apiKey, supportsStructuredOutputs: true })(id);
}

function heldTo(schema: JsonObject, model: LanguageModelV4): LanguageModelV4 {
  const responseFormat = { type: "json", name: "answer", schema } as const;
  return wrapLanguageModel({
    model,
    middleware: { transformParams: ({ params }) => Promise.resolve({ ...params, responseFormat }) },
  });
}

function sdkMessages(message: Message, model: string): ModelMessage[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    const { call: { id, name }, result } = message;
    const output = typeof result === "string"
      ? { type: "text", value: result } as const
      : { type: "json", value: result as JSONValue } as const;
    return [{ role: "tool", content: [{ type: "tool-result", toolCallId: id, toolName: name, output }] }];
  }
  const { text, calls, native } = message.reply;
  // Providers refuse a message with nothing in it.
  if (!text && calls.length === 0) return [];
  if (native?.model === model) return [{ role: "assistant", content: native.content as AssistantContent }];
  const content: AssistantContent = [
    ...text ? [{ type: "text", text } as const] : [],
    ...calls.map(({ id, name, args }) =>
      ({ type: "tool-call", toolCallId: id, toolName: name, input: isObject(args) ? args : {} }) as const
    ),
  ];
  return [{ role: "assistant", content }];
}

async function generate(model: LanguageModelV4, request: ChatRequest, abortSignal: AbortSignal): Promise<Reply> {
  const name = `${model.provider}/${model.modelId}`;
  const tools: ToolSet = Object.fromEntries(
    (request.tools ?? []).map((
      tool,
    ) => [tool.name, { description: tool.description, inputSchema: jsonSchema(tool.parameters) }]),
  );
  const { text, toolCalls, usage, responseMessages, finishReason } = await generateText({
    model,
    instructions: request.system,
    messages: request.messages.flatMap((message) => sdkMessages(message, name)),
    tools: request.tools?.length ? tools : undefined,
    temperature: request.temperature,
    maxOutputTokens: request.maxTokens,
    maxRetries: 0,
    abortSignal,
  });
  const content = responseMessages.find(({ role }) => role === "assistant")?.content;
  // A server that reports no usage must still count against the token budget.
  const estimate = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 4);
  return {
    text,
    calls: toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, args: input })),
    inputTokens: usage.inputTokens ?? estimate(request),
    outputTokens: usage.outputTokens ?? estimate(content ?? ""),
    cachedTokens: usage.inputTokenDetails.cacheReadTokens,
    cutBy: CUT_BY[finishReason],
    native: content === undefined ? undefined : { model: name, content },
  };
}

function asModelError(error: unknown): ModelError {
  if (!APICallError.isInstance(error)) return new ModelError(messageOf(error), true);
  const { statusCode: status, url, message, responseHeaders } = error;
  if (status === undefined) return new ModelError(`could not reach ${url} (${networkReason(error)})`, true);
  const retryAfterMs = Number(responseHeaders?.["retry-after"]) * 1000 || 0;
  // A wrong address shows as a page that is missing, or that is no model's answer.
  const place = status === 404 || status < 400 ? ` from ${url}` : "";
  return new ModelError(
    `HTTP ${status}${place}: ${message}`,
    status < 400 || status >= 500 || status === 429 || status === 408,
    retryAfterMs,
  );
}

export async function providerChat(endpoint: Endpoint): Promise<Chat> {
  const model = await modelAt(endpoint);
  // The SDK holds some Anthropic models to a schema by forcing a tool call; they keep to the prompt without that.
  let takesSchemas = endpoint.provider !== "anthropic";
  const attempt: Chat = async (request, signal) => {
    if (!takesSchemas || !request.answerSchema) return await generate(model, request, signal);
    try {
      return await generate(heldTo(request.answerSchema, model), request, signal);
    } catch (error) {
      if (!APICallError.isInstance(error) || ![400, 422].includes(error.statusCode ?? 0)) throw error;
      takesSchemas = false;
      return await generate(model, request, signal);
    }
  };
  return (request, signal) => attempt(request, signal).catch((error: unknown) => Promise.reject(asModelError(error)));
}
