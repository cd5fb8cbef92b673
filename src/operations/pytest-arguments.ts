import path from "node:path";
import { ExpectedError } from "../model/errors.ts";
import { parseNodeId } from "../model/node-id.ts";
import type { Place } from "../pytest/project.ts";
import { confine } from "../system/confinement.ts";
import { isInside, relativeTo, statOrNull } from "../system/files.ts";

async function fromRoot(arg: string, root: string, cwd: string): Promise<string> {
  const { file } = parseNodeId(arg);
  if (!/[\\/]|\.py$/.test(file) || arg.startsWith("-") || await statOrNull(path.resolve(root, file))) return arg;
  const meant = path.resolve(cwd, file);
  return isInside(root, meant) && await statOrNull(meant) ? relativeTo(root, meant) + arg.slice(file.length) : arg;
}

/** Each way in which pytest or a plugin could take a path from an argument: whole, after a flag, or word by word. */
function possiblePaths(arg: string): string[] {
  if (!arg.startsWith("-") && /^[^=]*::/.test(arg)) return [parseNodeId(arg).file];
  const words = [arg, arg.slice(arg.indexOf("=") + 1), ...arg.split(/[=:](?!\\)|[\s,'"]/)];
  // In `-qcFILE`, any of the letters may be the flag that takes the rest.
  const afterFlags = (word: string): string[] =>
    [.../^-[a-z]{1,20}/i.exec(word)?.[0].slice(1) ?? ""].map((_, index) => word.slice(index + 2));
  return words.flatMap((word) => [word, ...afterFlags(word)]);
}

async function confineArgument(arg: string, root: string, confinedTo: string): Promise<void> {
  for (const file of possiblePaths(arg)) {
    // Where these lead is not ours to see: a file of more arguments, a home, a variable, and `..` after a link.
    if (/^[@~]|\$[\w{]|(?<!^|^\.|\.\.)[\\/]\.\.(?:[\\/]|$)/.test(file)) {
      const advice = "Write each path plainly, without @, ~, $ or an inner /../.";
      throw new ExpectedError("PathOutsideRootError", `${arg} may lead outside the served folder. ${advice}`);
    }
    await confine(path.resolve(root, file), confinedTo);
    if (!/[*?[]/.test(file)) continue;
    // pytest expands the wildcards of `testpaths`, and they may match a link.
    const { glob } = await import("tinyglobby");
    const matches = await glob(file, { cwd: root, onlyFiles: false, expandDirectories: false });
    for (const match of matches) await confine(path.resolve(root, match), confinedTo);
  }
}

/**
 * pytest runs in the project's root, so a test that the caller names from another folder is renamed. Over HTTP,
 * whatever could be a path must stay inside the served folder.
 */
export async function argumentsForRoot(args: string[], root: string, { cwd, confinedTo }: Place): Promise<string[]> {
  if (confinedTo !== undefined) { for (const arg of args) await confineArgument(arg, root, confinedTo); }
  return await Promise.all(args.map((arg) => fromRoot(arg, root, cwd)));
}
