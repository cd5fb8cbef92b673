// Why pytest did not get as far as running a test.
import { ExpectedError } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import { keepTail } from "../model/text.ts";
import {
  brokenConftest,
  type Conclusion,
  describeEnding,
  type Ending,
  OUTPUT_IN_MESSAGES,
  TIMEOUT_ADVICE,
} from "./conclusion.ts";
import { pytestMissing } from "./interpreter.ts";
import type { Launcher } from "./launcher.ts";

const USAGE_EXIT_CODE = 4;

function startError(ending: Ending): ExpectedError {
  const printed = keepTail(ending.output.trim(), OUTPUT_IN_MESSAGES) || "(nothing)";
  if (ending.timedOutAfter !== undefined) {
    return new ExpectedError("PytestTimeoutError", `${describeEnding(ending)}, before any test ran. ${TIMEOUT_ADVICE}`);
  }
  return new ExpectedError(
    "PytestExecutionError",
    `pytest ended with ${ending.signal ?? `exit code ${ending.exitCode}`} before running any test. Correct what it ` +
      `reports; variables and arguments that it needs go under pytest: in testimony.yaml. It printed:\n${printed}`,
  );
}

/** A session with no result at all is an error if pytest refused its arguments or ran out of time. */
export function assertUsable(run: Run, ending: Ending): void {
  if (run.counts.total > 0) return;
  if (ending.exitCode === USAGE_EXIT_CODE || ending.timedOutAfter !== undefined) throw startError(ending);
}

/** For a process that never loaded our plugin. */
export function runWithoutSession(ending: Ending, launcher: Launcher, root: string): Conclusion {
  const run = brokenConftest(ending.output, root);
  if (run) return { run, died_in: [], not_run: [] };
  if (!/No module named '?pytest'?\r?$/m.test(ending.output)) throw startError(ending);
  if (!launcher.wrapped) throw pytestMissing(launcher.program);
  throw new ExpectedError(
    "PytestNotFoundError",
    `${launcher.program} found no pytest. Install it where that command runs.`,
  );
}
