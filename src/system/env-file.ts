import { parseEnv } from "node:util";
import { ExpectedError } from "../model/errors.ts";
import { readTextOrNull } from "./files.ts";
import type { Environment } from "./process.ts";

export async function readEnvFile(file: string): Promise<Environment> {
  const text = await readTextOrNull(file);
  if (text === null) {
    throw new ExpectedError("ConfigParseError", `The env file ${file} does not exist. Create it, or correct the path.`);
  }
  return parseEnv(text);
}
