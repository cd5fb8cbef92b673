import path from "node:path";
import { OLD_NAMES } from "../model/old-names.ts";
import { isFile } from "./files.ts";

export const CONFIG_FILE: string = OLD_NAMES.configFile.current;

/** The product's config file in a folder, under its own name or its old one. */
export async function findConfigFile(folder: string): Promise<string | null> {
  for (const name of [CONFIG_FILE, OLD_NAMES.configFile.old]) {
    if (await isFile(path.join(folder, name))) return path.join(folder, name);
  }
  return null;
}
