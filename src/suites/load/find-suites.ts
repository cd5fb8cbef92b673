import path from "node:path";
import picomatch from "picomatch";
import { glob } from "tinyglobby";
import { ExpectedError } from "../../model/errors.ts";
import { OLD_NAMES } from "../../model/old-names.ts";
import { compareText } from "../../model/text.ts";
import { confine, isConfined } from "../../system/confinement.ts";
import { statOrNull } from "../../system/files.ts";
import type { Project } from "./project.ts";

const CONFIG_NAMES: string[] = Object.values(OLD_NAMES.configFile);

/** The message names the pattern, since the name of a file outside is not ours to tell. */
function leadsOutside(pattern: string): ExpectedError {
  return new ExpectedError("PathOutsideRootError", `${pattern} leads outside the folder that this server serves.`);
}

async function matchesOf(given: string, folder: string, { workspace, file: config }: Project): Promise<string[]> {
  const { confinedTo, signal } = workspace;
  const literal = path.resolve(folder, given);
  await confine(literal, confinedTo);
  const stats = await statOrNull(literal);
  if (stats?.isFile()) return [literal];

  const scanned = picomatch.scan(given.replaceAll(path.sep, "/"), { unescape: true });
  const [cwd, pattern] = stats ? [literal, "**/*.{yaml,yml}"] : [path.resolve(folder, scanned.base), scanned.glob];
  await confine(cwd, confinedTo);
  if (!pattern) return [];
  if (confinedTo && /(?:^|[/{,(|])\.\.(?:$|[/},)|])/.test(pattern)) throw leadsOutside(given);
  const options = { cwd, signal, absolute: true, expandDirectories: false, ignore: ["**/node_modules/**"] };
  const files = (await glob(pattern, options)).map((file) => path.resolve(file));
  for (const file of files) {
    if (!await isConfined(file, confinedTo)) throw leadsOutside(given);
  }
  return files.filter((file) => file !== config && !CONFIG_NAMES.includes(path.basename(file))).sort(compareText);
}

/** The files that paths, folders and globs name, or else those of the project's own globs. */
export async function findSuites(project: Project, paths: string[] = []): Promise<string[]> {
  const found: string[][] = [];
  for (const given of paths) {
    found.push(await matchesOf(given, project.workspace.cwd, project));
    if (found.at(-1)?.length === 0) throw new ExpectedError("SuiteError", `No suite file matches ${given}.`);
  }
  if (paths.length > 0) return [...new Set(found.flat())];

  for (const pattern of project.suiteGlobs) found.push(await matchesOf(pattern, project.folder, project));
  const files = [...new Set(found.flat())];
  if (files.length === 0) {
    throw new ExpectedError(
      "SuiteError",
      `No suite file matches ${project.suiteGlobs.join(", ")} in ${project.folder}. ` +
        "Name a file, or write an example with `testimony suite init`.",
    );
  }
  for (const [index, matches] of found.entries()) {
    if (matches.length === 0) project.report(["suites", index], "This matches no file.", "warning");
  }
  return files;
}
