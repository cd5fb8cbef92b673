import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { codeOf, ExpectedError, messageOf } from "../model/errors.ts";

export const STATE_FOLDER = ".testimony";

export function statePath(root: string, ...parts: string[]): string {
  return path.join(root, STATE_FOLDER, ...parts);
}

/** Makes a folder under `.testimony/`, which keeps itself out of git, and returns its path. */
export async function makeStateFolder(root: string, ...parts: string[]): Promise<string> {
  const folder = statePath(root, ...parts);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(statePath(root, ".gitignore"), "*\n", { flag: "wx" }).catch(async (error: unknown) => {
      if (codeOf(error) === "EEXIST") return;
      // A full disk leaves the file empty, and it would never be written again.
      await rm(statePath(root, ".gitignore"), { force: true });
      throw error;
    });
  } catch (error) {
    throw new ExpectedError("WriteError", `Could not create ${folder}: ${messageOf(error)}`, { cause: error });
  }
  return folder;
}
