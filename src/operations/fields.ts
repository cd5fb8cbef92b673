// An operation's inputs as plain descriptions, from which the flags, prompts and reference pages are made.
import { z } from "zod";
import type { Operation } from "./operation.ts";

export interface Field {
  key: string;
  /** Of the value, or of each item of a list. */
  type: "string" | "number" | "boolean";
  list: boolean;
  required: boolean;
  description: string;
  choices?: string[];
  fallback?: unknown;
}

function fieldOf(key: string, schema: z.core.$ZodType): Field {
  const field: Field = { key, type: "string", list: false, required: true, description: "" };
  let inner = schema;
  for (;;) {
    field.description ||= z.globalRegistry.get(inner)?.description ?? "";
    if (inner instanceof z.ZodDefault) field.fallback = inner.def.defaultValue;
    if (inner instanceof z.ZodArray) field.list = true;
    else if (inner instanceof z.ZodDefault || inner instanceof z.ZodOptional) field.required = false;
    else break;
    inner = inner.unwrap();
  }
  if (inner instanceof z.ZodNumber) field.type = "number";
  if (inner instanceof z.ZodBoolean) field.type = "boolean";
  if (inner instanceof z.ZodEnum) field.choices = inner.options.map(String);
  return field;
}

export function fieldsOf(schema: Operation["input"]): Field[] {
  return Object.entries(schema.shape).map(([key, value]) => fieldOf(key, value));
}
