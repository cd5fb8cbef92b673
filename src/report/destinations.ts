// Where reports are written.
import { appendFile, lstat, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import { ExpectedError, messageOf } from "../model/errors.ts";
import { writeAtomically } from "../system/files.ts";

function writeFailed(file: string, cause: unknown): ExpectedError {
  return new ExpectedError("WriteError", `Could not write ${file}: ${messageOf(cause)}`, { cause });
}

/** A link, a device or a pipe is written through: replacing it with a file is not what its user wants. */
export async function writeReport(file: string, content: string): Promise<void> {
  const present = await lstat(file).catch(() => null);
  if (!present || present.isFile()) return await writeAtomically(file, content);
  await writeFile(file, content).catch((cause: unknown) => Promise.reject(writeFailed(file, cause)));
}

export async function appendToSummary(file: string, markdown: string): Promise<void> {
  // The blank line ends whatever block an earlier command left open.
  await appendFile(file, `\n${markdown}`).catch((cause: unknown) => Promise.reject(writeFailed(file, cause)));
}

/** Refuses to write over an input, or to write two reports to one file. */
export async function checkDestinations(outputs: string[], inputs: string[], cwd: string): Promise<void> {
  const identity = (file: string): Promise<string> =>
    realpath(path.resolve(cwd, file)).catch(() => path.resolve(cwd, file));
  const taken = new Set(await Promise.all(inputs.map(identity)));
  for (const output of outputs) {
    if (output === "-") throw new ExpectedError("UsageError", "--html and --markdown take the name of a file, not -.");
    if (taken.has(await identity(output))) {
      throw new ExpectedError(
        "UsageError",
        `${output} is named twice, and would be overwritten. Give the report a file of its own.`,
      );
    }
    taken.add(await identity(output));
  }
}
