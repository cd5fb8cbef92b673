// Finding programs as a shell would, this one included, and what Windows needs in order to start them.
import { statSync } from "node:fs";
import path from "node:path";
import process from "node:process";

export type Environment = Record<string, string | undefined>;

export interface CommandLine {
  file: string;
  args: string[];
}

const WINDOWS_ENDINGS = [".com", ".exe", ".bat", ".cmd"];

/** Windows ignores case in names, and a copy of its environment does not. The spelling that was set last wins. */
export function definedVariables(env: Environment, platform: string): Record<string, string> {
  const byName = new Map(
    Object.entries(env).map((pair) => [platform === "win32" ? pair[0].toUpperCase() : pair[0], pair]),
  );
  return Object.fromEntries(
    [...byName.values()].flatMap(([name, value]) => value === undefined ? [] : [[name, value]]),
  );
}

function windowsVariable(env: Environment, name: string): string | undefined {
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
}

/** The folders on PATH, whose entries Windows allows to be quoted. */
export function searchFolders(env: Environment, platform: string): string[] {
  const entries = platform === "win32"
    ? windowsVariable(env, "PATH")?.replaceAll('"', "").split(";")
    : env.PATH?.split(":");
  return entries?.filter(Boolean) ?? [];
}

/** The files that a command could mean, in the order of the search. A bare name is looked for on PATH alone. */
export function programCandidates(command: string, cwd: string, env: Environment, platform: string): string[] {
  const windows = platform === "win32";
  const { basename, extname, resolve } = windows ? path.win32 : path.posix;
  const folders = basename(command) === command ? searchFolders(env, platform) : [cwd];
  const endings = windows && !WINDOWS_ENDINGS.includes(extname(command).toLowerCase()) ? WINDOWS_ENDINGS : [""];
  return folders.flatMap((folder) => endings.map((ending) => resolve(cwd, folder, command + ending)));
}

function canStart(file: string): boolean {
  try {
    const stats = statSync(file);
    return stats.isFile() && (process.platform === "win32" || (stats.mode & 0o111) !== 0);
  } catch {
    return false;
  }
}

export function findProgram(command: string, cwd: string, env: Environment): string | undefined {
  return programCandidates(command, cwd, env, process.platform).find(canStart);
}

/** One of Windows' own programs, which a scrubbed PATH may not lead to. */
function windowsProgram(name: string, env: Environment): string {
  return path.win32.join(windowsVariable(env, "SYSTEMROOT") ?? "C:\\Windows", "System32", name);
}

/** Windows has no process groups to signal, so its own taskkill ends a process together with its descendants. */
export function windowsTreeKill(pid: number, env: Environment): CommandLine {
  return { file: windowsProgram("taskkill.exe", env), args: ["/pid", String(pid), "/T", "/F"] };
}

/**
 * Inside quotes cmd.exe still expands %NAME%, and has no escape for it. `%cd:~,%` expands to nothing, and so parts
 * each percent sign from what follows it.
 */
function quoteForCmd(arg: string): string {
  if (/[\r\n]/.test(arg)) {
    throw Object.assign(new Error("a batch file cannot be given an argument with a line break"), { code: "EINVAL" });
  }
  if (/^[\w.:/\\@+-]+$/.test(arg)) return arg;
  const escaped = `${arg}"`.replace(/\\+"?|"/g, (run) => run.endsWith('"') ? `${run.slice(0, -1).repeat(2)}""` : run);
  return `"${escaped.slice(0, -1).replaceAll("%", "%%cd:~,%")}`;
}

/** Windows starts a batch file, such as npx.cmd or poetry.bat, only through cmd.exe, which has its own quoting. */
export function windowsCommandLine({ file, args }: CommandLine, env: Environment): CommandLine & { verbatim: boolean } {
  if (!/\.(?:bat|cmd)$/i.test(file)) return { file, args, verbatim: false };
  const line = `"${[file, ...args].map(quoteForCmd).join(" ")}"`;
  return { file: windowsProgram("cmd.exe", env), args: ["/d", "/e:on", "/v:off", "/s", "/c", line], verbatim: true };
}

/** How to start this very program again. From source it is a runtime with a script. */
export function ownCommandLine(args: string[]): CommandLine {
  const fromSource = /^deno(?:\.exe)?$/i.test(path.basename(process.execPath));
  return { file: process.execPath, args: fromSource ? ["run", "-A", process.argv[1] ?? "", ...args] : args };
}
