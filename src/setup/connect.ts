// Connects one client to testimony in one project.
import { realpath } from "node:fs/promises";
import path from "node:path";
import { ExpectedError } from "../model/errors.ts";
import { isFolder, readTextOrNull, statOrNull, writeAtomically } from "../system/files.ts";
import { type Client, SERVER_NAME } from "./clients.ts";
import { entryAlone, readConfig, withEntry } from "./config/file.ts";
import { addressOf, serverEntry } from "./server-entry.ts";
import SKILL from "./SKILL.md" with { type: "text" };

export interface Change {
  what: "server" | "skill";
  file: string;
  action: "created" | "updated" | "unchanged";
}

async function store(what: Change["what"], file: string, before: string | null, after: string): Promise<Change> {
  if (before === after) return { what, file, action: "unchanged" };
  // The file may be a link into the user's dotfiles, and may hold secrets that its mode protects.
  const target = await realpath(file).catch(() => file);
  const mode = (await statOrNull(target))?.mode;
  await writeAtomically(target, after, mode && mode & 0o777);
  return { what, file, action: before === null ? "created" : "updated" };
}

export async function projectFolder(given: string | undefined, cwd: string): Promise<string> {
  const folder = path.resolve(cwd, given ?? ".");
  if (await isFolder(folder)) return folder;
  throw new ExpectedError("ProjectPathNotFoundError", `${folder} is not a folder. Name the project's folder.`);
}

export async function addServer(client: Client, folder: string): Promise<Change> {
  const config = await readConfig(client, folder);
  if (addressOf(config.entry) !== undefined) {
    throw new ExpectedError(
      "SetupError",
      `${config.file} already reaches a server named ${SERVER_NAME} over HTTP. The file is unchanged. ` +
        "Remove or rename that entry to add a local one.",
    );
  }
  const entry = await serverEntry(client, folder, config.entry);
  return await store("server", config.file, config.text, withEntry(config, entry));
}

export function skillFile(client: Client, folder: string): string {
  return path.join(folder, client.skills, SERVER_NAME, "SKILL.md");
}

/** Git may have changed the line ends. */
export async function installedSkill(file: string): Promise<string | null> {
  return (await readTextOrNull(file))?.replaceAll("\r\n", "\n") ?? null;
}

export async function addSkill(client: Client, folder: string): Promise<Change> {
  const file = skillFile(client, folder);
  return await store("skill", file, await installedSkill(file), SKILL);
}

export async function serverText(client: Client, folder: string): Promise<string> {
  return entryAlone(client, await serverEntry(client, folder));
}

export { SKILL };
