import { z } from "zod";

export const findingShape = z.object({
  rule: z.string(),
  severity: z.enum(["error", "warning"]).describe("An error breaks a client; a warning costs its model attention"),
  tool: z.string().nullable(),
  path: z.string().nullable().describe("The place in the tool's definition"),
  message: z.string(),
});

export type Finding = z.output<typeof findingShape>;

export function finding(
  severity: Finding["severity"],
  rule: string,
  message: string,
  tool: string | null = null,
  path: string | null = null,
): Finding {
  return { rule, severity, tool, path, message };
}
