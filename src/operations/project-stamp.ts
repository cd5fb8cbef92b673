import type { Context } from "./operation.ts";

/** The `stamp` of an operation that may run a project's tests. */
export async function projectStamp(
  input: { path?: string; paths?: string[]; run_id?: string; raw_text?: string },
  context: Context,
  atRest: boolean,
): Promise<string> {
  if (input.run_id || input.raw_text !== undefined) return "";
  const { stampOfPath } = await import("../sources/edit-stamp.ts");
  const [first, ...others] = [input.path ?? [], input.paths ?? []].flat();
  return (await Promise.all([first, ...others].map((given) => stampOfPath(given, context, atRest)))).join();
}
