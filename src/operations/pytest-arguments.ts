import path from "node:path";
import { parseNodeId } from "../model/node-id.ts";
import { confine } from "../system/confinement.ts";
import { isInside, relativeTo, statOrNull } from "../system/files.ts";
import type { Context } from "./operation.ts";

async function fromRoot(arg: string, root: string, cwd: string): Promise<string> {
  const { file } = parseNodeId(arg);
  if (!/[\\/]|\.py$/.test(file) || arg.startsWith("-") || await statOrNull(path.resolve(root, file))) return arg;
  const meant = path.resolve(cwd, file);
  return isInside(root, meant) && await statOrNull(meant) ? relativeTo(root, meant) + arg.slice(file.length) : arg;
}

/**
 * pytest runs in the project's root, so a test that the caller names from another folder is renamed. Over HTTP,
 * whatever could be a path must stay inside the served folder: an argument, or the value of `--option=`, `-c` or `-o`.
 */
export async function argumentsForRoot(args: string[], root: string, { cwd, confinedTo }: Context): Promise<string[]> {
  for (const arg of confinedTo === undefined ? [] : args) {
    for (const part of parseNodeId(arg).file.replace(/^-[a-z]|^@/i, "").split(/[=:\s](?![\\])/)) {
      await confine(/^[~$]/.test(part) ? path.parse(root).root : path.resolve(root, part), confinedTo);
    }
  }
  return await Promise.all(args.map((arg) => fromRoot(arg, root, cwd)));
}
