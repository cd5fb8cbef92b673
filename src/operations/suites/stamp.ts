import { isExpected } from "../../model/errors.ts";
import { findSuites } from "../../suites/load/find-suites.ts";
import { loadProject } from "../../suites/load/project.ts";
import type { Workspace } from "../../suites/workspace.ts";
import { statOrNull } from "../../system/files.ts";

/** The state of the project file and of the files named, by default its suites. */
export async function stampOf(workspace: Workspace, paths: string[] | undefined): Promise<string> {
  try {
    const project = await loadProject(workspace);
    const files = [project.file ?? [], await findSuites(project, paths)].flat();
    const states = await Promise.all(files.map((file) => statOrNull(file)));
    return JSON.stringify(files.map((file, index) => [file, states[index]?.mtimeMs, states[index]?.size]));
  } catch (error) {
    // The work itself meets the same fault, and reports it.
    if (isExpected(error)) return error.message;
    throw error;
  }
}
