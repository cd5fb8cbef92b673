import type { Context, Operation } from "./operation.ts";

/** Runs an operation for a door. */
export async function perform(
  operation: Operation,
  input: Record<string, unknown>,
  context: Context,
): Promise<unknown> {
  const result = await operation.run(input, context);
  if (!context.settings.redact) return result;
  const { redactDeep } = await import("../analysis/redact.ts");
  return redactDeep(result);
}
