// Drives the compiled binary as a user would: in a scrubbed environment, with no Node or Deno on its PATH.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { ROOT } from "../../scripts/shell.ts";

const WINDOWS = process.platform === "win32";
const SYSTEM_TOOLS = ["git", "sh", "bash", "env", "sleep", "cat", "head", "uname", "dirname", "basename", "sed"];

export const BINARY = path.resolve(ROOT, process.env.TESTIMONY_BINARY ?? `dist/testimony${WINDOWS ? ".exe" : ""}`);

function pathWithoutRuntimes() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  if (WINDOWS) {
    const hasRuntime = (folder: string) =>
      ["node", "deno", "python"].some((name) => existsSync(`${folder}/${name}.exe`));
    return folders.filter((folder) => !hasRuntime(folder)).join(path.delimiter);
  }
  const links = path.join(ROOT, ".cache", "bin");
  mkdirSync(links, { recursive: true });
  for (const tool of SYSTEM_TOOLS) {
    const found = folders.map((folder) => path.join(folder, tool)).find(existsSync);
    try {
      if (found) symlinkSync(found, path.join(links, tool));
    } catch {
      // Another test file made the link first.
    }
  }
  return links;
}

export const ENVIRONMENT: Record<string, string> = {
  PATH: pathWithoutRuntimes(),
  HOME: path.join(ROOT, ".cache", "home"),
  ...(WINDOWS ? { SYSTEMROOT: process.env.SYSTEMROOT ?? "", TEMP: tmpdir() } : { LANG: "C.UTF-8" }),
};

export interface CliOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
}

export function startCli(args: string[], { cwd = ROOT, env }: CliOptions = {}) {
  return spawn(BINARY, args, { cwd, env: { ...ENVIRONMENT, ...env } });
}

export function cli(args: string[], options: CliOptions = {}) {
  const child = startCli(args, options);
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => output.stdout += text);
  child.stderr.setEncoding("utf8").on("data", (text) => output.stderr += text);
  child.stdin.on("error", () => {}).end(options.stdin);
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
}

/** Runs a command with `--json` and returns its parsed result beside the exit code. */
export async function cliJson(args: string[], options?: CliOptions) {
  const separator = args.includes("--") ? args.indexOf("--") : args.length;
  const { code, stdout, stderr } = await cli(args.toSpliced(separator, 0, "--json"), options);
  assert.ok(stdout, `testimony ${args.join(" ")} printed nothing and exited ${code}: ${stderr}`);
  return { code, result: JSON.parse(stdout), stderr };
}
