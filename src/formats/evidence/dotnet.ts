// .NET: xUnit.net, NUnit and MSTest, with FluentAssertions and Shouldly.
import type { Frame } from "../../model/run.ts";
import { type Comparison, mapSides, type Phrase, readLabels, readPhrases } from "./comparison.ts";
import { type Account, type Findings, makeFrame, matchShort, splitStack } from "./language.ts";

// The words "at", "in" and "line" are translated on other systems.
const FRAME =
  /^(?:\d+\) +)?\p{L}{1,12} ([^\s(]+\.[^\s(]+) ?\([^()]*\)(?: ?\[0x[\da-f]+\])?(?: \p{L}{1,12} (.+):(?:\p{L}+ )?(\d+)\.?)?$/u;
const HEADING = /^((?:[A-Z]\w*\.){1,30}\w*Exception)(?: ?: |$)/;
const WRAPPER = /^(?:Test|Initialization|TestCleanup) method \S+ threw exception[:.]\s*|^(?:OneTime)?SetUp ?: /;
const ASSERTION = /^(?:Assert\.\w+(?:\(\) Failure| failed\.)|Assert\.That\()|^ {0,8}But was: /m;
const LIBRARY =
  /^(?:System|Microsoft|Xunit|NUnit\.Framework|FluentAssertions|Shouldly|Moq|NSubstitute|Castle|Newtonsoft|Npgsql|InvokeStub_\w+)\./;

const MSTEST: Phrase[] = [["expected", "Expected:<", ">. Actual:<"]];
const FLUENT: Phrase[] = [["expected", " to be ", ", but found ", "."]];
const SHOULDLY: Phrase[] = [["expected", "\n    should be\n", "\n    but was\n"]];

function parseFrame(line: string): Frame | undefined {
  const [, method, file, number] = matchShort(FRAME, line);
  if (!method) return undefined;
  // Async methods and lambdas are compiled into members such as `<Pay>d__4.MoveNext`.
  const name = method.replace(/(?:[.+]<>c\w*)?[.+]<(\w+)>[a-z]__.*$/, ".$1");
  const owner = name.slice(0, name.lastIndexOf("."));
  // Without symbols there is no file, and the class stands in for it. Mono then prints a hash in brackets.
  const hasPlace = file !== undefined && !file.startsWith("<");
  return makeFrame(
    hasPlace ? file : owner,
    hasPlace ? number : undefined,
    name.split(".").slice(-2).join("."),
    LIBRARY.test(method),
  );
}

/** The user's own message follows the actual value, and either may hold the `>.` that ends the value. */
function readMsTest(message: string): Comparison | undefined {
  const found = readPhrases(message, MSTEST);
  const [first = "", ...others] = found?.actual?.split(/>\.(?=\s|$)/) ?? [];
  if (!found || others.length === 0) return undefined;
  const isWhole = others.length === 1 || first.split("<").length === first.split(">").length;
  return { ...found, actual: isWhole ? first : null };
}

/** xUnit.net prints a value's line breaks as they are, and then nothing marks where the second value ends. */
function hasValueOfSeveralLines(message: string): boolean {
  const lines = message.split("\n");
  const start = lines.findIndex((line) => line.startsWith("Expected: "));
  const end = lines.findIndex((line) => line.startsWith("Actual: "));
  return start >= 0 && end > start && lines.slice(start + 1, end).some((line) => !/^ *[↓↑]/.test(line));
}

function compare(message: string): Comparison | undefined {
  if (message.startsWith("Multiple failures") || hasValueOfSeveralLines(message)) return undefined;
  const labelled = readLabels(message, { expected: /^Expected:(?!<)/, actual: /^(?:Actual|But was):/ });
  return mapSides(labelled, (value) => /···|"\.\.\.|\.\.\."/.test(value) ? null : value) ??
    readMsTest(message) ??
    (/^Expected (?!.* (?:not to be|because) )/.test(message) ? readPhrases(message, FLUENT) : undefined) ??
    mapSides(readPhrases(message, SHOULDLY), (value) => value.split("\n    difference", 1)[0]?.trim() ?? null);
}

export function describeDotnet({ type, message, text }: Account): Findings | undefined {
  const printed = splitStack(text, parseFrame);
  // xUnit.net's XML writes line breaks as escapes.
  const stated = message.includes("\n") ? message : message.replace(/(?:\\r)?\\n(?=Expected|Actual)/g, "\n");
  const whole = (splitStack(stated, parseFrame).head || printed.head).replace(WRAPPER, "");
  const [heading = "", name = type] = HEADING.exec(whole) ?? [];
  const isDotnet = printed.frames.some(({ file, line }) => line === null || /\.(?:cs|fs|vb)$/.test(file));
  if (!isDotnet && !HEADING.test(name) && !ASSERTION.test(whole)) return undefined;
  const words = whole.slice(heading.length);
  // An inner exception's frames are printed first, so the order of the lines is still innermost first.
  return { error_type: name, message: words, frames: printed.frames, ...compare(words) };
}
