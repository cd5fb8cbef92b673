import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

export const ROOT: string = path.dirname(path.dirname(fileURLToPath(import.meta.url)));
export const DENO: string = process.execPath;

/** Runs a command in the repository with its output shown, and says whether it succeeded. */
export function succeeds(command: string, args: string[], options: SpawnSyncOptions = {}): boolean {
  return spawnSync(command, args, { cwd: ROOT, stdio: "inherit", ...options }).status === 0;
}

export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

export function mustRun(command: string, args: string[], options?: SpawnSyncOptions): void {
  if (!succeeds(command, args, options)) fail(`Failed: ${[command, ...args].join(" ")}`);
}
