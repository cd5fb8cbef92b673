// What the two tools that give a failure in full both say of it.
import { z } from "zod";
import type { TestResult } from "../../model/run.ts";
import { tailOrNull } from "../../model/text.ts";
import { nullableText } from "../shapes.ts";

export const failureFieldsShape = z.object({
  nodeid: z.string(),
  outcome: z.enum(["failed", "error"]),
  error_type: nullableText,
  message: nullableText,
  traceback: nullableText,
  actual: nullableText,
  expected: nullableText,
});

export function failureFields(
  { id, status, failure }: TestResult,
  maxChars: number,
): z.infer<typeof failureFieldsShape> {
  return {
    nodeid: id,
    outcome: status === "error" ? "error" : "failed",
    error_type: failure?.error_type ?? null,
    message: failure?.message ?? null,
    traceback: tailOrNull(failure?.traceback, maxChars),
    actual: tailOrNull(failure?.actual, maxChars),
    expected: tailOrNull(failure?.expected, maxChars),
  };
}
