import type { Context } from "./operation.ts";

/** The `stamp` of an operation that may run a project's tests. */
export async function projectStamp(
  input: { path?: string; run_id?: string },
  context: Context,
  atRest: boolean,
): Promise<string> {
  const { stampOfPath } = await import("../sources/edit-stamp.ts");
  return input.run_id ? "" : await stampOfPath(input.path, context, atRest);
}
