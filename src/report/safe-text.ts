// A test's words, made fit to publish. They are redacted before they are cut, since half a secret is not recognised.
import { oneLineCause } from "../analysis/cause.ts";
import { redact } from "../analysis/redact.ts";
import type { Failure } from "../model/run.ts";
import { firstLine, keepEnds } from "../model/text.ts";
import { showControls } from "../system/terminal.ts";

const LINE_CHARS = 300;

export function safeText(text: string, max: number): string {
  return showControls(keepEnds(redact(text), max));
}

export function safeLine(text: string, max = LINE_CHARS): string {
  return firstLine(showControls(redact(text)).replaceAll("\n", " "), max);
}

export function safeCause(failure: Pick<Failure, "error_type" | "message"> | null): string {
  const whole = { error_type: redact(failure?.error_type ?? ""), message: redact(failure?.message ?? "") };
  const cause = oneLineCause(whole, LINE_CHARS);
  return cause ? safeLine(cause) : "The source gives no cause";
}
