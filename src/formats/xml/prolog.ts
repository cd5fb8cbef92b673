// Finds the root element behind whatever may come before it, without loading a parser.
import type { XmlRoot } from "../format.ts";

export interface Prolog {
  /** Null where no element follows. */
  root: XmlRoot | null;
  /** Where the root element starts. */
  length: number;
  /** The text has an XML declaration or a document type, so it is certainly markup. */
  declared: boolean;
  declaresEntities: boolean;
}

const SPACE = /\s*/y;
const START_TAG = /<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?=[\s/>]|$)([^<]{0,8192})/y;
const ATTRIBUTE = /\s([\w:.-]{1,200})\s*=\s*(?:"([^"]*)"|'([^']*)')/g;

function endOf(text: string, closer: string, from: number): number {
  const at = text.indexOf(closer, from);
  return at < 0 ? text.length : at + closer.length;
}

function endOfDoctype(text: string, from: number): number {
  const end = endOf(text, ">", from);
  return text.slice(from, end).includes("[") ? endOf(text, ">", endOf(text, "]", from)) : end;
}

function rootAt(text: string, at: number): XmlRoot | null {
  START_TAG.lastIndex = at;
  const [, name, rest = ""] = START_TAG.exec(text) ?? [];
  if (!name) return null;
  const pairs = [...rest.matchAll(ATTRIBUTE)].map(([, key, double, single]) => [key, double ?? single]);
  return { name, attributes: Object.fromEntries(pairs) };
}

export function readProlog(text: string): Prolog {
  let declared = false;
  let declaresEntities = false;
  for (let at = 0;;) {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)?.[0].length ?? 0;
    if (text.startsWith("<?", at)) {
      declared ||= text.startsWith("<?xml", at);
      at = endOf(text, ">", at);
    } else if (text.startsWith("<!--", at)) {
      at = endOf(text, "-->", at);
    } else if (text.slice(at, at + 9).toUpperCase() === "<!DOCTYPE") {
      const end = endOfDoctype(text, at);
      declared = true;
      declaresEntities ||= text.slice(at, end).includes("<!ENTITY");
      at = end;
    } else {
      return { root: rootAt(text, at), length: at, declared, declaresEntities };
    }
  }
}
