// Evidence from reports that the user names, or hands over as text.
import { realpath } from "node:fs/promises";
import path from "node:path";
import type { Run } from "../model/run.ts";
import { CONFIG_FILE_NAMES } from "../pytest/config.ts";
import { ancestorsOf, firstHolding, isFile, isInside } from "../system/files.ts";
import type { Caller, Evidence } from "./evidence.ts";
import { listProjectFiles } from "./project-files.ts";
import { readReports, type Reports } from "./reports/read.ts";
import { type HeldRun, heldRun } from "./run-cache.ts";
import { idOfContent, idOfFiles, type LocalFiles, savedRun } from "./saved-runs.ts";
import { staleReasons } from "./staleness.ts";

export const OTHER_MANIFESTS = ["package.json", "pom.xml", "build.gradle", "build.gradle.kts", "go.mod", "Cargo.toml"];
const PROJECT_MARKS = [...CONFIG_FILE_NAMES, ...OTHER_MANIFESTS, "setup.py", "conftest.py", ".venv", ".git"];

/** The project in which a report lies, in any language. */
async function projectAround(file: string, { confinedTo }: Caller): Promise<LocalFiles | undefined> {
  const folders = ancestorsOf(await realpath(path.dirname(file)));
  const root = await firstHolding(folders.filter((folder) => isInside(confinedTo ?? folder, folder)), PROJECT_MARKS);
  return root === undefined ? undefined : { root, files: await listProjectFiles(root) };
}

export async function assessNamed({ origin, run }: HeldRun, local?: LocalFiles): Promise<Evidence> {
  const files = local?.files ?? (origin.root === undefined ? new Map() : await listProjectFiles(origin.root));
  return { ...origin, run, stale_reasons: await staleReasons(origin, files) };
}

/** Why reports may no longer describe the project in which they lie. */
export async function whyStale({ run, files }: Reports, caller: Caller): Promise<string[]> {
  const local = files[0] === undefined ? undefined : await projectAround(files[0], caller);
  return local ? await staleReasons(savedRun(idOfFiles(files), run, files, local, true).origin, local.files) : [];
}

export function evidenceOfRun(run: Run): Promise<Evidence> {
  return assessNamed(savedRun(idOfContent(run), run, [], undefined, true));
}

export async function namedEvidence(inputs: string[], caller: Caller): Promise<Evidence> {
  const named = inputs.map((input) => path.resolve(caller.cwd, input));
  const onlyFiles = (await Promise.all(named.map(isFile))).every(Boolean);
  // Taken before reading, so that what was read is never held under the id of a report that replaced it meanwhile.
  const idBefore = onlyFiles ? idOfFiles(named) : undefined;
  const known = idBefore && heldRun(idBefore);
  if (known) return await assessNamed(known);

  const { run, files } = await readReports(inputs, caller);
  const local = files[0] === undefined ? undefined : await projectAround(files[0], caller);
  const id = idBefore ?? idOfFiles(files, idOfContent(run));
  return await assessNamed(savedRun(id, run, files, local, true), local);
}
