// Reads one start tag. Reports repeat the same few tags, so the attribute names of the last one are tried first.
import { type Attributes, unescapeXml } from "./values.ts";

export interface StartTag {
  name: string;
  attributes: Attributes;
  selfClosing: boolean;
  /** Just past the `>`. */
  end: number;
}

interface AttributeStart {
  key: string;
  /** From the blank before the name to the opening quote. */
  written: string;
  quote: string;
}

const NAME = /[^\s<>/="'&]+/y;
const ATTRIBUTE_START = /\s+([^\s<>/="']+)\s*=\s*(["'])/y;
const TAG_END = /\s*\/?>/y;
/** What may still become the start of an attribute or the end of a tag. */
const UNFINISHED = /(?:\s+[^\s<>/="']+\s*(?:=\s*)?|\s*\/?)$/y;
const CLOSER = ">".charCodeAt(0);

/** Where a sticky pattern's match ends, or -1. */
function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

export class StartTagReader {
  readonly #recent: AttributeStart[] = [];

  /** `at` is just past the `<`. */
  read(text: string, at: number): StartTag | "unfinished" | "broken" {
    const nameEnd = endOf(NAME, text, at);
    if (nameEnd < 0) return "broken";
    const name = text.slice(at, nameEnd);
    const attributes: Attributes = {};
    at = nameEnd;
    for (let place = 0; text.charCodeAt(at) !== CLOSER; place++) {
      const start = this.#attributeAt(text, at, place);
      if (!start) {
        const end = endOf(TAG_END, text, at);
        if (end < 0) return endOf(UNFINISHED, text, at) < 0 ? "broken" : "unfinished";
        return { name, attributes, selfClosing: text[end - 2] === "/", end };
      }
      const valueStart = at + start.written.length;
      at = text.indexOf(start.quote, valueStart) + 1;
      if (at === 0) return "unfinished";
      attributes[start.key] = unescapeXml(text.slice(valueStart, at - 1));
    }
    return { name, attributes, selfClosing: false, end: at + 1 };
  }

  #attributeAt(text: string, at: number, place: number): AttributeStart | undefined {
    const recent = this.#recent[place];
    if (recent && text.startsWith(recent.written, at)) return recent;
    ATTRIBUTE_START.lastIndex = at;
    const match = ATTRIBUTE_START.exec(text);
    return match ? this.#recent[place] = { written: match[0], key: match[1] ?? "", quote: match[2] ?? "" } : undefined;
  }
}
