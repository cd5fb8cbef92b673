import { LIMITS } from "../model/limits.ts";
import { tooLarge } from "./refusals.ts";

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function withoutReturn(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}

/** A place in streamed text, from which one can look ahead and step back. */
export class TextCursor {
  #ahead = "";

  constructor(private readonly pieces: AsyncIterator<string, void>) {}

  /** The text ahead: at least `length` characters of it, unless it ends sooner. */
  async peek(length: number): Promise<string> {
    while (this.#ahead.length < length) {
      const { done, value } = await this.pieces.next();
      if (done) break;
      this.#ahead += value;
    }
    return this.#ahead;
  }

  skip(length: number): void {
    this.#ahead = this.#ahead.slice(length);
  }

  unread(text: string): void {
    this.#ahead = text + this.#ahead;
  }

  /** The next piece of text, which is empty only at the end. */
  async take(): Promise<string> {
    const piece = await this.peek(1);
    this.#ahead = "";
    return piece;
  }

  /** The text up to the next line break, which is passed. */
  async takeLine(): Promise<string> {
    let line = "";
    for (let piece = await this.take(); piece; piece = await this.take()) {
      const end = piece.indexOf("\n");
      if (end >= 0) {
        this.#ahead = piece.slice(end + 1);
        return line + piece.slice(0, end);
      }
      line += piece;
      if (line.length > LIMITS.documentBytes) throw tooLarge(LIMITS.documentBytes);
    }
    return line;
  }

  async *rest(): AsyncGenerator<string, void> {
    for (let piece = await this.take(); piece; piece = await this.take()) yield piece;
  }

  async forEachLine(visit: (line: string) => void): Promise<void> {
    while (await this.peek(1)) {
      // Only a line that runs on into the next piece needs waiting for.
      const lines = this.#ahead.split("\n");
      this.#ahead = lines.pop() ?? "";
      for (const line of lines) visit(withoutReturn(line));
      if (this.#ahead) visit(withoutReturn(await this.takeLine()));
    }
  }
}
