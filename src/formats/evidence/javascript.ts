// JavaScript and TypeScript: V8 stacks as Node.js, Deno, Jest, Vitest, Mocha, Playwright and Cypress print them.
import type { Frame } from "../../model/run.ts";
import { compareJavaScript } from "./javascript-values.ts";
import { type Account, attachSource, dedent, type Findings, makeFrame, matchShort } from "./language.ts";

const CALL = /^at (?:async )?(?:([^(]*) \((.+):(\d+):\d+\)|(.+):(\d+):\d+)(?: \{)?$/;
const VITEST_CALL = /^❯ (?:(\S+) )?(.+):(\d+):\d+$/;
const PLACELESS_CALL = /^at .*(?:\((?:<anonymous>|native|index \d+)\)|<anonymous>|:\d+)(?: \{)?$/;
const CODE_LINE = /^(>)? *(\d*) \|(?: (.*))?$/;
const HEADING = /^(?:Uncaught )?((?:[A-Z][\w$]{0,80})?(?:Error|Exception))(?: \[\w+\])?(?::[ \n]?|$)/;
const LIBRARY =
  /(?:^|[\\/])node_modules[\\/]|^(?:node:|ext:|bun:|internal[\\/]|jsr:|npm:)|\/__cypress\/runner\/|^https:\/\/(?:jsr\.io|deno\.land|esm\.sh)\//;
/** Names that say nothing of the code: callbacks, and the matcher that Jest's source maps name a test after. */
const NAMELESS = /<anonymous>$|^(?:Context|Test)\.eval$|^eval$|^Object\.to[A-Z]/;

function plainPath(place: string): string {
  if (place.startsWith("webpack://")) return place.replace(/^webpack:\/\/[^/]*\/(?:\.\/)?/, "");
  if (!place.startsWith("file://")) return place;
  const path = place.replace(/^file:\/\/(?:\/(?=[A-Za-z]:))?/, "").replace(/\?[^/]*$/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function parseFrame(line: string): Frame | undefined {
  const [, name, place, number, barePlace, bareNumber] = matchShort(line.startsWith("❯") ? VITEST_CALL : CALL, line);
  const file = place ?? barePlace;
  if (!file) return undefined;
  // One function is `Object.f` or `Module.f` or `f`, by how it was called.
  const plainName = name && !NAMELESS.test(name) ? name.replace(/^(?:Object|Module)\.| \[as .*/g, "") : undefined;
  return makeFrame(plainPath(file), number ?? bareNumber, plainName, LIBRARY.test(file));
}

/** Takes off what runners put around the error: a title, earlier attempts, attachments, or a wrapping error. */
function unwrap(text: string): string {
  if (/^\[?Error(?: \[ERR_TEST_FAILURE\]|: test failed\])/.test(text)) {
    const cause = text.search(/\n {2}cause: \w*(?:Error|Exception)\b/);
    return cause < 0 ? "" : text.slice(cause + "\n  cause: ".length).replaceAll("\n  ", "\n");
  }
  const titleEnd = text.indexOf("\n");
  const title = text.slice(0, Math.max(titleEnd, 0));
  if (!title.startsWith("● ") && !/:\d{1,9}:\d{1,9} › /.test(title)) return text;
  // Jest puts a page of general advice before a syntax error.
  const syntaxError = text.includes("Jest encountered an unexpected token") ? text.search(/^ {0,8}SyntaxError: /m) : -1;
  if (syntaxError >= 0) return dedent(text.slice(syntaxError));
  const lastAttempt = text.slice(titleEnd).split(/^ {0,8}Retry #\d+ ─.*$/m).at(-1) ?? "";
  return dedent(lastAttempt.split(/^ {0,8}(?:attachment #\d+: |Error Context: )/m, 1)[0] ?? "");
}

interface Stack {
  head: string;
  frames: Frame[];
  rest: string;
}

/** Reads the first error of a text: its words, the excerpt of code, and the frames. */
function readStack(text: string): Stack {
  const lines = text.split("\n");
  const hasExcerpt = /^ {0,40}> {1,9}\d{1,9} \|/m.test(text);
  const frames: Frame[] = [];
  let headEnd: number | undefined;
  let marked: { source?: string; line?: number } = {};
  let index = 0;
  for (; index < lines.length; index++) {
    const line = lines[index]?.trim() ?? "";
    const frame = parseFrame(line);
    const [excerpt, mark, number, source] = hasExcerpt && frames.length === 0 ? matchShort(CODE_LINE, line) : [];
    if (frame) frames.push(frame);
    if (mark) marked = { source, line: Number(number) };
    if (frame || excerpt || matchShort(PLACELESS_CALL, line).length > 0) headEnd ??= index;
    else if (frames.length > 0) break;
  }
  const head = lines.slice(0, headEnd);
  // Deno prints the line of source and a caret. So does node:assert under a diff, where the caret means no place.
  if (frames.length > 0 && head.length > 2 && head.at(-1)?.trim() === "^" && !/^[-+] /.test(head.at(-2) ?? "")) {
    marked = { source: head.splice(-2)[0] };
  }
  attachSource(frames.reverse(), marked.source, marked.line);
  return { head: head.join("\n").trim(), frames, rest: lines.slice(index).join("\n") };
}

/** Mocha's TAP and xunit reporters print the message, then any diff, and then the stack, which repeats the message. */
function readRepeated(head: string): { name: string; words: string; diff: string } | undefined {
  const lines = head.split("\n");
  for (const [index, line] of lines.entries()) {
    const [heading, name] = index > 0 ? HEADING.exec(line) ?? [] : [];
    if (!heading || !name) continue;
    const words = lines.slice(index).join("\n").slice(heading.length).trim();
    const before = lines.slice(0, index).join("\n");
    return words && before.startsWith(words) ? { name, words, diff: before.slice(words.length) } : undefined;
  }
}

export function describeJavaScript({ type, message, text }: Account): Findings | undefined {
  const error = unwrap(text);
  const printed = readStack(error);
  const stated = readStack(message);
  const frames = printed.frames.length > 0 ? printed.frames : stated.frames;
  if (frames.length === 0 && error === text && !/\bexpect\(/.test(message || text)) return undefined;

  const repeated = type || message ? undefined : readRepeated(printed.head);
  if (repeated) {
    const { name, words, diff } = repeated;
    return { error_type: name, message: words, frames, ...compareJavaScript(words, diff) };
  }
  const isNamed = type !== "" && printed.head.startsWith(`${type}:`);
  const isWhole = printed.head !== "" && (error !== text || isNamed || HEADING.test(printed.head));
  const head = isWhole ? printed.head : stated.head || printed.head;
  const [heading = "", name = type] = isNamed ? [`${type}:`] : HEADING.exec(head) ?? [];
  const words = head.slice(heading.length).replace(/^: /, "").trim();
  return { error_type: name, message: words, frames, ...compareJavaScript(words, printed.rest) };
}
