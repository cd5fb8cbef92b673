// How a suite command, and one run of a test, can end.
import { ExpectedError, isExpected } from "../model/errors.ts";

export const SUITE_EXIT = { passed: 0, failed: 1, usage: 2, infrastructure: 3, budget: 4 } as const;

/** A timeout is the test's own failure. The other kinds leave open whether the test would pass. */
export const ERROR_KINDS = ["timeout", "infra", "budget", "cancelled"] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** Ends one run of a test without a verdict from its assertions. */
export class RunError extends Error {
  constructor(readonly kind: ErrorKind, message: string) {
    super(message);
  }
}

export interface CommandOutput {
  exit_code: number;
  stdout: string;
  stderr?: string;
}

export interface Refusal {
  exit_code: number;
  stderr: string;
}

/** A suite command's errors are part of its result: an agent reads the exit code and the message, as a shell would. */
export function refusalFor(error: unknown, signal: AbortSignal, redact: (text: string) => string = String): Refusal {
  if (signal.aborted) return { exit_code: SUITE_EXIT.infrastructure, stderr: "error: The command was cancelled.\n" };
  if (error instanceof RunError) {
    const exit_code = error.kind === "budget" ? SUITE_EXIT.budget : SUITE_EXIT.infrastructure;
    return { exit_code, stderr: `error: ${redact(error.message)}\n` };
  }
  if (!isExpected(error)) throw error;
  // Reaching outside the served folder is the caller's fault and not the suite's, so it stays a tool error.
  if (error.name === "PathOutsideRootError") throw new ExpectedError(error.name, redact(error.message));
  return { exit_code: SUITE_EXIT.usage, stderr: `error: ${redact(error.message)}\n` };
}
