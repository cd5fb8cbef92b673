// Finds where a JSON value ends in streamed text, so that what surrounds it does not make it invalid.
import { LIMITS } from "../model/limits.ts";
import { countLineBreaks, type TextCursor } from "./cursor.ts";
import { tooLarge } from "./refusals.ts";

/** `closed` promises only that brackets and quotes pair up. */
type Ending = "closed" | "broken" | "cut" | "deep";

export interface JsonText {
  text: string;
  ending: Ending;
}

const BETWEEN_STRINGS = /[^\s\d,:.+\-Eaeflnrstu]/g;
const WITHIN_STRING = /["\\\n]/g;

class BracketScanner {
  ending: Ending = "cut";
  #depth = 0;
  #inString = false;
  #skipped = 0;

  /** Returns how much of the piece belongs to the value. */
  scan(piece: string): number {
    let at = this.#skipped;
    while (this.ending === "cut") {
      const pattern = this.#inString ? WITHIN_STRING : BETWEEN_STRINGS;
      pattern.lastIndex = at;
      if (!pattern.test(piece)) {
        this.#skipped = Math.max(0, at - piece.length);
        return piece.length;
      }
      at = pattern.lastIndex;
      const character = piece[at - 1];
      if (character === '"') this.#inString = !this.#inString;
      else if (character === "\\" && this.#inString) at++;
      else if (character === "{" || character === "[") this.ending = ++this.#depth > LIMITS.nesting ? "deep" : "cut";
      else if (character === "}" || character === "]") this.ending = --this.#depth === 0 ? "closed" : "cut";
      else this.ending = "broken";
    }
    return at;
  }
}

/** Takes the object or array at the cursor, or as much as looks like one. */
export async function takeJson(cursor: TextCursor, maxChars: number): Promise<JsonText> {
  const scanner = new BracketScanner();
  let text = "";
  while (scanner.ending === "cut") {
    const piece = await cursor.peek(1);
    if (!piece) break;
    const length = scanner.scan(piece);
    text += piece.slice(0, length);
    cursor.skip(length);
    if (text.length > maxChars) throw tooLarge(LIMITS.documentBytes);
  }
  return { text, ending: scanner.ending };
}

/** The document, or undefined where the text is not JSON. */
export function parseJson({ text, ending }: JsonText): unknown {
  try {
    return ending === "closed" ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Says where and why text is not JSON, which `JSON.parse` does not do on every runtime. */
export async function describeJsonFault({ text, ending }: JsonText, firstLine: number): Promise<string> {
  const lastLine = firstLine + countLineBreaks(text.trimEnd());
  if (ending === "cut") return `The JSON is cut off at line ${lastLine}.`;
  const { printParseErrorCode, visit } = await import("jsonc-parser");
  let fault: string | undefined;
  visit(text, {
    onError(code, _offset, _length, line, column) {
      const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase();
      fault ??= `line ${firstLine + line}, column ${column + 1}: ${cause}`;
    },
  }, { disallowComments: true });
  return `The JSON is broken at ${fault ?? `line ${lastLine}`}.`;
}
