// The compared values in the messages of Jest, Vitest, Playwright, Chai, node:assert and Deno's assertions.
import { type Comparison, diffAfter, ifWhole, mapSides, type Phrase, readDiff, readPhrases } from "./comparison.ts";
import { dedent } from "./language.ts";

const SENTENCES: Phrase[] = [
  ...["deeply equal", "strictly equal", "equal", "be"].map((verb): Phrase => ["actual", "expected ", ` to ${verb} `]),
  ["actual", "", " == "],
];
const LITERAL = /^(?:["'[{]|[-+]?(?:\d[\d.e+-]*n?|Infinity)$|(?:true|false|null|undefined|NaN)$)/;
const ABBREVIATED = /…|\.\.\.|\b(?:Object|Array) ?\(/;
const LABEL = /^(Expected|Received)((?: [a-z]+){0,4}): +(.*)$/s;

function readDiffs(lines: string[]): Comparison | undefined {
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1] ?? "";
    if (/^- (?:Expected|Snapshot)/.test(line) && next.startsWith("+ Received")) {
      return readDiff(diffAfter(lines, index + 1), "expected", 2);
    }
    if (line.startsWith("+ actual - expected")) {
      const diff = diffAfter(lines, index).filter((line) => line.trim() !== "^");
      return line.includes("skipped") ? undefined : readDiff(diff, "expected", 2);
    }
    if (line.trim() === "[Diff] Actual / Expected") return readDiff(diffAfter(lines, index), "actual", 4);
    if (line.trim() === "+ expected - actual") {
      const indented = dedent(lines.slice(index).join("\n")).split("\n");
      return readDiff(diffAfter(indented, 0), "actual", 1);
    }
  }
}

/** A matcher may print several pairs, as in `Expected length`, `Received length` and `Received array`. */
function readMatcherLabels(lines: string[]): Comparison | undefined {
  const received = new Map<string, string>();
  const expected = new Map<string, string>();
  for (const line of lines) {
    const [, side, subject = "", value = ""] = LABEL.exec(line) ?? [];
    const values = side === "Expected" ? expected : received;
    if (side && subject !== " path" && !values.has(subject)) values.set(subject, value);
  }
  if (received.size + expected.size === 0) return undefined;
  const shared = [...expected.keys()].find((subject) => received.has(subject));
  const pick = (values: Map<string, string>) => (shared === undefined ? [...values.values()][0] : values.get(shared));
  const found = { actual: pick(received) ?? null, expected: pick(expected) ?? null };
  return mapSides(found, (value) => value === "serializes to the same string" ? null : ifWhole(value));
}

function readNodeAssert(message: string): Comparison | undefined {
  // Jest words these errors anew.
  const reworded = /^assert\.(?:deep)?(?:strict)?equal\(received, expected\)/i.test(message) &&
    readPhrases(message.split("\n\n", 2)[1] ?? "", [["expected", " to:\n", "\nReceived:\n"]]);
  if (reworded) return mapSides(reworded, dedent);
  if (!/^Expected values to be (?:strictly|loosely) (?:deep-)?equal:\n/.test(message)) return undefined;
  return readPhrases(message, [
    ["actual", "equal:\n\n", " !== "],
    ["actual", "equal:\n\n", "\n\nshould loosely deep-equal\n\n"],
  ]);
}

/** People write "expected the page to be ready" too, so both sides must look like values. */
function readSentence(firstLine: string): Comparison | undefined {
  const found = readPhrases(firstLine.replace(" // Object.is equality", ""), SENTENCES);
  const isValue = (value: string | null) => value !== null && LITERAL.test(value) && !value.endsWith(" not");
  if (!found || !isValue(found.actual) || !isValue(found.expected)) return undefined;
  return mapSides(found, (value) => ABBREVIATED.test(value) ? null : value);
}

/** `afterStack` is where Mocha and Cypress print their diff. */
export function compareJavaScript(message: string, afterStack = ""): Comparison | undefined {
  const lines = message.split("\n");
  const firstLine = lines[0] ?? "";
  // The diff of a negated comparison shows the value that was not wanted.
  if (/ to not | not to /.test(firstLine)) return undefined;
  return readDiffs(lines) ?? (message.includes("expect(") ? readMatcherLabels(lines) : undefined) ??
    readNodeAssert(message) ?? readSentence(firstLine) ?? readDiffs(afterStack.split("\n"));
}
