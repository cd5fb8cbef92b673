// Streams XML to a visitor. What runners get wrong in text is tolerated: control characters, a bare `&`, line breaks
// in attributes. Whatever could hide an element is refused. It searches for delimiters, which is several times faster
// than a general parser's step for each character.
import { LIMITS } from "../../model/limits.ts";
import { firstLine } from "../../model/text.ts";
import type { OutsideText } from "../format.ts";
import { tooDeep, tooLarge, unreadable } from "../refusals.ts";
import { StartTagReader } from "./start-tag.ts";
import { type Attributes, localName, unescapeXml } from "./values.ts";

export interface XmlVisitor {
  readonly wantsText: boolean;
  open(name: string, attributes: Attributes, line: number): void;
  /** May be called several times for one run of text. */
  text(text: string): void;
  /** Text that stands in no element. */
  outside?: OutsideText;
  comment(text: string): void;
  close(): void;
}

const CDATA = "<![CDATA[";
const LONGEST_REFERENCE = "&#x0010FFFF;".length;
/** In place of the end of a piece of markup: the text so far does not hold all of it. */
const MORE = -1;

class Scanner {
  readonly #tags = new StartTagReader();
  readonly #open: string[] = [];
  #text = "";
  #retryLength = 0;
  #inCdata = false;
  #line = 1;
  #lineEnd = -1;

  constructor(private readonly visitor: XmlVisitor) {}

  write(piece: string): void {
    this.#text += piece;
    // Waiting until unfinished markup has doubled keeps the time linear.
    if (this.#text.length >= this.#retryLength) this.#scan();
  }

  end(): void {
    this.#scan();
    if (this.#open.length === 0 && !this.#inCdata && !this.#text.startsWith("<")) return;
    throw unreadable(`The XML is cut off at line ${this.#lineAt(this.#text.length)}.`);
  }

  /** Offsets must be asked in rising order. */
  #lineAt(offset: number): number {
    for (; this.#lineEnd >= 0 && this.#lineEnd < offset; this.#line++) {
      this.#lineEnd = this.#text.indexOf("\n", this.#lineEnd + 1);
    }
    return this.#line;
  }

  #broken(at: number, cause: string): Error {
    return unreadable(`The XML is broken at line ${this.#lineAt(at)}: ${cause}`);
  }

  #scan(): void {
    const text = this.#text;
    this.#lineEnd = text.indexOf("\n");
    let at = 0;
    while (at < text.length) {
      const end = this.#inCdata ? this.#cdata(at) : text[at] === "<" ? this.#markup(at) : this.#characters(at);
      if (end <= at) break;
      at = end;
    }
    this.#lineAt(at);
    this.#text = text.slice(at);
    this.#lineEnd = this.#text.indexOf("\n");
    this.#retryLength = 2 * this.#text.length;
    if (this.#text.length > LIMITS.documentBytes) throw tooLarge(LIMITS.documentBytes);
  }

  #characters(at: number): number {
    const text = this.#text;
    let end = text.indexOf("<", at);
    if (end < 0) {
      // A reference may run on into the next piece.
      const tail = Math.max(at, text.length - LONGEST_REFERENCE);
      const ampersand = text.slice(tail).lastIndexOf("&");
      end = ampersand < 0 ? text.length : tail + ampersand;
    }
    if (this.visitor.wantsText) this.visitor.text(unescapeXml(text.slice(at, end)));
    else if (this.#open.length === 0) this.visitor.outside?.(text.slice(at, end), this.#lineAt(at));
    return end;
  }

  #cdata(at: number): number {
    const close = this.#text.indexOf("]]>", at);
    const end = close < 0 ? Math.max(at, this.#text.length - "]]".length) : close;
    if (this.visitor.wantsText) this.visitor.text(this.#text.slice(at, end));
    this.#inCdata = close < 0;
    return close < 0 ? end : close + "]]>".length;
  }

  #past(closer: string, from: number): number {
    const at = this.#text.indexOf(closer, from);
    return at < 0 ? MORE : at + closer.length;
  }

  #markup(at: number): number {
    const kind = this.#text[at + 1];
    if (kind === "/") return this.#endTag(at);
    if (kind === "?") return this.#past("?>", at);
    if (kind === "!") return this.#declaration(at);
    return kind === undefined ? MORE : this.#startTag(at);
  }

  #declaration(at: number): number {
    if (this.#text.startsWith(CDATA, at)) {
      this.#inCdata = true;
      return at + CDATA.length;
    }
    if (this.#text.startsWith("<!--", at)) {
      const end = this.#past("-->", at + "<!--".length);
      if (end !== MORE) this.visitor.comment(this.#text.slice(at + "<!--".length, end - "-->".length));
      return end;
    }
    const end = this.#past(">", at);
    if (end === MORE || this.#open.length === 0) return end;
    throw this.#broken(at, 'a "<!" starts neither a comment nor CDATA.');
  }

  #startTag(at: number): number {
    const tag = this.#tags.read(this.#text, at + 1);
    if (tag === "unfinished") return MORE;
    if (tag === "broken") {
      // A runner's closing words may follow the root element.
      if (this.#open.length === 0 && !this.#text.startsWith("<test", at)) return at + 1;
      throw this.#broken(at, 'a tag is malformed, or a "<" is not written as "&lt;".');
    }
    if (this.#open.length >= LIMITS.nesting) throw tooDeep(this.#lineAt(at));
    this.visitor.open(localName(tag.name), tag.attributes, this.#lineAt(at));
    if (tag.selfClosing) this.visitor.close();
    else this.#open.push(tag.name);
    return tag.end;
  }

  #endTag(at: number): number {
    const end = this.#past(">", at);
    if (end === MORE) return MORE;
    const name = this.#text.slice(at + "</".length, end - 1);
    const expected = this.#open.pop();
    if (name !== expected && name.trimEnd() !== expected) {
      const instead = expected ? `</${firstLine(expected, 60)}>` : "nothing";
      throw this.#broken(at, `</${firstLine(name, 60)}> stands where ${instead} should.`);
    }
    this.visitor.close();
    return end;
  }
}

export async function walkXml(pieces: AsyncIterable<string>, visitor: XmlVisitor): Promise<void> {
  const scanner = new Scanner(visitor);
  let afterReturn = false;
  for await (const piece of pieces) {
    const text = afterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    afterReturn = piece.endsWith("\r");
    scanner.write(text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
  }
  scanner.end();
}
