import { existsSync } from "node:fs";
import path from "node:path";
import { join } from "shlex";
import { parseNodeId } from "../../model/node-id.ts";
import { withoutSelection } from "../../sources/failures/selection.ts";
import { isInside, relativeTo } from "../../system/files.ts";
import type { Setup } from "./lab.ts";
import type { Subject } from "./subject.ts";

function namesTests(arg: string, root: string): boolean {
  const file = path.resolve(root, parseNodeId(arg).file);
  const isFolder = existsSync(`${file}${path.sep}.`);
  return !arg.startsWith("-") && (arg.includes("::") || file.endsWith(".py") || isFolder);
}

/** What to type in the project's root to run an experiment on the user's own tree. */
export function commandFor({ lab, test, target }: Subject, { before = [], imports = [], hashSeed }: Setup): string {
  const { launcher: { program, args }, project: { root } } = lab.sandbox;
  const python = isInside(root, program) ? relativeTo(root, program) : program;
  const options = withoutSelection(target.args).filter((arg) => !namesTests(arg, root));
  const tests = [...before, test];
  const importsOnly = imports.filter((file) => !tests.some((id) => id.startsWith(`${file}::`)));
  const selection = [...importsOnly.flatMap((file) => [file, `--deselect=${file}::`]), ...tests];
  const words = [python, ...args, ...options, ...selection.length > 1 ? lab.flagsForOrder : [], ...selection];
  return `${hashSeed ? `PYTHONHASHSEED=${hashSeed} ` : ""}${join(words)}`;
}
