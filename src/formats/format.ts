// What a reader declares. A reader sees decoded text and never touches the disk. It throws an
// `UnreadableReportError` that gives the place and the cause; the caller adds the name of the file.
import type { Run } from "../model/run.ts";

export interface XmlRoot {
  /** Without a namespace prefix. */
  name: string;
  attributes: Record<string, string>;
}

/** Takes text that is no part of the document, and the line on which it starts. */
export type OutsideText = (text: string, line: number) => void;

export interface XmlFormat {
  kind: "xml";
  name: string;
  /** The reader never holds the whole text, so the higher size limit applies. */
  streamed?: boolean;
  matches(root: XmlRoot): boolean;
  /** `text` starts at the root element, after a line break for each line before it. */
  read(text: AsyncIterable<string>, outside: OutsideText): Promise<Run>;
}

export interface JsonFormat {
  kind: "json";
  name: string;
  /** The format has no mark of its own, so only a file that holds nothing but the document is offered to it. */
  unmarked?: boolean;
  matches(document: unknown): boolean;
  /** `text` is the document as it was written, for what parsing loses: positions and repeated keys. */
  read(document: unknown, text: string): Run;
}

export interface LineReader {
  /**
   * Takes each line without its `\n` or `\r\n`. A lone `\r` stays in the line. Answers whether the line stands inside a
   * run, where the runner or one of its tests wrote it.
   */
  push(line: string): boolean;
  finish(): Run;
}

export interface LineFormat {
  kind: "lines";
  name: string;
  /** True for a line that only this format writes. The format that claims the earliest line reads the whole text. */
  claims(line: string): boolean;
  start(): LineReader;
}

export type Format = XmlFormat | JsonFormat | LineFormat;
