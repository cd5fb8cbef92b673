// What may be stored of a run's text.
import { hash } from "node:crypto";
import { rootRelative } from "../../analysis/frames.ts";
import { redact, redactDeepWith } from "../../analysis/redact.ts";
import { stripAnsi } from "../../formats/ansi.ts";
import type { Failure, TestResult } from "../../model/run.ts";
import type { EvidenceBody } from "../evidence.ts";

// deno-lint-ignore no-control-regex
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

export function shortHash(text: string): string {
  return hash("sha256", text).slice(0, 24);
}

/** Control characters go first: one inside `password=` would hide a secret, and neither engine stores a NUL. */
export function clean(text: string): string {
  return redact(stripAnsi(text).replace(CONTROL_CHARACTERS, "").toWellFormed());
}

/** Ids that differ only in what is hidden must stay apart, whatever order their tests ran in. */
export function cleanId(id: string): string {
  const cleaned = clean(id);
  return cleaned === id ? id : `${cleaned} #${shortHash(id).slice(0, 6)}`;
}

function withRelativeFrames(failure: Failure, root: string | undefined): Failure {
  return { ...failure, frames: failure.frames.map((frame) => ({ ...frame, file: rootRelative(frame.file, root) })) };
}

/** A skipped test keeps its reason, and its output is dropped like a passing one's. */
export function evidenceOf(test: TestResult, root: string | undefined): EvidenceBody {
  const { failure, stdout, stderr, log, skip_reason, expected_failure, line, worker } = test;
  const body = test.status === "skipped"
    ? { skip_reason, expected_failure }
    : { failure: failure && withRelativeFrames(failure, root), stdout, stderr, log, line, worker };
  return redactDeepWith(body, clean);
}
