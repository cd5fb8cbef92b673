// What each language declares, and the pieces of reading a stack that they share.
import type { Failure, Frame } from "../../model/run.ts";

/** A failure's text without colour, carriage returns or common indentation. What is absent is empty. */
export interface Account {
  type: string;
  message: string;
  text: string;
}

export type Findings = Partial<Omit<Failure, "traceback">>;

/** Answers `undefined` for a failure that is not of its language. */
export type Language = (account: Account) => Findings | undefined;

export type FrameParser = (line: string) => Frame | undefined;

/** No frame is this long, and the bound keeps every pattern for frames cheap. */
const LONGEST_FRAME = 1000;

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

export function withoutMargin(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => line.trim() ? Math.min(least, indentOf(line)) : least, Infinity);
  return lines.map((line) => line.slice(margin));
}

/** Removes the indentation that all lines share, and blank space at both ends. */
export function dedent(text: string): string {
  return withoutMargin(text.split("\n")).join("\n").trim();
}

export function matchShort(pattern: RegExp, line: string): (string | undefined)[] {
  return (line.length <= LONGEST_FRAME && pattern.exec(line)) || [];
}

export function makeFrame(file: string, line: string | undefined, name?: string, library = false): Frame {
  const frame: Frame = { file, line: line ? Number(line) : null };
  if (name) frame.function = name;
  if (library) frame.library = true;
  return frame;
}

/** Splits a text whose stack is printed innermost first into what precedes the stack, and its frames in our order. */
export function splitStack(text: string, parse: FrameParser): { head: string; frames: Frame[] } {
  const head: string[] = [];
  const frames: Frame[] = [];
  for (const line of text.split("\n")) {
    const frame = parse(line.trim());
    if (frame) frames.push(frame);
    else if (frames.length === 0) head.push(line);
  }
  return { head: head.join("\n").trim(), frames: frames.reverse() };
}

/** Gives the deepest frame of the project the source line that the runner printed for it. */
export function attachSource(frames: Frame[], source: string | undefined, line?: number): void {
  const frame = frames.findLast((frame) => !frame.library && (line === undefined || frame.line === line));
  if (frame && source?.trim()) frame.source = source.trim();
}
