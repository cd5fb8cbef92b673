// The shape of the answer of `diff`. Its first four fields are testdelta's.
import { z } from "zod";
import { nullableText } from "../shapes.ts";

function byCategory<Value extends z.ZodType>(value: Value) {
  return z.object({
    regressions: value,
    fixes: value,
    added: value,
    removed: value,
    still_failing: value,
    unchanged: value,
    other_changes: value,
    unknown: value.optional().describe("Named by one run only, where the other does not show that it lacks the test"),
  });
}

const statusWord = z.enum(["pass", "fail", "skip"]);

const findingShape = z.object({
  rule: z.enum(["REGRESSION", "FIXED", "REMOVED-PASSING", "ADDED-FAILING"]),
  severity: z.enum(["high", "medium", "low", "info"]),
  test: z.string(),
  evidence: z.string(),
  cause: z.string().optional().describe("The failure in the head, on one line"),
  location: z.object({ file: z.string(), line: z.int().nullable() }).optional(),
});

export const diffShape = z.object({
  verdict: z.enum(["REGRESSED", "NO-REGRESSION", "INCOMPLETE"]),
  summary: z.string(),
  counts: byCategory(z.int()),
  findings: z.array(findingShape),
  silenced: z.array(z.object({ test: z.string(), how: z.enum(["removed", "skipped"]) })),
  cause_changed: z.array(z.object({ test: z.string(), before: nullableText, after: nullableText })),
  warnings: z.array(z.string()),
  tests: byCategory(z.array(z.string())).optional(),
  statuses: z.array(z.object({ test: z.string(), base: statusWord.nullable(), head: statusWord.nullable() })).optional()
    .describe("Of each test that is added, removed, changed otherwise or unknown"),
  next_offset: z.int().optional().describe("Set where a list goes on"),
});

export type StatusWord = z.output<typeof statusWord>;
export type Finding = z.output<typeof findingShape>;
export type DiffResult = z.output<typeof diffShape>;
