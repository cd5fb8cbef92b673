// The models as one run of one test meets them: live and recorded, or replayed.
import { z } from "zod";
import { canonicalJson, nestsTooDeep } from "../values.ts";
import type { AnswerCache } from "./cache.ts";
import { type ChatRequest, type Message, ModelError, type Reply } from "./chat.ts";
import type { Caller, Gateway } from "./gateway.ts";
import { type Question, readAnswer, requestFor } from "./json-answer.ts";
import { type Facts, keyOf, type Recording } from "./recording.ts";

const recordedReply = z.object({
  text: z.string(),
  calls: z.array(z.object({ name: z.string(), args: z.unknown() })),
  input_tokens: z.number(),
  output_tokens: z.number(),
});

export interface SessionParts extends Omit<Caller, "signal"> {
  gateway: Gateway;
  cache: AnswerCache;
  recording: Recording;
  replay: boolean;
}

function messageFact(message: Message, index: number): [string, unknown] {
  if (message.role === "user") return [`message ${index + 1}, from the user,`, message.text];
  if (message.role === "tool") return [`message ${index + 1}, the result of ${message.call.name},`, message.result];
  const { text, calls } = message.reply;
  return [`message ${index + 1}, from the agent,`, { text, calls: calls.map(({ name, args }) => ({ name, args })) }];
}

function soundReply(reply: Reply): Reply {
  if (nestsTooDeep(reply.calls)) throw new ModelError("the arguments of a tool call nest too deeply", true);
  return reply;
}

export class ModelSession {
  constructor(private readonly parts: SessionParts) {}

  /** One round of the driving model. It is never cached: it is part of what is tested. */
  async drive(models: string[], request: ChatRequest, signal: AbortSignal): Promise<Reply> {
    const { gateway, recording, replay } = this.parts;
    const { redactor } = gateway.project;
    const facts = this.#factsOf({
      "the model": models[0],
      "the system prompt": request.system,
      temperature: request.temperature,
      max_tokens: request.maxTokens,
      ...Object.fromEntries((request.tools ?? []).map(({ name, ...tool }) => [`the tool ${name}`, tool])),
      ...Object.fromEntries(request.messages.map(messageFact)),
    });
    if (replay) {
      const recorded = redactor.restored(await recording.replay("agent", facts, recordedReply));
      const calls = recorded.calls.map((call, index) => ({ ...call, id: `call_${request.turn}_${index}` }));
      return { text: recorded.text, calls, inputTokens: recorded.input_tokens, outputTokens: recorded.output_tokens };
    }
    const reply = await gateway.ask(models, request, soundReply, { ...this.parts, signal });
    recording.add("agent", facts, {
      text: redactor.text(reply.text),
      calls: reply.calls.map(({ name, args }) => ({ name: redactor.text(name), args: redactor.data(args) })),
      input_tokens: reply.inputTokens,
      output_tokens: reply.outputTokens,
    });
    return reply;
  }

  /** A simulator's or a judge's answer. `asides` are shown to it too, but vary too much to identify the question. */
  async consult<T>(
    models: string[],
    question: Question<T>,
    signal: AbortSignal,
    asides: Record<string, unknown> = {},
  ): Promise<T> {
    const { gateway, cache, recording, replay } = this.parts;
    const { redactor } = gateway.project;
    const { purpose, material, shape } = question;
    const facts = this.#factsOf({ "the model": models[0], ...material });
    if (replay) return await recording.replay(purpose, facts, shape);

    const { simulator, judge } = models.some((model) => model.startsWith("fake/")) ? gateway.fakeScript : {};
    const key = keyOf([facts, models, question.instructions, purpose === "sim" ? simulator : judge]);
    const answer = await cache.through(`${purpose}-${key}`, shape, async () => {
      const request = requestFor({ ...question, material: redactor.strings({ ...material, ...asides }) });
      const read = (reply: Reply): T => readAnswer(reply, shape);
      return redactor.strings(await gateway.ask(models, request, read, { ...this.parts, signal }));
    });
    recording.add(purpose, facts, answer);
    return answer;
  }

  #factsOf(values: Record<string, unknown>): Facts {
    const { redactor } = this.parts.gateway.project;
    const facts = Object.entries(values).filter(([, value]) => value !== undefined).map(([label, value]) => {
      const safe = redactor.data(value);
      return [redactor.text(label), typeof safe === "string" ? safe : canonicalJson(safe)];
    });
    return Object.fromEntries(facts);
  }
}
