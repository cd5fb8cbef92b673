// Whether each client's config leads to this program. Nothing that a config names is started.
import path from "node:path";
import process from "node:process";
import { isExpected } from "../../model/errors.ts";
import { asString } from "../../model/json.ts";
import { findProgram } from "../../system/programs.ts";
import { CLIENT_NAMES, type ClientName, CLIENTS } from "../clients.ts";
import { type ConfigFile, readConfig } from "../config/file.ts";
import { installedSkill, SKILL, skillFile } from "../connect.ts";
import { addressOf, chosenArguments, isThisProgram, strayFolder } from "../server-entry.ts";
import { type Check, flaw, flawFrom, ok } from "./check.ts";

async function checkEntry(name: ClientName, { file, entry }: ConfigFile, folder: string): Promise<Check> {
  const fix = `Run \`testimony setup ${name}\` in ${folder}.`;
  if (!entry) return flaw(name, "note", `${file} does not list testimony.`, fix);
  if (addressOf(entry) !== undefined) return ok(name, `${file} reaches testimony over HTTP, which was not tried`);
  const command = asString(entry.command) ?? "";
  if (command.includes("${")) return ok(name, `${file} starts ${command}, which only the client can resolve`);
  const program = command && findProgram(command, folder, process.env);
  if (!program) return flaw(name, "problem", `${file} starts "${command}", and there is no such program.`, fix);
  const args = chosenArguments(entry);
  if (!args) return flaw(name, "problem", `${file} does not give testimony the argument mcp.`, fix);
  const stray = strayFolder(args, folder);
  if (stray) return flaw(name, "warning", `${file} serves ${stray}, not this project.`, "Correct --cwd in that file.");
  if (!path.isAbsolute(command)) {
    return flaw(name, "warning", `${file} starts "${command}", which the client's own PATH may not lead to.`, fix);
  }
  if (!await isThisProgram(program)) return flaw(name, "warning", `${file} starts ${command}, not this program.`, fix);
  return ok(name, `${file} starts this program`);
}

async function checkServer(name: ClientName, folder: string): Promise<Check[]> {
  try {
    const config = await readConfig(CLIENTS[name], folder);
    return config.text === null ? [] : [await checkEntry(name, config, folder)];
  } catch (error) {
    if (!isExpected(error, "ConfigParseError")) throw error;
    return [flawFrom(name, "problem", error.message, "Correct the file.")];
  }
}

async function checkSkill(name: ClientName, folder: string): Promise<Check[]> {
  const file = skillFile(CLIENTS[name], folder);
  const text = await installedSkill(file);
  if (text === null) return [];
  if (text === SKILL) return [ok(name, `${file} is current`)];
  const fix = `Run \`testimony setup ${name} --skill-only\` in ${folder} to replace it.`;
  return [flaw(name, "warning", `${file} differs from this version's skill.`, fix)];
}

export async function checkClients(folders: string[]): Promise<Check[]> {
  const pending = [...new Set(folders)].flatMap((folder) =>
    CLIENT_NAMES.flatMap((name) => [checkServer(name, folder), checkSkill(name, folder)])
  );
  const checks = (await Promise.all(pending)).flat();
  const fix = `Run \`testimony setup CLIENT\`, with one of ${CLIENT_NAMES.join(", ")}.`;
  return checks.length > 0 ? checks : [flaw("clients", "note", "No MCP client is set up in this project.", fix)];
}
