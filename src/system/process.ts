// Child processes that can always be ended together with everything they started.
import { type ChildProcess, spawn, spawnSync, type StdioOptions } from "node:child_process";
import process from "node:process";
import { StringDecoder } from "node:string_decoder";
import { cancelled } from "../model/errors.ts";
import { LONGEST_TIMER_MS } from "../model/time.ts";
import { descendantsOf, processTable } from "./process-table.ts";
import { definedVariables, type Environment, findProgram, windowsCommandLine, windowsTreeKill } from "./programs.ts";

export type { Environment };

export interface SpawnOptions {
  cwd: string;
  /** The whole environment of the child. By default, ours. */
  env?: Environment;
  /** Ends the child even if we are killed outright. For anything that may run long. */
  tethered?: boolean;
  /** An open file that takes both output streams in place of pipes. */
  outputDescriptor?: number;
}

export interface RunOptions extends SpawnOptions {
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** A last look at the process and its descendants before a timeout kills them. */
  beforeTimeout?(tree: number[]): Promise<void>;
  signal?: AbortSignal;
}

export interface Finished {
  /** Null when a signal ended the process. */
  exitCode: number | null;
  signal: string | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

/** How long a descendant that escaped the kill may hold the output pipes open. */
const PIPE_GRACE_MS = 500;
const running = new Set<ChildProcess>();

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

export function killTree(child: ChildProcess): void {
  if (child.pid === undefined || !running.delete(child)) return;
  const alive = child.exitCode === null && child.signalCode === null;
  if (process.platform === "win32") {
    if (!alive) return;
    const { file, args } = windowsTreeKill(child.pid, process.env);
    const { status } = spawnSync(file, args, { windowsHide: true });
    if (status !== 0) kill(child.pid);
    return;
  }
  // A descendant that started its own session has left the process group, but is still found through its parent.
  const descendants = alive ? descendantsOf(child.pid, processTable()) : [];
  for (const pid of [-child.pid, ...descendants]) kill(pid);
}

export function killAllChildren(): void {
  for (const child of running) killTree(child);
}

/** No handler of ours runs after `kill -9`, so a shell waits for our end of a pipe to close and then ends the group. */
function tether(child: ChildProcess): void {
  if (child.pid === undefined || process.platform === "win32") return;
  const watcher = spawn("/bin/sh", ["-c", 'read -r line; kill -9 "-$0"', String(child.pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => {});
  child.once("exit", () => {
    watcher.kill("SIGKILL");
    watcher.once("exit", () => watcher.stdin?.destroy());
  });
}

/** Left to itself, Windows would miss a batch file on PATH, and prefer a program in the project's own folder. */
function spawnOnWindows(
  command: string,
  args: string[],
  { cwd, env, stdio }: { cwd: string; env: Environment; stdio: StdioOptions },
): ChildProcess {
  const line = windowsCommandLine({ file: findProgram(command, cwd, env) ?? command, args }, process.env);
  return spawn(line.file, line.args, { cwd, env, stdio, windowsHide: true, windowsVerbatimArguments: line.verbatim });
}

/** Starts a process in a group of its own, with its streams piped. When it exits, so does the rest of its group. */
export function spawnTree(
  command: string,
  args: string[],
  { cwd, env, tethered, outputDescriptor }: SpawnOptions,
): ChildProcess {
  const stdio: StdioOptions = ["pipe", outputDescriptor ?? "pipe", outputDescriptor ?? "pipe"];
  const options = { cwd, env: definedVariables(env ?? process.env, process.platform), stdio };
  const child = process.platform === "win32"
    ? spawnOnWindows(command, args, options)
    : spawn(command, args, { ...options, detached: true });
  running.add(child);
  if (tethered) tether(child);
  child.once("exit", () => killTree(child));
  child.once("error", () => running.delete(child));
  // A child that exits without reading its input is no error of ours.
  child.stdin?.on("error", () => {});
  return child;
}

/** Runs a command to its end. Rejects with the system's error if it cannot start, and with `CancelledError`. */
export function runProcess(command: string, args: string[], options: RunOptions): Promise<Finished> {
  return new Promise((resolve, reject) => {
    if (options.signal?.aborted) return reject(cancelled());
    const child = spawnTree(command, args, options);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      const decoder = new StringDecoder("utf8");
      child[stream]?.on("data", (bytes: Uint8Array) => {
        output[stream] += decoder.write(bytes);
      });
    }
    child.stdin?.end(options.input);

    let timedOut = false;
    const stop = (): void => killTree(child);
    const expire = (): void => {
      timedOut = true;
      const tree = child.pid === undefined ? [] : [child.pid, ...descendantsOf(child.pid, processTable())];
      Promise.resolve(options.beforeTimeout?.(tree)).then(stop, stop);
    };
    let timer = options.timeoutMs ? setTimeout(expire, Math.min(options.timeoutMs, LONGEST_TIMER_MS)) : undefined;
    options.signal?.addEventListener("abort", stop);

    const release = (): void => {
      clearTimeout(timer);
      options.signal?.removeEventListener("abort", stop);
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const finish = (): void => {
      release();
      if (options.signal?.aborted) reject(cancelled());
      else resolve({ exitCode: child.exitCode, signal: child.signalCode, timedOut, ...output });
    };
    child.once("error", (error) => {
      release();
      reject(error);
    });
    child.once("exit", () => {
      clearTimeout(timer);
      timer = setTimeout(finish, PIPE_GRACE_MS);
    });
    child.once("close", finish);
  });
}
