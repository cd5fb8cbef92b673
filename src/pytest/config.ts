// pytest's own configuration, found and read by pytest's rules.
import path from "node:path";
import { split } from "shlex";
import { parse as parseToml } from "smol-toml";
import { messageOf } from "../model/errors.ts";
import { asObject, isObject, type JsonObject } from "../model/json.ts";
import { firstLine } from "../model/text.ts";
import { readTextOrNull } from "../system/files.ts";
import { parseIni } from "./ini.ts";

export interface PytestConfig {
  file: string;
  addopts: string[];
  /** Why this file, or one that would come before it, could not be read. Such a file counts as having no options. */
  problem?: string;
}

function iniSection(text: string, name: string): JsonObject | null {
  const section = parseIni(text).get(name);
  return section ? Object.fromEntries(section) : null;
}

function pyprojectOptions(text: string): JsonObject | null {
  const { ini_options, ...native } = asObject(asObject(parseToml(text).tool).pytest);
  if (Object.keys(native).length > 0 && Object.keys(asObject(ini_options)).length === 0) return native;
  return isObject(ini_options) ? ini_options : null;
}

const ownToml = (text: string): JsonObject => asObject(parseToml(text).pytest);
const ownIni = (text: string): JsonObject => iniSection(text, "pytest") ?? {};

/** In order of precedence. A reader gives null for a file that holds nothing for pytest; pytest's own files always do. */
const READERS: Record<string, (text: string) => JsonObject | null> = {
  "pytest.toml": ownToml,
  ".pytest.toml": ownToml,
  "pytest.ini": ownIni,
  ".pytest.ini": ownIni,
  "pyproject.toml": pyprojectOptions,
  "tox.ini": (text) => iniSection(text, "pytest"),
  "setup.cfg": (text) => iniSection(text, "tool:pytest"),
};

export const CONFIG_FILE_NAMES: string[] = Object.keys(READERS);

/** Arguments given as a list, or as one string that is split as a POSIX shell would. */
export function wordsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : split(String(value ?? ""));
}

/** The configuration that pytest would take from this very folder. */
export async function configIn(folder: string): Promise<PytestConfig | null> {
  let unreadable: PytestConfig | null = null;
  for (const [name, read] of Object.entries(READERS)) {
    const file = path.join(folder, name);
    try {
      const text = await readTextOrNull(file);
      const options = text === null ? null : read(text);
      if (options) return { ...unreadable, file, addopts: wordsOf(options.addopts) };
    } catch (error) {
      unreadable ??= { file, addopts: [], problem: `ConfigParseError: ${file}: ${firstLine(messageOf(error))}` };
    }
  }
  return unreadable;
}
