// Behind a wrapper that hides our plugin from pytest (a container, `python -I`), its output is all there is.
import { createReadStream } from "node:fs";
import { isExpected } from "../model/errors.ts";
import { withExitCode } from "../model/run.ts";
import { type Conclusion, describeEnding, type Ending, NO_TESTS_EXIT_CODE } from "./conclusion.ts";

const FROM_OUTPUT = "The command could not load testimony's plugin, so these results were read from pytest's output.";

/** Null where the transcript holds no test run. */
export async function readWrapperOutput(transcript: string, ending: Ending): Promise<Conclusion | null> {
  const { readReport } = await import("../formats/read.ts");
  const read = await readReport(createReadStream(transcript), { name: "pytest's output" }).catch((error: unknown) => {
    if (isExpected(error, "UnrecognizedOutputFormatError", "UnreadableReportError")) return null;
    throw error;
  });
  if (read === null || (read.counts.total === 0 && !read.complete)) return null;
  const run = withExitCode(read, ending.exitCode === NO_TESTS_EXIT_CODE ? 0 : ending.exitCode ?? 1);
  const timeout = ending.timedOutAfter === undefined ? [] : [`${describeEnding(ending)}.`];
  return { run: { ...run, warnings: [FROM_OUTPUT, ...timeout, ...run.warnings] }, died_in: [], not_run: [] };
}
