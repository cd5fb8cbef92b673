import type { Failure } from "../model/run.ts";
import { firstLine } from "../model/text.ts";

/** The error type and the first line of the message, or null where the source gives neither. */
export function oneLineCause(failure: Pick<Failure, "error_type" | "message"> | null, max = 200): string | null {
  const type = failure?.error_type;
  const message = firstLine(failure?.message ?? "", max);
  return firstLine(type && !message.startsWith(type) ? `${type}${message && ": "}${message}` : message, max) || null;
}
