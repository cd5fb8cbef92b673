// C and C++: GoogleTest, and the place and expression of a Catch2 assertion.
import { type Comparison, readLabels } from "./comparison.ts";
import { type Account, attachSource, dedent, type Findings, makeFrame, matchShort } from "./language.ts";

const PLACE =
  /^(?:at )?(?:(.+\.(?:cc|cpp|cxx|c|hh|hpp|h|mm))(?::(\d+|\*)|\((\d+)\))|unknown file)(?:: (?:Failure|error:))?$/;
const EQUALITY = "Expected equality of these values:";
const OPERANDS = /^\n {2}(.+)(?:\n {4}Which is: (.+))?\n {2}(\S.*)(?:\n {4}Which is: (.+))?/;
const EXPECTED_NAME = /expect|want/i;

/** `EXPECT_EQ` takes its operands in either order, so only a literal or a name shows which one was expected. */
function readEquality(message: string): Comparison | undefined {
  const [, left = "", leftValue, right = "", rightValue] = OPERANDS.exec(message.slice(EQUALITY.length)) ?? [];
  const isExpected = (code: string, value?: string) =>
    value === undefined || EXPECTED_NAME.test(code) || /^["\d-]/.test(code);
  if (isExpected(left, leftValue) === isExpected(right, rightValue)) return undefined;
  const [first, second] = [leftValue ?? left, rightValue ?? right];
  return isExpected(left, leftValue) ? { expected: first, actual: second } : { expected: second, actual: first };
}

function compare(message: string): Comparison | undefined {
  if (message.startsWith(EQUALITY)) return readEquality(message);
  return readLabels(message, { actual: /^Actual:/, expected: /^Expected: (?:is equal to )?/ });
}

export function describeCpp({ message, text }: Account): Findings | undefined {
  const lines = (text || message).split("\n");
  const at = lines.findIndex((line) => matchShort(PLACE, line.trim()).length > 0);
  if (at < 0) return undefined;
  const [, file, number, windowsNumber] = matchShort(PLACE, lines[at]?.trim() ?? "");
  const frames = file ? [makeFrame(file, number === "*" ? undefined : number ?? windowsNumber)] : [];

  const catchStart = lines.indexOf("FAILED:");
  if (catchStart >= 0 && catchStart < at) {
    attachSource(frames, lines[catchStart + 1]);
    return { error_type: null, message: dedent(lines.slice(catchStart + 1, at).join("\n")), frames };
  }
  const end = lines.findIndex((line, index) =>
    index > at && (/^(?:\[ {2}FAILED {2}\]|Stack trace:)/.test(line) || matchShort(PLACE, line).length > 0)
  );
  const words = lines.slice(at + 1, end < 0 ? undefined : end).join("\n").trim();
  return { message: words || message, frames, ...compare(words) };
}
