// Expected against actual, line by line, with the words that differ marked.
import { diffLines, diffWordsWithSpace } from "diff";

export interface Span {
  text: string;
  changed: boolean;
}

export interface DiffRow {
  kind: "expected" | "actual" | "same" | "folded";
  spans: Span[];
}

const CONTEXT_LINES = 3;
/** Values further apart than this are shown whole: the search for a diff is quadratic in it. */
const BOUND = { maxEditLength: 400 };

function row(kind: DiffRow["kind"], text: string): DiffRow {
  return { kind, spans: [{ text, changed: false }] };
}

function linesOf(text: string): string[] {
  return text.slice(0, -1).split("\n");
}

function replacedRows(expected: string[], actual: string[]): DiffRow[] {
  const left = expected.map((line) => row("expected", line));
  const right = actual.map((line) => row("actual", line));
  if (expected.length === actual.length && expected.length <= BOUND.maxEditLength) {
    for (const [index, line] of expected.entries()) {
      const words = diffWordsWithSpace(line, actual[index] ?? "", BOUND);
      if (!words) continue;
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

export function diffValues(expected: string, actual: string): DiffRow[] {
  const parts = expected === actual ? undefined : diffLines(`${expected}\n`, `${actual}\n`, BOUND);
  if (!parts) return replacedRows(expected.split("\n"), actual.split("\n"));
  return parts.flatMap(({ value, added, removed }, index) => {
    const next = parts[index + 1];
    if (removed) return replacedRows(linesOf(value), next?.added ? linesOf(next.value) : []);
    if (added) return parts[index - 1]?.removed ? [] : replacedRows([], linesOf(value));
    return sameRows(linesOf(value), index > 0 ? CONTEXT_LINES : 0, next ? CONTEXT_LINES : 0);
  });
}
