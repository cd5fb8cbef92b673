import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { locateProject, type Place } from "../pytest/project.ts";
import { isFolder } from "../system/files.ts";
import { pytestRunsOf } from "./kept-runs.ts";
import { fileState, isCodeOrConfig, listProjectFiles, trackedFiles } from "./project-files.ts";
import { outsideFilesOf } from "./snapshot.ts";

const REMEMBERED_HASHES = 50_000;
const hashes = new Map<string, string>();

export function contentHash(file: string, stamp: string): string {
  const key = `${file}\0${stamp}`;
  if (hashes.size > REMEMBERED_HASHES) hashes.clear();
  try {
    if (!hashes.has(key)) hashes.set(key, createHash("sha256").update(readFileSync(file)).digest("base64"));
  } catch {
    // It has just gone, and its stamp will do.
  }
  return hashes.get(key) ?? stamp;
}

/**
 * Equal for as long as nobody edits the project or report at a path. Running tests leaves it alone: it covers only
 * tracked files, and code and configuration, which it takes by content since a test may generate them anew.
 * With `atRest` no test is running, so every file counts, and so does what the last run imported from elsewhere.
 */
export async function stampOfPath(given: string | undefined, place: Place, atRest: boolean): Promise<string> {
  const named = path.resolve(place.cwd, given ?? ".");
  const isProject = await isFolder(named) || named.endsWith(".py");
  const own = isProject ? "" : fileState(named)?.stamp ?? "";
  // Any other file is a report, or stands for the project around it. A waiting result goes stale with either.
  if (!isProject && !(atRest && own)) return own;
  const { root } = await locateProject(named, place);
  const [tracked, files] = await Promise.all([trackedFiles(root), listProjectFiles(root)]);
  const hash = createHash("sha256").update(own);
  for (const [file, { stamp }] of files) {
    if (atRest || tracked.has(file)) hash.update(`${file}\0${stamp}\0`);
    else if (isCodeOrConfig(file)) hash.update(`${file}\0${contentHash(path.join(root, file), stamp)}\0`);
  }
  const [last] = atRest ? await pytestRunsOf(root) : [];
  for (const file of last ? await outsideFilesOf(last.run_id, root) : []) hash.update(`${fileState(file)?.stamp}\0`);
  return hash.digest("hex");
}
