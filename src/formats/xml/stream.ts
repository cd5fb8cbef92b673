// Streams XML to a visitor. What runners get wrong in text is tolerated; whatever could hide an element is refused.
import { SaxesParser } from "saxes";
import { LIMITS } from "../../model/limits.ts";
import { countLineBreaks } from "../cursor.ts";
import { tooDeep, tooLarge, unreadable } from "../refusals.ts";
import { type Attributes, localName, resolveReference } from "./values.ts";

export interface XmlVisitor {
  open(name: string, attributes: Attributes, line: number): void;
  /** May be called several times for one run of text. */
  text(text: string): void;
  comment(text: string): void;
  close(): void;
}

/** saxes has no public way to accept `&#27;`, or to hand over a text node before its end. Its version is pinned. */
interface ParserInternals {
  text: string;
  entity: string;
  chunk: string;
  prevI: number;
  parseEntity(reference: string): string;
}

/** Faults that leave the elements as they were meant. The last two arise where reports are joined in one stream. */
const HARMLESS =
  /^(?:disallowed character\.|the string "\]\]>"|malformed comment|duplicate attr)|one root|outside of root/;

export async function walkXml(pieces: AsyncIterable<string>, visitor: XmlVisitor): Promise<void> {
  const parser = new SaxesParser();
  const internals = parser as unknown as ParserInternals;
  let depth = 0;
  let sawRoot = false;
  let inStartTag = false;
  let tagLine = 1;

  const broken = (cause: string, line = parser.line) => unreadable(`The XML is broken at line ${line}: ${cause}`);
  parser.fail = (message) => {
    // saxes drops a `<` that stands unescaped in an attribute.
    if (inStartTag && message === "disallowed character." && internals.chunk[internals.prevI] === "<") {
      internals.text += "<";
    }
    // A runner's closing words may follow the root element.
    if ((depth === 0 && !inStartTag) || HARMLESS.test(message)) return parser;
    throw broken(message);
  };
  // A stray `&` makes a reference of everything up to the next `;`.
  const refuseStrayAmpersand = (reference: string) => {
    if (!reference.includes("<") && !(inStartTag && /["']/.test(reference))) return;
    throw broken('an "&" is not written as "&amp;".', parser.line - countLineBreaks(reference));
  };
  internals.parseEntity = (reference) => {
    refuseStrayAmpersand(reference);
    return resolveReference(reference);
  };
  parser.on("opentagstart", () => {
    inStartTag = true;
    tagLine = parser.column === 0 ? parser.line - 1 : parser.line;
  });
  parser.on("opentag", ({ name, attributes }) => {
    inStartTag = false;
    sawRoot = true;
    if (++depth > LIMITS.nesting) throw tooDeep(tagLine);
    visitor.open(localName(name), attributes, tagLine);
  });
  parser.on("closetag", () => {
    depth--;
    visitor.close();
  });
  parser.on("text", (text) => visitor.text(text));
  parser.on("cdata", (text) => visitor.text(text));
  parser.on("comment", (text) => visitor.comment(text));

  for await (const piece of pieces) {
    parser.write(piece);
    if (internals.text.length + internals.entity.length > LIMITS.documentBytes) throw tooLarge(LIMITS.documentBytes);
    if (inStartTag || internals.text.length <= LIMITS.fieldChars) continue;
    visitor.text(internals.text);
    internals.text = "";
  }
  refuseStrayAmpersand(internals.entity);
  if (depth > 0 || inStartTag || !sawRoot) throw unreadable(`The XML is cut off at line ${parser.line}.`);
}
