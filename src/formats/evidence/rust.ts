// Rust: panics as libtest and nextest report them, with or without a backtrace.
import type { Frame } from "../../model/run.ts";
import { readLabels } from "./comparison.ts";
import { type Account, type Findings, makeFrame, matchShort } from "./language.ts";

const PANIC = /^thread '[^\n]{0,500}?' (?:\(\d+\) )?panicked at /m;
const PLACE = /^(?:at )?(.+\.rs):(\d+)(?::\d+)?:?$/;
const LIBRARY =
  /^\/rustc\/|[\\/]\.cargo[\\/](?:registry|git)[\\/]|[\\/]rustlib[\\/]|^library\/(?:core|std|alloc|test)\//;

function parsePlace(line: string, name?: string): Frame | undefined {
  const [, file, number] = matchShort(PLACE, line.trim());
  return file ? makeFrame(file.replace(/^\.\//, ""), number, name, LIBRARY.test(file)) : undefined;
}

function readBacktrace(text: string): Frame[] {
  const lines = text.split("\n");
  return lines.flatMap((line, index) => {
    const [, symbol] = matchShort(/^\s*\d+: +(?:0x[\da-f]+ - )?(\S.*)$/, lines[index - 1] ?? "");
    return (symbol && parsePlace(line, symbol.replace(/::h[\da-f]{16}$/, ""))) || [];
  }).reverse();
}

/** Since Rust 1.73 the place comes first; before, it followed the quoted message. */
function splitPanic(panic: string): { place: string; words: string } {
  if (panic.startsWith("'")) {
    const end = panic.lastIndexOf("', ");
    return { place: panic.slice(end + 3).split("\n", 1)[0] ?? "", words: panic.slice(1, end) };
  }
  const [place = "", ...words] = panic.split("\n");
  return { place, words: words.join("\n") };
}

export function describeRust({ message, text }: Account): Findings | undefined {
  const account = PANIC.test(text) ? text : `${message}\n${text}`;
  const [, first] = account.split(PANIC, 2);
  if (first === undefined) return undefined;
  const [panic = "", backtrace = ""] = first.split(/^stack backtrace:$/m, 2);
  const { place, words } = splitPanic(panic.split(/^note: run with `RUST_BACKTRACE/m, 1)[0] ?? "");
  const traced = readBacktrace(backtrace);
  const origin = parsePlace(place);
  const frames = traced.some((frame) => !frame.library) || !origin ? traced : [origin];

  // As with Python's `assert a == b`, the left side is taken as the actual one.
  const sides = /\bleft == right\b/.test(words)
    ? readLabels(words, { actual: /^left:/, expected: /^right:/ })
    : undefined;
  const unquote = (value: string | null = null) => value && (/^`(.*)`(?:[,:]|$)/.exec(value)?.[1] ?? value);
  return {
    error_type: "panic",
    message: words,
    frames,
    actual: unquote(sides?.actual),
    expected: unquote(sides?.expected),
  };
}
