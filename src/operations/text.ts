// Pieces that the views of many operations share.
import path from "node:path";
import { placeOf } from "../analysis/frames.ts";
import type { Counts, Frame, Verdict } from "../model/run.ts";
import { plural } from "../model/text.ts";
import type { Style } from "../system/terminal.ts";

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

/** `label: text` on one line, or the label above the indented text. */
export function labelled(label: string, text: string | null | undefined, style: Style): string[] {
  if (text === null || text === undefined) return [];
  return [text.includes("\n") ? `${style.dim(`${label}:`)}\n${indent(text)}` : `${style.dim(`${label}:`)} ${text}`];
}

export function verdictText(verdict: Verdict, style: Style): string {
  const colour = verdict === "PASSED" ? style.green : verdict === "FAILED" ? style.red : style.yellow;
  return style.bold(colour(verdict));
}

export function countsText({ total, passed, failed, skipped }: Counts): string {
  return `${failed} failed, ${passed} passed${skipped > 0 ? `, ${skipped} skipped` : ""} of ${plural(total, "test")}`;
}

export function placeText(frame: Pick<Frame, "file" | "line" | "function">, style: Style, root?: string): string {
  const place = style.cyan(placeOf(frame));
  const linked = root === undefined ? place : style.link(place, path.resolve(root, frame.file), frame.line);
  return frame.function ? `${linked} in ${frame.function}` : linked;
}

export function warningLines(warnings: string[], style: Style): string[] {
  return warnings.map((warning) => `${style.yellow("warning:")} ${indent(warning).trimStart()}`);
}
