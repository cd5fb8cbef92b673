// Expected against actual, line by line, with the words that differ marked.
import { type Change, diffLines, diffWordsWithSpace } from "diff";

export interface Span {
  text: string;
  changed: boolean;
}

export interface DiffRow {
  kind: "expected" | "actual" | "same" | "folded";
  spans: Span[];
}

const CONTEXT_LINES = 3;
/** Values further apart than this get a rough diff: the search for a good one is quadratic in the distance. */
const LINE_BOUND = { maxEditLength: 400 };
const WORD_BOUND = { maxEditLength: 100 };
const SHORT_CHANGE_CHARS = 60;
const MOST_CHANGED = 0.85;

function row(kind: DiffRow["kind"], text: string): DiffRow {
  return { kind, spans: [{ text, changed: false }] };
}

function linesOf(text: string): string[] {
  return text.slice(0, -1).split("\n");
}

/** Between long lines that share little more than spaces and quotes, the marks would cover all and show nothing. */
function worthMarking(words: Change[]): boolean {
  const length = (some: Change[]): number => some.reduce((sum, { value }) => sum + value.length, 0);
  const changed = length(words.filter(({ added, removed }) => added || removed));
  return changed <= SHORT_CHANGE_CHARS || changed < MOST_CHANGED * length(words);
}

function replacedRows(expected: string[], actual: string[]): DiffRow[] {
  const left = expected.map((line) => row("expected", line));
  const right = actual.map((line) => row("actual", line));
  if (expected.length === actual.length && expected.length <= LINE_BOUND.maxEditLength) {
    for (const [index, line] of expected.entries()) {
      const words = diffWordsWithSpace(line, actual[index] ?? "", WORD_BOUND);
      if (!words || !worthMarking(words)) continue;
      const without = (side: "added" | "removed"): Span[] =>
        words.filter((word) => !word[side]).map((word) => ({ text: word.value, changed: word.added || word.removed }));
      left[index] = { kind: "expected", spans: without("added") };
      right[index] = { kind: "actual", spans: without("removed") };
    }
  }
  return left.concat(right);
}

function sameRows(lines: string[], keepFirst: number, keepLast: number): DiffRow[] {
  const same = (line: string): DiffRow => row("same", line);
  const folded = lines.length - keepFirst - keepLast;
  if (folded < 2) return lines.map(same);
  return [
    ...lines.slice(0, keepFirst).map(same),
    row("folded", `${folded} equal lines`),
    ...lines.slice(lines.length - keepLast).map(same),
  ];
}

/** Everything between the first difference and the last counts as replaced. */
function roughRows(expected: string[], actual: string[]): DiffRow[] {
  const shorter = Math.min(expected.length, actual.length);
  let [head, tail] = [0, 0];
  while (head < shorter && expected[head] === actual[head]) head++;
  while (head + tail < shorter && expected.at(-1 - tail) === actual.at(-1 - tail)) tail++;
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  return [
    ...sameRows(expected.slice(0, head), 0, CONTEXT_LINES),
    ...replacedRows(middle(expected), middle(actual)),
    ...sameRows(expected.slice(expected.length - tail), CONTEXT_LINES, 0),
  ];
}

export function diffValues(expected: string, actual: string): DiffRow[] {
  if (expected === actual) return replacedRows(expected.split("\n"), actual.split("\n"));
  const parts = diffLines(`${expected}\n`, `${actual}\n`, LINE_BOUND);
  if (!parts) return roughRows(expected.split("\n"), actual.split("\n"));
  return parts.flatMap(({ value, added, removed }, index) => {
    const next = parts[index + 1];
    if (removed) return replacedRows(linesOf(value), next?.added ? linesOf(next.value) : []);
    if (added) return parts[index - 1]?.removed ? [] : replacedRows([], linesOf(value));
    return sameRows(linesOf(value), index > 0 ? CONTEXT_LINES : 0, next ? CONTEXT_LINES : 0);
  });
}
