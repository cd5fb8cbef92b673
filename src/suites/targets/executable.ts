// From a target's `command` to something that can be started.
import path from "node:path";
import process from "node:process";
import { isFile } from "../../system/files.ts";
import type { Environment } from "../../system/process.ts";

export interface Invocation {
  file: string;
  args: string[];
}

const WINDOWS = process.platform === "win32";

/** The running program, which from source is a runtime with a script. */
function ourselves(args: string[]): Invocation {
  const script = process.argv[1] ?? "";
  const fromSource = /^deno(\.exe)?$/.test(path.basename(process.execPath));
  return { file: process.execPath, args: fromSource ? ["run", "-A", script, ...args] : args };
}

/** A path is relative to `folder`, a bare name is looked for on PATH, and `testimony` is this very program. */
export async function findExecutable(
  command: string,
  args: string[],
  folder: string,
  env: Environment,
): Promise<Invocation | null> {
  if (command === "testimony") return ourselves(args);
  const isBare = path.basename(command) === command;
  const folders = isBare ? (env.PATH ?? env.Path ?? "").split(path.delimiter).filter(Boolean) : [folder];
  const endings = WINDOWS && !/\.(exe|com|cmd|bat)$/i.test(command) ? [".exe", ".com", ".cmd", ".bat"] : [""];
  for (const file of folders.flatMap((place) => endings.map((ending) => path.resolve(place, command + ending)))) {
    if (!await isFile(file)) continue;
    // Windows starts a batch file, such as npx.cmd, only through its shell.
    const isBatch = WINDOWS && /\.(cmd|bat)$/i.test(file);
    return isBatch ? { file: "cmd.exe", args: ["/d", "/c", "call", file, ...args] } : { file, args };
  }
  return null;
}

export function notFound(command: string, folder: string): string {
  return path.basename(command) === command
    ? `The command "${command}" is not on PATH. Give only the program there, and its arguments in args.`
    : `The command ${path.resolve(folder, command)} does not exist. Build it, or correct the path.`;
}
