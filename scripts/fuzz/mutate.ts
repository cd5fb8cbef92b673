// Changes to a text. Most keep its syntax whole, since an input that is refused at once tests little.
import { Buffer } from "node:buffer";
import type { Random } from "./random.ts";

const NUMBERS = ["0", "-1", "1.5", "007", "1e999", "4294967296", "9".repeat(20), "9".repeat(400), "NaN", ""];
const WORDS = ["__proto__", "constructor", "toString", "null", "true", "failed", "passed", "$&", "é", "😀", " ", ""];
const MARKS = [
  ..."\0\t\n\r \"'`\\/<>&[]{}():;,.=#*-_|!%?@~\u2028\ufeff\ud800",
  ...["\r\n", "\n\n", "    ", "::", " - ", "\x1b[31m", "\x1b[", "&#0;", "&x;", "<![CDATA[", "]]>", "<!--", "\\u", "${"],
  ...["&a ", "*a", "<<: ", "!!", "---\n", "...\n", "{{", "}}"],
];
const JSON_VALUES = ["null", "true", "0", "-1", "0.5", "1e999", "1e300", '""', '"__proto__"', "[]", "{}", "[null]"]
  .concat(["[[]]", "[{}]", '["x"]', '{"__proto__":1}', '{"toString":0}']);
const PREFIXES = ["2026-03-01T10:00:00.0000000Z ", "[10:00:00] ", "web-1  | ", "#12 3.456 ", "  ", "\t"];

type Mutation = (text: string, random: Random, other: string) => string;

/** Replaces the first match after a random place. */
function atMatch(pattern: RegExp, replace: (found: string, random: Random, other: string) => string): Mutation {
  return (text, random, other) => {
    pattern.lastIndex = random.below(text.length);
    const match = pattern.exec(text) ?? pattern.exec(text);
    if (!match) return text;
    return text.slice(0, match.index) + replace(match[0], random, other) + text.slice(match.index + match[0].length);
  };
}

function atSpan(replace: (found: string, random: Random, other: string) => string): Mutation {
  return (text, random, other) => {
    const start = random.below(text.length + 1);
    const end = start + random.below(random.pick([2, 8, 64]));
    return text.slice(0, start) + replace(text.slice(start, end), random, other) + text.slice(end);
  };
}

function borrowed(pattern: RegExp): Mutation {
  return atMatch(pattern, (found, random, other) => random.pick(other.match(pattern) ?? [found]));
}

const LINE = /^.*\n/gm;
const ELEMENT = /<([\w-]+)[^<>]*(?:\/>|>[^<]*<\/\1>)/g;

function changeJsonValue(text: string, random: Random): string {
  const holders: [holder: Record<string, unknown>, key: string][] = [];
  const document: unknown = JSON.parse(text, function (this: Record<string, unknown>, key, value) {
    if (key) holders.push([this, key]);
    return value;
  });
  const [holder, key] = random.pick(holders);
  // A marker stands in, since `1e999` and `__proto__` do not survive as values.
  holder[key] = random.oneIn(4) ? undefined : "\ue000";
  return JSON.stringify(document).replace('"\ue000"', () => random.pick(JSON_VALUES));
}

function changeJson(text: string, random: Random): string {
  try {
    return changeJsonValue(text, random);
  } catch {
    return text;
  }
}

const ANY_TEXT: Mutation[] = [
  atMatch(/\d+/g, (_, random) => random.pick(NUMBERS)),
  atMatch(/\w+/g, (_, random) => random.pick(WORDS)),
  borrowed(/\w+/g),
  borrowed(LINE),
  atMatch(LINE, (line, random) => line.repeat(random.pick([0, 0, 2, 3]))),
  atMatch(LINE, (line, random) => random.oneIn(2) ? line.trimStart() : random.pick(PREFIXES) + line),
  atSpan((_, random) => random.pick(MARKS)),
  atSpan((found, random) => found.repeat(random.pick([0, 0, 2, 20]))),
  atSpan((_, random, other) => other.slice(random.below(other.length)).slice(0, 80)),
  (text, random) => random.oneIn(2) ? text.slice(0, random.below(text.length)) : text.slice(random.below(text.length)),
  (text, random) => text.replaceAll("\n", random.pick(["\r\n", "\r", `\n${random.pick(PREFIXES)}`])),
];

const XML: Mutation[] = [
  atMatch(/(?<==")[^"]*/g, (_, random) => random.pick(random.pick([NUMBERS, WORDS])).replace("&", "&amp;")),
  atMatch(/ [\w-]+="[^"]*"/g, () => ""),
  atMatch(ELEMENT, (element, random) => element.repeat(random.pick([0, 2]))),
  borrowed(ELEMENT),
];

const JSON_TEXT: Mutation[] = [changeJson, atMatch(/^\{.*\}$/gm, changeJson)];

/** Makes one to four changes, some of them with pieces of `other`. */
export function mutate(text: string, other: string, random: Random): string {
  const structured = text.startsWith("<") ? XML : text.startsWith("{") ? JSON_TEXT : ANY_TEXT;
  let result = text;
  for (let left = random.pick([1, 1, 2, 2, 3, 4]); left > 0; left--) {
    result = random.pick(random.oneIn(2) ? structured : ANY_TEXT)(result, random, other);
  }
  return result;
}

/** Mostly UTF-8; now and then another encoding, or with a byte that is none. */
export function encode(text: string, random: Random): Buffer {
  const kind = random.below(40);
  const bytes = kind === 0
    ? Buffer.from(`\ufeff${text}`, "utf16le")
    : Buffer.from(text, kind === 1 ? "latin1" : "utf8");
  if (kind === 2 && bytes.length > 0) bytes[random.below(bytes.length)] = random.below(256);
  return bytes;
}
