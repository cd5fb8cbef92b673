import type { Context, Operation, Settings } from "./operation.ts";

/** A value as it may leave through a door. */
export async function cleared<T>(value: T, { redact }: Settings): Promise<T> {
  return redact ? (await import("../analysis/redact.ts")).redactDeep(value) : value;
}

/** Runs an operation for a door. */
export async function perform(
  operation: Operation,
  input: Record<string, unknown>,
  context: Context,
): Promise<unknown> {
  return await cleared(await operation.run(input, context), context.settings);
}
