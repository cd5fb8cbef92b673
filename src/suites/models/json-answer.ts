// Asking a model for JSON of a known shape.
import { z } from "zod";
import { asObject } from "../../model/json.ts";
import { nestsTooDeep, parseJson } from "../values.ts";
import { type ChatRequest, ModelError, type Purpose, type Reply } from "./chat.ts";

export interface Question<T> {
  purpose: Purpose;
  instructions: string;
  /** Given to the model as JSON, so that nothing in it can pose as an instruction of ours. */
  material: Record<string, unknown>;
  shape: z.ZodType<T>;
  temperature?: number;
  turn?: number;
}

export function requestFor<T>({ instructions, material, shape, ...settings }: Question<T>): ChatRequest {
  // A default is our leniency in reading. Providers refuse it in a schema, and it would hint at an answer.
  const schema = z.toJSONSchema(shape, { override: ({ jsonSchema }) => void delete jsonSchema.default });
  const { $schema: _, ...answerSchema } = asObject(schema);
  const system = `${instructions}\nAnswer with one JSON object and nothing else. Its schema: ${
    JSON.stringify(answerSchema)
  }`;
  return { ...settings, system, answerSchema, messages: [{ role: "user", text: JSON.stringify(material, null, 1) }] };
}

/** Models wrap JSON in fences, sentences and thoughts. Two objects, or half of one, are no answer. */
export function readAnswer<T>({ text }: Reply, shape: z.ZodType<T>): T {
  const said = text.replace(/^\s*<think>.*?(?:<\/think>|$)/s, "");
  const value = parseJson(said.slice(said.indexOf("{"), said.lastIndexOf("}") + 1));
  const answer = nestsTooDeep(value) ? undefined : shape.safeParse(value).data;
  if (answer !== undefined) return answer;
  throw new ModelError(`the answer is not the JSON that was asked for: ${text.trim() || "it is empty"}`, true);
}
