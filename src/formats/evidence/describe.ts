import { type Failure, makeFailure } from "../../model/run.ts";
import type { RawFailure } from "./raw-failure.ts";

/** Reads the error type, the compared values and the frames out of a failure from any language. */
export function describeFailure({ type, message, text }: RawFailure): Failure {
  return makeFailure({ error_type: type || null, message: message || null, traceback: text || null });
}
