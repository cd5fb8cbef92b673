// Connects one client to testimony in one project.
import { lstat, realpath } from "node:fs/promises";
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

function actionOf(before: string | null, after: string): Change["action"] {
  return before === after ? "unchanged" : before === null ? "created" : "updated";
}

/** A config may be a link into the user's dotfiles, and may hold secrets that its mode protects. */
async function writeConfig(file: string, text: string): Promise<void> {
  const stats = await statOrNull(file);
  if (stats) return await writeAtomically(await realpath(file), text, stats.mode & 0o777);
  if (await lstat(file).catch(() => null)) {
    throw new ExpectedError("SetupError", `${file} is a link that leads nowhere. Mend or remove it, and try again.`);
  }
  await writeAtomically(file, text);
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
  const text = withEntry(config, await serverEntry(client, folder, config.entry));
  const action = actionOf(config.text, text);
  if (action !== "unchanged") await writeConfig(config.file, text);
  return { what: "server", file: config.file, action };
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
  const action = actionOf(await installedSkill(file), SKILL);
  if (action !== "unchanged") await writeAtomically(file, SKILL);
  return { what: "skill", file, action };
}

export async function serverText(client: Client, folder: string): Promise<string> {
  return entryAlone(client, await serverEntry(client, folder));
}

export { SKILL };
