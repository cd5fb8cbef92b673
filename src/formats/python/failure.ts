import { type Failure, makeFailure } from "../../model/run.ts";
import type { RawFailure } from "../evidence/raw-failure.ts";

/** Reads a failure as pytest prints it in any `--tb` style, or as Python itself does. */
export function describePythonFailure({ type, message, text }: RawFailure): Failure {
  return makeFailure({ error_type: type || null, message: message || null, traceback: text || null });
}

export function isPythonTraceback(text: string): boolean {
  return /^Traceback \(most recent call last\):$|^\S+\.py:\d+: /m.test(text);
}
