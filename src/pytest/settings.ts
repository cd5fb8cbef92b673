// The `pytest:` block of testimony.yaml. MCP clients scrub the environment, so what a run needs is written here.
import path from "node:path";
import { z } from "zod";
import { ExpectedError, messageOf } from "../model/errors.ts";
import { asObject } from "../model/json.ts";
import { firstLine } from "../model/text.ts";
import { parseTimeout } from "../model/time.ts";
import { findConfigFile } from "../system/config-file.ts";
import { readEnvFile } from "../system/env-file.ts";
import { expandHome, readTextOrNull } from "../system/files.ts";
import type { Environment } from "../system/process.ts";
import { wordsOf } from "./config.ts";

const words = z.union([z.string(), z.array(z.union([z.string(), z.number()]))]);

export const pytestSettingsShape = z.strictObject({
  interpreter: z.string().describe("The Python to run, relative to this file or a name on PATH").optional(),
  command: words.describe("A wrapper that starts pytest, such as `uv run pytest`").optional(),
  args: words.describe("Arguments for every run").optional(),
  env: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).describe("Environment variables")
    .optional(),
  env_file: z.string().describe("A dotenv file, relative to this file").optional(),
  timeout: z.union([z.number().positive(), z.string()]).describe("Seconds, or a duration such as `10m`").optional(),
});

export interface PytestSettings {
  /** The files that these settings came from. */
  files: string[];
  interpreter?: string;
  command?: string[];
  args: string[];
  env: Environment;
  timeoutSeconds?: number;
}

function secondsOf(timeout: number | string): number {
  const ms = parseTimeout(String(timeout));
  if (ms) return ms / 1000;
  throw new Error(`pytest.timeout: "${timeout}" is no duration. Write seconds, or something like 10m`);
}

/** A path is relative to the config file; a bare name is left for PATH. */
export function programPath(program: string, folder: string): string {
  return /[\\/]/.test(program) ? path.resolve(folder, expandHome(program)) : program;
}

async function parseSettings(text: string, file: string): Promise<PytestSettings> {
  const { parse } = await import("../system/yaml.ts");
  const parsed = pytestSettingsShape.safeParse(asObject(parse(text, { logLevel: "error" })).pytest ?? {});
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) => `${["pytest", ...issue.path].join(".")}: ${issue.message}`);
    throw new Error(`${problems.join("; ")}. The keys are ${Object.keys(pytestSettingsShape.shape).join(", ")}`);
  }
  const { interpreter, command, args, env = {}, env_file, timeout } = parsed.data;
  const folder = path.dirname(file);
  const envFile = env_file && path.resolve(folder, env_file);
  const [program, ...programArgs] = wordsOf(command);
  return {
    files: envFile ? [file, envFile] : [file],
    interpreter: interpreter && programPath(interpreter, folder),
    command: program ? [programPath(program, folder), ...programArgs] : undefined,
    args: wordsOf(args),
    env: {
      ...envFile && await readEnvFile(envFile),
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)])),
    },
    timeoutSeconds: timeout === undefined ? undefined : secondsOf(timeout),
  };
}

/** The settings in the first of the folders that has a config file. */
export async function readSettings(folders: string[]): Promise<PytestSettings> {
  for (const folder of folders) {
    const file = await findConfigFile(folder);
    if (file === null) continue;
    try {
      return await parseSettings(await readTextOrNull(file) ?? "", file);
    } catch (error) {
      const reason = firstLine(messageOf(error), 600).replace(/[.:]$/, "");
      throw new ExpectedError("ConfigParseError", `${file}: ${reason}.`, { cause: error });
    }
  }
  return { files: [], args: [], env: {} };
}
