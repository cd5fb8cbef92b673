// Tracebacks in pytest's own styles. A long entry ends with its location, a short one starts with it, and
// `--tb=auto` mixes the two.
import type { Frame } from "../../../model/run.ts";
import { makeFrame, type Traceback } from "./frame.ts";
import { readFrames } from "./native.ts";

const LOCATION = /^([^\s"'][^"]{0,1000}?):(\d{1,9}):(?: (.*))?$/s;
const FILE_NAME = /\.[A-Za-z]\w*$|^<.*>$|\/[A-Za-z][\w-]*$/;
const FIXTURE_REQUEST = /^file (.+), line (\d+)$/;
const DEFINITION = /^(?: {4}|> {3})?(?:async )?def ([^\s([]+)/;
const ENTRY_SEPARATOR = /^_ _ [_ ]*$/;

export interface Location {
  file: string;
  line: number;
  /** What follows: nothing, `in function`, a class name, or with `--tb=line` the exception's first line. */
  note: string;
}

export function parseLocation(text: string): Location | null {
  const [, file, line, note = ""] = LOCATION.exec(text) ?? [];
  if (file === undefined || file.includes(" = ") || /^[E>] /.test(file) || !FILE_NAME.test(file)) return null;
  return { file, line: Number(line), note };
}

export function isErrorLine(line: string): boolean {
  return line.startsWith("E   ") || line.trimEnd() === "E";
}

export function readPytest(lines: string[]): Traceback {
  const traceback: Traceback = { frames: [], exception: [] };
  let entryStart = 0;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (isErrorLine(line) && !/^E +=/.test(line)) {
      const end = endOfError(lines, index, traceback.frames.length === 0);
      traceback.exception = withoutMarker(lines.slice(index, end));
      index = end - 1;
    } else if (ENTRY_SEPARATOR.test(line)) entryStart = index + 1;
    else if (readLocation(traceback, lines, index, entryStart)) entryStart = index + 1;
  }
  const { frames: placeOfSyntaxError, exception } = readFrames(traceback.exception);
  return { ...traceback, frames: [...traceback.frames, ...placeOfSyntaxError], exception };
}

function readLocation(traceback: Traceback, lines: string[], index: number, entryStart: number): boolean {
  const next = lines[index + 1] ?? "";
  const [, requester, requestLine] = FIXTURE_REQUEST.exec(lines[index] ?? "") ?? [];
  if (requester !== undefined) {
    traceback.frames.push(makeFrame(requester, Number(requestLine), /def (\w+)/.exec(next)?.[1], next));
    return true;
  }
  const location = parseLocation(lines[index] ?? "");
  if (!location) return false;
  const { file, line, note } = location;
  if (note.startsWith("in ")) {
    traceback.frames.push(makeFrame(file, line, note.slice(3), next.startsWith("    ") ? next : undefined));
    return true;
  }
  traceback.frames.push(longFrame(location, lines.slice(entryStart, index)));
  if (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(note)) traceback.className = note;
  else if (note && traceback.exception.length === 0) traceback.exception = [note];
  return true;
}

function longFrame({ file, line }: Location, entry: string[]): Frame {
  const marked = entry.findIndex((text) => text.startsWith(">   "));
  const source = entry.slice(0, marked + 1);
  // The source starts at the function's decorators or at its `def`; a lambda or a comprehension shows neither.
  const name = source.map((text) => DEFINITION.exec(text)?.[1]).find(Boolean);
  return makeFrame(file, line, name, source.at(-1)?.slice(1));
}

/** With `--tb=line` and `--tb=no`, which show no source, only the exception's first line has the marker. */
function endOfError(lines: string[], start: number, mayBeBare: boolean): number {
  const bare = mayBeBare && lines.slice(0, start).every((line) => !line.trim());
  const continues = (line?: string) =>
    line !== undefined && (isErrorLine(line) || (bare && (line.startsWith("    ") || !line.trim())));
  let end = start + 1;
  while (continues(lines[end])) end++;
  return end;
}

function withoutMarker(lines: string[]): string[] {
  const bodies = lines.map((line) => line.slice(1));
  const margin = bodies.reduce((least, body) => body.trim() ? Math.min(least, body.search(/\S/)) : least, Infinity);
  return bodies.map((body) => body.slice(margin));
}
