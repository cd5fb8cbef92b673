import type { z } from "zod";
import { ExpectedError } from "../model/errors.ts";

/** Validates a caller's arguments. `spell` gives an input's name as that caller writes it. */
export function parseInput<Schema extends z.ZodObject>(
  schema: Schema,
  values: Record<string, unknown>,
  spell: (key: string) => string = (key) => key,
): z.output<Schema> {
  const parsed = schema.safeParse(values);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => {
    if (issue.code === "unrecognized_keys") {
      return `Unknown argument ${issue.keys.join(", ")}. The arguments are: ${Object.keys(schema.shape).join(", ")}.`;
    }
    const key = String(issue.path[0]);
    return values[key] === undefined ? `${spell(key)} is required.` : `${spell(key)}: ${issue.message}.`;
  });
  throw new ExpectedError("UsageError", problems.join(" "));
}
