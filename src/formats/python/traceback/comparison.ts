// The two values of a failed equality, out of an AssertionError's message. The left operand is taken as the actual
// one. A side that was shortened, or that is an expression and no value, is null.
import type { Failure, Frame } from "../../../model/run.ts";

export type Compared = Pick<Failure, "actual" | "expected">;

const UNKNOWN: Compared = { actual: null, expected: null };
const OPERATOR = / (?:==|!=|<=?|>=?|in|is|not|and|or) /g;
const ARITHMETIC = / (?:[-+*/%@&|^]|\*\*|\/\/|<<|>>|[=!<>]=|[<>]|in|is|and|or) /;
const UNITTEST_EQUALITY = /\bassert(?:|Dict|List|Tuple|Sequence|MultiLine)Equals?\(/;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}", "<": ">" };

/** pytest cuts an operand to this length or, in other places, to a greater one. */
const SHORTEST_CUT = 30;

export function comparedValues(message: string, frames: Frame[]): Compared {
  const lines = message.split("\n");
  if (/^expected (?:call|await) not found\.$/.test(lines[0] ?? "")) return mockCalls(lines);
  if (raisedByAssertEqual(frames)) return unittestOperands(lines[0] ?? "");
  // A custom message comes first, and pytest indents its later lines.
  const statement = lines.findLast((line) => line.startsWith("assert "));
  return statement ? operands(statement.slice("assert ".length).trimEnd(), " == ") : UNKNOWN;
}

function mockCalls([, expected = "", actual = ""]: string[]): Compared {
  return {
    actual: /^ *Actual: (.+\))$/.exec(actual)?.[1] ?? null,
    expected: /^Expected: (.+)$/.exec(expected)?.[1] ?? null,
  };
}

function raisedByAssertEqual(frames: Frame[]): boolean {
  const caller = frames.findLast(({ file }) => !/[\\/]unittest[\\/]case\.py$/.test(file));
  return UNITTEST_EQUALITY.test(caller?.source ?? "");
}

function unittestOperands(line: string): Compared {
  const comparison = line.replace(/^\w+ differ: /, "");
  const customMessage = (outline(comparison) ?? comparison).indexOf(" : ");
  return operands(customMessage < 0 ? comparison : comparison.slice(0, customMessage), " != ");
}

function operands(comparison: string, operator: string): Compared {
  const shape = outline(comparison);
  // pytest brackets `and` and `or`, and may end the line before the bracket closes.
  if (comparison.startsWith("not ") || (shape === null && comparison.startsWith("("))) return UNKNOWN;
  const [first, second] = (shape ?? comparison).matchAll(OPERATOR);
  if (first?.[0] !== operator || second) return UNKNOWN;
  return {
    actual: wholeValue(comparison.slice(0, first.index)),
    expected: wholeValue(comparison.slice(first.index + operator.length)),
  };
}

function wholeValue(operand: string): string | null {
  if (!operand || /\[\d+ chars\]|^(?:--|[~+])/.test(operand)) return null;
  const shape = outline(operand, Infinity);
  if (operand.includes("...") && (operand.length >= SHORTEST_CUT || (shape ?? operand).includes("..."))) return null;
  // A repr such as `<User: O'Brien>` need not balance its quotes.
  if (shape === null) return /^<[^<>]*>$/.test(operand) ? operand : null;
  const isExpression = /^-?\(/.test(operand) && ARITHMETIC.test(outline(operand, 1) ?? "");
  return isExpression ? null : operand;
}

/**
 * The text with its strings, and whatever lies more than `depth` brackets deep, blanked out. Null where quotes or
 * brackets do not balance.
 */
function outline(text: string, depth = 0): string | null {
  const open: string[] = [];
  const shown: string[] = [];
  let quote = "";
  for (let index = 0; index < text.length; index++) {
    const char = text.charAt(index);
    shown.push(quote || open.length > depth ? "_" : char);
    if (quote) {
      if (char === quote) quote = "";
      else if (char === "\\" && ++index < text.length) shown.push("_");
    } else if (char === "'" || char === '"') quote = char;
    else if (char === open.at(-1)) {
      if (char !== ">" || !/[ -]/.test(text.charAt(index - 1))) open.pop();
    } else if (")]}".includes(char)) return null;
    else if (char in CLOSERS && (char !== "<" || /^<(?:\w|<\w)/.test(text.slice(index, index + 3)))) {
      open.push(CLOSERS[char] ?? "");
    }
  }
  return quote || open.length > 0 ? null : shown.join("");
}
