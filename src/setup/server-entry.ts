// The command by which a client starts this program as its server.
import { realpath } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { asArray, type JsonObject } from "../model/json.ts";
import { isInside } from "../system/files.ts";
import { ownCommandLine, programCandidates } from "../system/programs.ts";
import { type Client, SERVER_NAME } from "./clients.ts";
import type { Entry } from "./config/syntax.ts";

const SERVING_WORDS = ["mcp", "ledger", "suite"];
const GLOBAL_FLAGS = ["--redact", "--verbose", "-v"];

/** Homebrew and Scoop install into a folder named after the version, and keep a link that follows upgrades. */
export function versionlessPath(file: string): string {
  return file.replace(/\/Cellar\/testimony\/[^/]+\//, "/opt/testimony/")
    .replace(/(\\apps\\testimony\\)[^\\]+\\/i, "$1current\\");
}

export async function isThisProgram(file: string): Promise<boolean> {
  return await realpath(file).catch(() => null) === await realpath(process.execPath);
}

async function lastingPath(file: string): Promise<string> {
  const onPath = programCandidates(SERVER_NAME, process.cwd(), process.env, process.platform);
  for (const candidate of [...onPath, versionlessPath(file)]) if (await isThisProgram(candidate)) return candidate;
  return file;
}

/** The flags that the user has given the server stay, whatever started it before. */
export function chosenArguments(existing: JsonObject | undefined): string[] | undefined {
  const args = asArray(existing?.args).map(String);
  const start = args.findIndex((arg) => SERVING_WORDS.includes(arg));
  return start < 0 ? undefined : args.filter((arg, index) => index >= start || GLOBAL_FLAGS.includes(arg));
}

/** A `--cwd` outside the project, as a project that was moved or copied has. The server would answer for another tree. */
export function strayFolder(args: string[], folder: string): string | undefined {
  const served = args.find((_, index) => args[index - 1] === "--cwd");
  return served && path.isAbsolute(served) && !isInside(folder, served) ? served : undefined;
}

export async function serverEntry(client: Client, folder: string, existing?: JsonObject): Promise<Entry> {
  const usual = client.needsCwd ? ["mcp", "--cwd", folder] : ["mcp"];
  const chosen = chosenArguments(existing) ?? usual;
  const stray = client.needsCwd && strayFolder(chosen, folder);
  const { file, args } = ownCommandLine(chosen.map((arg) => arg === stray ? folder : arg));
  return { ...client.extras, command: await lastingPath(file), args };
}

/** The address in an entry that reaches a server over HTTP, and so starts nothing. */
export function addressOf(entry: JsonObject | undefined): unknown {
  return entry?.url ?? entry?.httpUrl;
}
