// Ways to find the two values of a failed comparison. Each gives nothing where the text could be read in two ways.
import type { Failure } from "../../model/run.ts";

export type Comparison = Pick<Failure, "actual" | "expected">;
export type Side = keyof Comparison;

/** The words before, between and after two values, and which of them comes first. */
export type Phrase = readonly [first: Side, before: string, between: string, after?: string];

function pair(first: Side, left: string, right: string): Comparison {
  return first === "actual" ? { actual: left, expected: right } : { actual: right, expected: left };
}

function readPhrase(text: string, [first, before, between, after = ""]: Phrase): Comparison | undefined {
  const middle = text.indexOf(between);
  if (middle < 0 || text.includes(between, middle + 1)) return undefined;
  const head = text.slice(0, middle);
  const start = head.indexOf(before);
  const tail = text.slice(middle + between.length);
  const end = after ? tail.lastIndexOf(after) : tail.length;
  if (start < 0 || end < 0 || (before && head.includes(before, start + 1))) return undefined;
  return pair(first, head.slice(start + before.length), tail.slice(0, end));
}

export function readPhrases(text: string, phrases: readonly Phrase[]): Comparison | undefined {
  for (const phrase of phrases) {
    const found = readPhrase(text, phrase);
    if (found) return found;
  }
}

const UNKNOWN: Comparison = { actual: null, expected: null };

/** Values that differed only in what `map` takes off would look equal, so then neither is given. */
export function mapSides(found: Comparison | undefined, map: (value: string) => string | null): Comparison | undefined {
  if (!found) return undefined;
  const { actual, expected } = found;
  const mapped = { actual: actual === null ? null : map(actual), expected: expected === null ? null : map(expected) };
  return mapped.actual === mapped.expected && actual !== expected ? { ...UNKNOWN } : mapped;
}

const CLOSERS = new Map([["(", ")"], ["[", "]"], ["{", "}"], ['"', '"'], ["'", "'"]]);

/** The value, unless it opens a bracket or a quote that it never closes: then the line holds only its start. */
export function ifWhole(value: string): string | null {
  const closer = CLOSERS.get(value.charAt(0));
  return value && !/[[{(]$/.test(value) && (!closer || value.includes(closer, 1)) ? value : null;
}

/** Reads two lines such as `Expected: 1` and `Actual: 2`. Each pattern matches a label at the start of a line. */
export function readLabels(text: string, labels: Record<Side, RegExp>): Comparison | undefined {
  const lines = text.split("\n").map((line) => line.trimStart());
  const [actual, expected] = [labels.actual, labels.expected].map((label) => {
    const index = lines.findIndex((line) => label.test(line));
    const padded = lines[index]?.replace(label, "");
    if (padded === undefined) return undefined;
    const value = padded.trimStart();
    return { index, value, gap: padded.length - value.length, column: (lines[index]?.length ?? 0) - value.length };
  });
  if (!actual || !expected) return undefined;
  // Equal values may differ in further lines, or in leading blanks where those neither align nor match.
  const mayDiffer = Math.abs(actual.index - expected.index) > 1 ||
    (actual.gap !== expected.gap && actual.column !== expected.column);
  if (actual.value === expected.value && mayDiffer) return { ...UNKNOWN };
  return mapSides({ actual: actual.value, expected: expected.value }, (value) => ifWhole(value.trimEnd()));
}

/** Rebuilds both values from the lines of a diff, each of which starts with a sign in a gutter of the given width. */
export function readDiff(lines: string[], minus: Side, gutter: number): Comparison | undefined {
  const isSigned = (line: string) => /^[-+]/.test(line);
  const leavesLinesOut = lines.some((line) => /^@@|^[-+\s]{0,200}(?:\.\.\.|…)/.test(line));
  if (leavesLinesOut || !lines.some(isSigned)) return undefined;
  const without = (sign: string) =>
    lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(gutter)).join("\n");
  return mapSides(pair(minus, without("+"), without("-")), (value) => value.trim());
}

/** The lines of the diff that follows a heading: up to the first that has nothing of a diff. */
export function diffAfter(lines: string[], heading: number): string[] {
  const start = lines.findIndex((line, index) => index > heading && line.trim() !== "");
  if (start < 0) return [];
  const end = lines.findIndex((line, index) => index >= start && /^[^-+ @.\u00a0]/.test(line));
  return lines.slice(start, end < 0 ? undefined : end);
}

/** A hunk has only a little context, so a value of several lines counts only if both its ends are in view. */
function isFullyShown(value: string | null): boolean {
  if (!value?.includes("\n")) return value !== null && ifWhole(value) !== null;
  const quoted = /^["']/.test(value) && value.endsWith(value.charAt(0));
  return quoted || (/^[^\n]*[[{(]\n/.test(value) && /\n[\]})]$/.test(value));
}

/** Reads a diff headed `--- Expected` and `+++ Actual`, where its one hunk holds the whole of both values. */
export function readUnifiedDiff(text: string): Comparison | undefined {
  const lines = text.split("\n");
  const heading = lines.findIndex((line, index) =>
    /^--- expected$/i.test(line) && /^\+\+\+ actual$/i.test(lines[index + 1] ?? "")
  );
  if (heading < 0 || !/^@@ (?:-1\b|@@)/.test(lines[heading + 2] ?? "")) return undefined;
  const hunk = diffAfter(lines, heading + 2);
  const found = /^.\s/.test(hunk[0] ?? "") ? undefined : readDiff(hunk, "expected", 1);
  return found && isFullyShown(found.actual) && isFullyShown(found.expected) ? found : undefined;
}
