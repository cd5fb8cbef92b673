// One Python failure, from the text that pytest or Python printed for it.
import { type Failure, makeFailure } from "../../model/run.ts";
import { keepEnds } from "../../model/text.ts";
import type { RawFailure } from "../evidence/raw-failure.ts";
import { comparedValues } from "./traceback/comparison.ts";
import { readDoctest } from "./traceback/doctest.ts";
import type { Traceback } from "./traceback/frame.ts";
import { isNativeHeader, readNative } from "./traceback/native.ts";
import { isErrorLine, parseLocation, readPytest } from "./traceback/pytest.ts";

export { isPythonLibrary } from "./traceback/frame.ts";

const CHAIN_LINKS = [
  "The above exception was the direct cause of the following exception:",
  "During handling of the above exception, another exception occurred:",
];
const WORKER_LINE = /^\s*\[gw\d+\] \S+ -- Python .*\n?/;
const JUNIT_WRAPPER = /^failed on (setup|teardown) with "(.*)"$/s;
const EXCEPTION = /^([\p{L}_][\p{L}\p{N}_.<>]{0,300})(?::(?: |$|(?=\n|\.\.\.$))|$|(?=\n))/u;
const SIGNS_OF_PYTHON = [
  /^ {0,4}(?:\+ Exception Group )?Traceback \(most recent call last\):\r?$/m,
  /^[^\s:][^\n:]{0,1000}(?::\\[^\n:]{1,1000})?\.py:\d+:(?: |\r?$)/m,
  /^E {3,80}(?:assert |fixture '|[\w.]{1,200}(?:Error|Exception)\b|Failed: )/m,
  /^\[XPASS\(strict\)\]|:\d+: (?:DocTestFailure|UnexpectedException)\r?$/m,
];

interface Raised {
  /** Without its module, which only some styles print. */
  type: string | null;
  message: string | null;
}

export function isPythonTraceback(text: string): boolean {
  return SIGNS_OF_PYTHON.some((sign) => sign.test(text));
}

/**
 * Reads a failure as pytest prints it in any `--tb` style, or as Python itself does. `message` is the runner's
 * one-piece account, such as pytest's `module.Class: text`; it fills in what `text` does not show.
 */
export function describePythonFailure(raw: RawFailure): Failure {
  const text = (raw.text ?? "").replaceAll("\r\n", "\n").replace(WORKER_LINE, "").trim();
  const { crash, phase } = unwrapped((raw.message ?? "").replaceAll("\r\n", "\n").trim());
  const lines = withoutPadding(text.split("\n"));
  const failure = makeFailure({ traceback: text, ...(readDoctest(lines) ?? readException(lines, text, crash, raw)) });
  for (const field of ["message", "traceback", "actual", "expected"] as const) {
    failure[field] = keepEnds(failure[field] ?? "") || null;
  }
  return phase ? { ...failure, phase } : failure;
}

/** Text copied from a terminal may have blanks after every line. After only some, they are a part of the evidence. */
function withoutPadding(lines: string[]): string[] {
  const isPadded = lines.every((line, index) => !line || line.endsWith(" ") || index === lines.length - 1);
  return isPadded ? lines.map((line) => line.trimEnd()) : lines;
}

function unwrapped(message: string): { crash: string; phase?: Failure["phase"] } {
  if (message === "collection failure") return { crash: "", phase: "collect" };
  const [, phase, crash = message] = JUNIT_WRAPPER.exec(message) ?? [];
  return { crash, phase: phase === "setup" || phase === "teardown" ? phase : undefined };
}

function readException(lines: string[], text: string, crash: string, raw: RawFailure): Partial<Failure> {
  // `pytest.fail(pytrace=False)` prints its message alone, and that may look like anything.
  if (text && crash === `Failed: ${text}`) return { error_type: "Failed", message: text };
  const { frames, exception, className } = lastTraceback(lines, crash);
  const shown = exception.join("\n").trimEnd();
  const isPlainText = !shown && frames.length === 0 && !lines.some((line) => line.startsWith(">   "));
  const raised = shown ? parseRaised(shown) : fromCrash(crash, isPlainText ? text : "", raw.type);
  const type = className ?? raised.type ?? (raw.type ? bareName(raw.type) : null);
  const compared = type === "AssertionError" && raised.message ? comparedValues(raised.message, frames) : {};
  return { error_type: type, message: raised.message, frames, ...compared };
}

function lastTraceback(lines: string[], crash: string): Traceback {
  const links: string[][] = [[]];
  for (const line of lines) CHAIN_LINKS.includes(line) ? links.push([]) : links.at(-1)?.push(line);
  const tracebacks = links.map((link) => isNative(link) ? readNative(link) : readPytest(link));
  // A message may quote a whole chain from another process, which only the crash line tells from the real one.
  const [headline] = crash.split("\n", 1);
  const named = tracebacks.findLast(({ exception }) => exception[0] === headline);
  return named ?? tracebacks.at(-1) ?? { frames: [], exception: [] };
}

function isNative(lines: string[]): boolean {
  const first = lines.find((line) => isNativeHeader(line) || isErrorLine(line) || parseLocation(line));
  return first === undefined ? /^\s*File "/.test(lines.find(Boolean) ?? "") : isNativeHeader(first);
}

function parseRaised(text: string): Raised {
  if (text.startsWith("assert ")) return { type: "AssertionError", message: text };
  const [head, name] = EXCEPTION.exec(text) ?? [];
  if (!head || !name || name.endsWith(".")) return { type: null, message: text };
  return { type: bareName(name), message: text.slice(head.length).replace(/^\n+/, "") || null };
}

/** Outside a traceback, only its spelling shows that a first word is a class. */
function fromCrash(crash: string, plainText: string, statedType?: string | null): Raised {
  const isRepeat = !crash || (plainText !== "" && plainText.startsWith(crash.replace(/\.\.\.$/, "")));
  const account = isRepeat ? plainText : crash;
  const raised = parseRaised(account);
  const isClass = statedType
    ? raised.type === bareName(statedType)
    : (isRepeat ? /.(?:Error|Exception)$/ : /^_*\p{Lu}.*\p{Ll}|error$|^timeout$/u).test(raised.type ?? "");
  return isClass ? raised : { type: null, message: account };
}

function bareName(dotted: string): string {
  return dotted.slice(dotted.lastIndexOf(".") + 1);
}
