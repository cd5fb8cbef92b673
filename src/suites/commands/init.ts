import { lstat } from "node:fs/promises";
import path from "node:path";
import { ExpectedError } from "../../model/errors.ts";
import { OLD_NAMES } from "../../model/old-names.ts";
import { CONFIG_FILE } from "../../system/config-file.ts";
import { confine } from "../../system/confinement.ts";
import { writeAtomically } from "../../system/files.ts";
import { type CommandOutput, refusalFor, SUITE_EXIT } from "../outcome.ts";
import { shown, type Workspace } from "../workspace.ts";
import EXAMPLE_CONFIG from "./example-config.yaml" with { type: "text" };
import EXAMPLE_SUITE from "./example-suite.yaml" with { type: "text" };

const FILES = { [CONFIG_FILE]: EXAMPLE_CONFIG, "examples/first.suite.yaml": EXAMPLE_SUITE };

async function writeExample(workspace: Workspace, dir: string, force: boolean): Promise<string> {
  const placeOf = (name: string): string => path.resolve(workspace.cwd, dir, name);
  const clashes: string[] = [];
  // A new project file would hide one under the old name.
  for (const file of [...Object.keys(FILES), OLD_NAMES.configFile.old].map(placeOf)) {
    await confine(file, workspace.confinedTo);
    if (await lstat(file).catch(() => null)) clashes.push(shown(file, workspace));
  }
  if (clashes.length > 0 && !force) {
    const exists = `${clashes.join(" and ")} already ${clashes.length > 1 ? "exist" : "exists"}`;
    throw new ExpectedError("SuiteError", `${exists}, so nothing was written. Name another folder, or pass --force.`);
  }
  for (const [name, text] of Object.entries(FILES)) await writeAtomically(placeOf(name), text);
  const written = Object.keys(FILES).map((name) => `Wrote ${shown(placeOf(name), workspace)}\n`);
  const where = placeOf("") === workspace.cwd ? "" : `, in ${shown(placeOf(""), workspace)}`;
  return `${written.join("")}Next${where}: testimony suite run\n`;
}

export async function init(workspace: Workspace, dir: string, force: boolean): Promise<CommandOutput> {
  try {
    return { exit_code: SUITE_EXIT.passed, stdout: await writeExample(workspace, dir, force) };
  } catch (error) {
    return { ...refusalFor(error, workspace.signal), stdout: "" };
  }
}
