// The pieces from which the shapes of suite and project files are made.
import { z } from "zod";
import { parseDuration } from "../../model/time.ts";

export interface KeyRules {
  /** A block without any of these keys says nothing. */
  oneOf?: string[];
  /** Each key is a check, so one left without a value is an error and not a key left out. */
  checks?: boolean;
  /** Keys of tamesu that we do not implement, each with its consequence. The tests still hold: a warning. */
  ignored?: Record<string, string>;
  /** Likewise, but without these a test could pass unchecked: an error. */
  refused?: Record<string, string>;
}

const rulesBySchema = new WeakMap<z.core.$ZodType, KeyRules>();

/** A mapping with fixed keys. */
export function block<Shape extends z.ZodRawShape>(
  shape: Shape,
  rules: KeyRules = {},
): z.ZodObject<z.core.util.Writeable<Shape>, z.core.$strict> {
  const schema = z.strictObject(shape);
  rulesBySchema.set(schema, rules);
  return schema;
}

export function allBecause(reason: string, keys: string): Record<string, string> {
  return Object.fromEntries(keys.split(" ").map((key) => [key, reason]));
}

export const OTHER_TARGETS = "it is for targets other than mcp and model";

/** `describe` copies a schema, so the original is asked too. */
export function rulesOf(schema: z.core.$ZodType): KeyRules {
  return rulesBySchema.get(schema) ?? (schema._zod.parent ? rulesOf(schema._zod.parent) : {});
}

export const name = z.string().min(1);
export const texts = z.array(z.string());
export const textMap = z.record(z.string(), z.string());
export const jsonMap = z.record(z.string(), z.unknown());
export const count = z.int().min(1);

/** Read as milliseconds. */
export const duration = z.string().transform((text, context) => {
  const ms = parseDuration(text);
  if (ms === null) context.addIssue(`"${text}" is no duration. Write it like 500ms, 30s or 1h30m`);
  return ms ?? 0;
});

export const timeLimit = duration.refine((ms) => ms > 0, "Must be longer than zero");
