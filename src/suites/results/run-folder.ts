// The run directory: making it, and writing into it.
import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { writeJunit } from "../../formats/write/junit.ts";
import { codeOf, ExpectedError, messageOf } from "../../model/errors.ts";
import { makeRun } from "../../model/run.ts";
import { confine } from "../../system/confinement.ts";
import { writeAtomically } from "../../system/files.ts";
import { makeStateFolder, statePath } from "../../system/state-folder.ts";
import { shown, type Workspace } from "../workspace.ts";
import { RUNS_FOLDER, TOP_FILES } from "./layout.ts";

function localStamp(now: Date): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replaceAll(":", "-");
}

/** Runs that start in the same second each get a folder of their own. */
async function makeFreshFolder({ cwd, confinedTo }: Workspace, suffix: string): Promise<string> {
  await confine(statePath(cwd, RUNS_FOLDER), confinedTo);
  const parent = await makeStateFolder(cwd, RUNS_FOLDER);
  const stamp = localStamp(new Date());
  for (let number = 1;; number++) {
    const folder = path.join(parent, `${stamp}${number > 1 ? `_${number}` : ""}${suffix}`);
    try {
      await mkdir(folder);
      return folder;
    } catch (error) {
      if (codeOf(error) === "EEXIST") continue;
      throw new ExpectedError("WriteError", `Could not create ${folder}: ${messageOf(error)}`);
    }
  }
}

export class RunFolder {
  private constructor(readonly path: string, private readonly workspace: Workspace) {}

  /** Until the real results replace it, the folder says that its run did not finish, whatever it held before. */
  static async open(workspace: Workspace, out: string | undefined, suffix: string): Promise<RunFolder> {
    const place = out === undefined ? await makeFreshFolder(workspace, suffix) : path.resolve(workspace.cwd, out);
    const folder = new RunFolder(place, workspace);
    const warnings = ["The suites are still running, or their run was killed."];
    await folder.write("junit.xml", writeJunit(makeRun({ format: "suite", tests: [], complete: false, warnings })));
    for (const name of TOP_FILES) if (name !== "junit.xml") await rm(path.join(place, name), { force: true });
    return folder;
  }

  /** A place in the folder, as results give it. */
  shown(relative = ""): string {
    return shown(path.join(this.path, relative), this.workspace);
  }

  async write(relative: string, content: string | Iterable<string>): Promise<void> {
    const file = path.join(this.path, relative);
    await confine(file, this.workspace.confinedTo);
    await writeAtomically(file, content);
  }
}
