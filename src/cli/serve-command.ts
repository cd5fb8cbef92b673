import type { Command } from "commander";
import { realpath } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import type { ServerOptions } from "../mcp/options.ts";
import { ExpectedError } from "../model/errors.ts";
import { productVariable } from "../model/old-names.ts";
import { SERVED_TOOLSETS } from "../operations/catalogue.ts";
import type { Toolset } from "../operations/toolset.ts";
import { isFolder } from "../system/files.ts";
import { examplesHelp, loggerFor } from "./command.ts";
import { collect, declareSettings, once, settingsOf } from "./flags.ts";
import { printRemark } from "./output.ts";
import type { Invocation } from "./program.ts";

interface ServeFlags {
  toolsets?: string[];
  readOnly?: boolean;
  cwd?: string;
  http?: string;
  httpPath?: string;
  httpToken?: string;
  httpInsecure?: boolean;
  httpAllowHost?: string[];
}

const TOOLSET_NAMES = SERVED_TOOLSETS.map(({ name }) => name);

function chosenToolsets(names: string[] = TOOLSET_NAMES): Toolset[] {
  const unknown = names.find((name) => !TOOLSET_NAMES.includes(name));
  if (unknown === undefined) return SERVED_TOOLSETS.filter(({ name }) => names.includes(name));
  throw new ExpectedError("UsageError", `There is no toolset "${unknown}". Choose from: ${TOOLSET_NAMES.join(", ")}.`);
}

async function servedFolder(given = "."): Promise<string> {
  const folder = path.resolve(given);
  if (await isFolder(folder)) return await realpath(folder);
  throw new ExpectedError("ProjectPathNotFoundError", `--cwd ${folder} is not a folder. Name the project's folder.`);
}

async function serve(options: ServerOptions, flags: ServeFlags): Promise<void> {
  const { http: address, httpPath, httpToken, httpInsecure, httpAllowHost } = flags;
  if (address === undefined) {
    if ([httpPath, httpToken, httpInsecure, httpAllowHost].some((flag) => flag !== undefined)) {
      throw new ExpectedError("UsageError", "The --http-* flags need --http HOST:PORT.");
    }
    const { serveOverStdio } = await import("../mcp/stdio.ts");
    return await serveOverStdio(options);
  }
  // An unset shell variable must not open the server to everyone.
  if (httpToken?.trim() === "") throw new ExpectedError("UsageError", "--http-token is empty. Give a token.");
  const token = httpToken ?? productVariable(process.env, "MCP_TOKEN");
  const { serveOverHttp } = await import("../mcp/http/serve.ts");
  const access = {
    token: token?.trim() || undefined,
    allowedHosts: httpAllowHost ?? [],
    insecure: httpInsecure ?? false,
  };
  await serveOverHttp(options, { address, path: httpPath ?? "/mcp", ...access });
}

/** Adds `mcp`, or the command under a toolset's own word that serves that toolset alone. */
export function addServeCommand(parent: Command, invocation: Invocation, only?: Toolset): void {
  const command = parent.command(only?.group?.serveCommand ?? "mcp")
    .description(only ? `Serve the ${only.name} tools over MCP` : "Serve the tools over MCP")
    .option("--cwd <folder>", "The folder against which relative paths resolve", once(String))
    .option("--read-only", "Leave out the tools that run or write, and never start pytest")
    .option("--http <host:port>", "Serve streamable HTTP in place of stdio; paths then stay inside --cwd", once(String))
    .option("--http-path <path>", "The endpoint's path (default: /mcp)", once(String))
    .option("--http-token <token>", "Require this bearer token (default: TESTIMONY_MCP_TOKEN)", once(String))
    .option("--http-allow-host <name>", "Also accept this name as Host and Origin; can be repeated", collect(true))
    .option("--http-insecure", "Listen beyond loopback without a token");
  if (!only) {
    command.option("--toolsets <a,b>", `Serve only these of: ${TOOLSET_NAMES.join(", ")}`, collect(true));
    declareSettings(command, ["db", "config", "vars", "envFile"]);
    command.addHelpText("after", examplesHelp(["testimony mcp", "testimony mcp --toolsets evidence,diff --read-only"]));
  }

  command.action(async (flags: ServeFlags) => {
    const options: ServerOptions = {
      toolsets: only ? [only] : chosenToolsets(flags.toolsets),
      readOnly: flags.readOnly ?? false,
      cwd: await servedFolder(flags.cwd),
      settings: settingsOf(command),
      signal: invocation.signal,
      log: loggerFor(command),
      announce: printRemark,
    };
    await serve(options, flags);
  });
}
