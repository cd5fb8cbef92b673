// Tracebacks as Python itself prints them: unittest, `--tb=native` and exception groups.
import type { Frame } from "../../../model/run.ts";
import { makeFrame, type Traceback } from "./frame.ts";

const HEADER = /^ {0,2}(?:\+ Exception Group )?Traceback \(most recent call last\):$/;
const FRAME = /^\s*File "([^"]+)", line (\d+)(?:, in (.+))?$/;
const GROUP_MARGIN = /^ {2}\|(?: |$)/;
const RUNNER_FILE = /[\\/](?:_pytest|pluggy)[\\/]/;

export function isNativeHeader(line: string): boolean {
  return HEADER.test(line);
}

/** Reads frames up to the first line at the margin, where the exception starts. A SyntaxError's place is one of them. */
export function readFrames(lines: string[]): Traceback {
  const frames: Frame[] = [];
  let index = 0;
  for (; index < lines.length && !/^\S/.test(lines[index] ?? ""); index++) {
    const [, file, line, name] = FRAME.exec(lines[index] ?? "") ?? [];
    if (file === undefined) continue;
    const next = lines[index + 1] ?? "";
    frames.push(makeFrame(file, Number(line), name, next.startsWith("    ") && !FRAME.test(next) ? next : undefined));
  }
  return { frames, exception: lines.slice(index) };
}

export function readNative(lines: string[]): Traceback {
  const start = lines.findIndex(isNativeHeader);
  // A SyntaxError without frames has no header, and trimming has taken its first line's indentation.
  const body = start < 0 ? lines.map((line) => line.replace(/^File "/, "  $&")) : lines.slice(start + 1);
  const { frames, exception } = readFrames(lines[start]?.includes("Group") ? outermostGroup(body) : body);
  return { frames: withoutRunner(frames), exception };
}

function outermostGroup(lines: string[]): string[] {
  const end = lines.findIndex((line) => !GROUP_MARGIN.test(line));
  return lines.slice(0, end < 0 ? undefined : end).map((line) => line.slice(4));
}

/** Drops pytest's own way down to the test, as its other styles do. */
function withoutRunner(frames: Frame[]): Frame[] {
  const firstOwn = frames.findIndex((frame) => !frame.library);
  return firstOwn > 0 && RUNNER_FILE.test(frames[0]?.file ?? "") ? frames.slice(firstOwn) : frames;
}
