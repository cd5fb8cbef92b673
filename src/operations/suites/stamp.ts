// What work on suites depends on. A waiting call that finds it changed starts the work again.
import path from "node:path";
import { isExpected } from "../../model/errors.ts";
import { contentHash } from "../../sources/edit-stamp.ts";
import { fileState, listProjectFiles } from "../../sources/project-files.ts";
import { loadSuites } from "../../suites/load/load.ts";
import { loadProject } from "../../suites/load/project.ts";
import { digest } from "../../suites/values.ts";
import type { Workspace } from "../../suites/workspace.ts";

/** Source only: a run itself rewrites its recordings, and a server its data. */
const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx|py|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp|h|sh)$/;

/** The settings, the tests with the files that they name, and the source of the servers in the project. */
export async function stampOfSuites(workspace: Workspace, paths: string[] | undefined): Promise<string> {
  try {
    const project = await loadProject(workspace);
    const [{ tests }, files] = await Promise.all([loadSuites(project, paths), listProjectFiles(workspace.cwd)]);
    const source = [...files].filter(([file]) => SOURCE.test(file))
      .map(([file, { stamp }]) => [file, contentHash(path.join(workspace.cwd, file), stamp)]);
    return digest(JSON.stringify([project.config, tests, source]));
  } catch (error) {
    // The work itself meets the same fault, and reports it.
    if (isExpected(error)) return error.message;
    throw error;
  }
}

export function stampOfFile(file: string | undefined, cwd: string): string {
  return file ? fileState(path.resolve(cwd, file))?.stamp ?? "" : "";
}
