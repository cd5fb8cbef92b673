// Ways to shorten text. Each says how much it left out, and none splits a surrogate pair.
import { LIMITS } from "./limits.ts";

function omission(count: number): string {
  return `...[${count} chars omitted]...`;
}

function startsInsidePair(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 && (text.charCodeAt(index - 1) & 0xfc00) === 0xd800;
}

/** Keeps the last `max` code points. A `max` of zero or less keeps everything. */
export function keepTail(text: string, max: number): string {
  if (max <= 0 || text.length <= max) return text;
  let start = text.length;
  for (let kept = 0; kept < max && start > 0; kept++) start -= startsInsidePair(text, start - 1) ? 2 : 1;
  let omitted = 0;
  for (let index = 0; index < start; index++) if (!startsInsidePair(text, index)) omitted++;
  return omitted === 0 ? text : `${omission(omitted)}\n${text.slice(start)}`;
}

/** Keeps about `max` characters, half from each end. */
export function keepEnds(text: string, max: number = LIMITS.fieldChars): string {
  if (text.length <= max) return text;
  let headEnd = Math.ceil(max / 2);
  let tailStart = text.length - Math.floor(max / 2);
  if (startsInsidePair(text, headEnd)) headEnd--;
  if (startsInsidePair(text, tailStart)) tailStart++;
  const note = omission(tailStart - headEnd);
  if (note.length >= tailStart - headEnd) return text;
  const gap = text.includes("\n") ? "\n" : "";
  return text.slice(0, headEnd) + gap + note + gap + text.slice(tailStart);
}

/** The first line that has text, cut to `max` characters. */
export function firstLine(text: string, max = 200): string {
  const line = text.trimStart().split("\n", 1)[0]?.trimEnd() ?? "";
  if (line.length <= max) return line;
  return `${line.slice(0, startsInsidePair(line, max - 1) ? max - 2 : max - 1)}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

export function tailOrNull(text: string | null | undefined, max: number): string | null {
  return text === null || text === undefined ? null : keepTail(text, max);
}
