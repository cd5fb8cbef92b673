// Small parts of a sample that are still of its format: the time an input takes follows its size.
import type { Random } from "./random.ts";

const LONGEST_TEXT = 400;
const SMALL_ENOUGH = 2500;
const TRIES = 8;
const REPEATED_ELEMENT =
  /<(testcase|test-case|test-method|property|UnitTestResult|test)(?: [^>]*)?(?:\/>|(?<!\/)>.*?<\/\1>)/gs;

function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? text.slice(0, LONGEST_TEXT * 0.7) + text.slice(-LONGEST_TEXT * 0.3) : text;
}

function ofJson(text: string, random: Random): string {
  return JSON.stringify(JSON.parse(text), (_, value: unknown) => {
    if (typeof value === "string") return clipped(value);
    if (!Array.isArray(value) || value.length < 2 || typeof value[0] !== "object") return value;
    const start = random.below(value.length);
    return value.slice(start, start + random.pick([1, 1, 2]));
  });
}

function ofXml(text: string, random: Random): string {
  const count = text.match(REPEATED_ELEMENT)?.length ?? 0;
  return text.replace(REPEATED_ELEMENT, (element) => random.below(count) < 2 ? element : "")
    .replace(/(?<=>|CDATA\[)[^<>&\]]{400,}/g, clipped).replace(/\n\s*\n/g, "\n");
}

function ofLines(text: string, random: Random): string {
  const lines = text.split("\n");
  const length = Math.ceil(SMALL_ENOUGH / 3 / (text.length / lines.length));
  const start = random.below(lines.length);
  const [head, tail] = [random.below(length / 2) + 1, lines.length - random.below(length / 2) - 2];
  return lines.filter((_, index) => index < head || index >= tail || (index >= start && index < start + length))
    .join("\n");
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

export function excerpt(text: string, random: Random): string {
  const cut = text.startsWith("<") ? ofXml : isJson(text) ? ofJson : ofLines;
  let shortest = text;
  for (let tries = 0; tries < TRIES && shortest.length > SMALL_ENOUGH; tries++) {
    const part = cut(text, random);
    if (part.length < shortest.length) shortest = part;
  }
  return shortest;
}
