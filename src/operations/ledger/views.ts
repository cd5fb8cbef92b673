// Pieces of the ledger's terminal views.
import path from "node:path";
import type { RunMeta, Summary } from "../../ledger/results.ts";
import type { Style } from "../../system/terminal.ts";

/** Shapes as well as colours, for those who see no colour. */
const MARKS: Record<string, [mark: string, colour: "green" | "red" | "yellow" | "dim"]> = {
  P: ["·", "green"],
  F: ["✗", "red"],
  R: ["↻", "yellow"],
  S: ["s", "dim"],
  "-": ["_", "dim"],
};

export const STRIP_LEGEND = "oldest first: · passed  ✗ failed  ↻ passed on retry  s skipped  _ absent";

/** Takes the letters of `letterOf`. */
export function strip(letters: string, style: Style): string {
  return [...letters].map((letter) => {
    const [mark, colour] = MARKS[letter] ?? [letter, "dim"];
    return style[colour](mark);
  }).join("");
}

/** Leaves out the lines that are false or null. */
export function lines(...parts: (string | string[] | false | null | undefined)[]): string {
  return parts.flat().filter((part) => typeof part === "string").join("\n");
}

export function oneLine(text: string): string {
  return text.replace(/[\n\t]/g, " ");
}

export function paintVerdict(verdict: string, style: Style, text = verdict): string {
  if (["PASSED", "CLEAR"].includes(verdict)) return style.green(text);
  return ["FAILED", "FAILURE", "ERROR", "REGRESSIONS"].includes(verdict) ? style.red(text) : style.yellow(text);
}

export function minuteOf(instant: string): string {
  return `${instant.slice(0, 10)} ${instant.slice(11, 16)}Z`;
}

export function shortCommit(commit: string | null): string {
  return commit?.replace(/^([0-9a-f]{7})[0-9a-f]{33,57}$/, "$1") ?? "no commit";
}

export function whereAndWhen({ project, branch, variant, commit, at }: RunMeta): string {
  return `${[project, branch, variant].filter(Boolean).join(" / ")} at ${shortCommit(commit)}, ${minuteOf(at)}`;
}

export function countsOf({ passed, failed, skipped, retryHints, complete }: Summary): string {
  const extras = [retryHints > 0 && `${retryHints} retried`, !complete && "incomplete"].filter(Boolean);
  return [`${passed} passed`, `${failed} failed`, `${skipped} skipped`, ...extras].join(", ");
}

export function moreLine(nextOffset: number | null, style: Style, snapshot?: string): string | null {
  return nextOffset === null
    ? null
    : style.dim(`More: add --offset ${nextOffset}${snapshot ? ` --snapshot ${snapshot}` : ""}`);
}

export function widest(texts: string[]): number {
  return texts.reduce((width, text) => Math.max(width, text.length), 0);
}

export function linked(location: string, style: Style): string {
  const [file = location, line] = location.split(/:(?=\d+$)/);
  return style.link(style.cyan(location), path.resolve(file), Number(line));
}
