// A whole XML document as a tree, for the formats whose parts refer to each other.
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf } from "../../model/errors.ts";
import { asArray, asObject, asString } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import { firstLine } from "../../model/text.ts";
import { countLineBreaks, TextCursor } from "../cursor.ts";
import type { OutsideText } from "../format.ts";
import { secondReport, tooDeep, unreadable } from "../refusals.ts";
import { walkXml } from "./stream.ts";
import { type Attributes, localName, unescapeXml } from "./values.ts";

/** The parser takes over fifteen times a document's size in memory, so a larger one goes through the streaming one. */
const LARGEST_PARSED = 4 << 20;
const CDATA = "<![CDATA[";
const POSITION = XMLParser.getMetaDataSymbol() as unknown as symbol;
/** The parser builds text a character at a time, at some 50 bytes each, except inside elements that it leaves raw. */
const LONG_TEXTS = ["StdOut", "StdErr", "DebugTrace", "Message", "StackTrace", "output", "message"];
const PARSER_OPTIONS = {
  stopNodes: LONG_TEXTS.map((name) => `..${name}`),
  preserveOrder: true,
  captureMetaData: true,
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  cdataPropName: "#cdata",
  ignorePiTags: true,
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  jPath: false,
  maxNestedTags: LIMITS.nesting,
};

export class XmlElement {
  readonly children: XmlElement[] = [];
  text = "";

  constructor(readonly name: string, readonly attributes: Attributes, readonly line: number) {}

  /** The elements at the end of a path of names. */
  all(name: string, ...deeper: string[]): XmlElement[] {
    const found = this.children.filter((child) => child.name === name);
    const [next, ...rest] = deeper;
    return next ? found.flatMap((child) => child.all(next, ...rest)) : found;
  }

  first(name: string, ...deeper: string[]): XmlElement | undefined {
    return this.all(name, ...deeper)[0];
  }

  /** The text at a path without its line break and blanks at either end, or null if there is none. */
  textAt(name: string, ...deeper: string[]): string | null {
    return this.first(name, ...deeper)?.text.replaceAll("\r\n", "\n").trim() || null;
  }
}

function rawText(raw: string): string {
  let text = "";
  let at = 0;
  for (let start = raw.indexOf(CDATA); start >= 0; start = raw.indexOf(CDATA, at)) {
    const end = raw.indexOf("]]>", start);
    if (end < 0) break;
    text += unescapeXml(raw.slice(at, start)) + raw.slice(start + CDATA.length, end);
    at = end + "]]>".length;
  }
  return text + unescapeXml(raw.slice(at));
}

/** Turns offsets into lines. The offsets must be asked in rising order. */
function lineFinder(text: string): (offset: number) => number {
  let line = 1;
  let lineEnd = text.indexOf("\n");
  return (offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    return line;
  };
}

function fill(parent: XmlElement, nodes: unknown, lineAt: (offset: number) => number, depth: number): void {
  for (const node of asArray(nodes).map(asObject)) {
    const tag = Object.keys(node).find((key) => key !== ":@") ?? "";
    if (tag === "#text") parent.text += rawText(asString(node[tag]) ?? "");
    else if (tag === "#cdata") parent.text += asString(asObject(asArray(node[tag])[0])["#text"]) ?? "";
    else {
      const attributes: Attributes = Object.create(null);
      for (const [key, value] of Object.entries(asObject(node[":@"]))) {
        attributes[key.slice(1)] = unescapeXml(`${value}`);
      }
      const line = lineAt(Number(asObject(Reflect.get(node, POSITION)).startIndex));
      if (depth > LIMITS.nesting) throw tooDeep(line);
      const element = new XmlElement(localName(tag), attributes, line);
      parent.children.push(element);
      fill(element, node[tag], lineAt, depth + 1);
    }
  }
}

/** Drops what a runner printed after the root element. */
function upToRootEnd(text: string): string {
  const rootName = /<([^\s/>]+)/.exec(text)?.[1];
  const closing = text.lastIndexOf(`</${rootName}`);
  const end = text.indexOf(">", Math.max(closing, 0)) + 1;
  if (closing < 0 ? text[end - 2] !== "/" : end === 0) {
    throw unreadable(`The XML is cut off at line ${countLineBreaks(text.trimEnd()) + 1}.`);
  }
  const second = text.slice(end).search(/<[A-Za-z?]/);
  if (second >= 0) throw secondReport(countLineBreaks(text.slice(0, end + second)) + 1);
  return text.slice(0, end);
}

function parse(text: string): unknown {
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) {
    if (verdict.err.msg.startsWith("Multiple possible root")) throw secondReport(verdict.err.line);
    throw unreadable(`The XML is broken at line ${verdict.err.line}: ${firstLine(verdict.err.msg)}`);
  }
  try {
    return new XMLParser(PARSER_OPTIONS).parse(text);
  } catch (error) {
    throw /nested/i.test(messageOf(error)) ? tooDeep() : unreadable(`The XML is broken: ${messageOf(error)}.`);
  }
}

function parseInto(document: XmlElement, whole: string, outside: OutsideText): void {
  const text = upToRootEnd(whole);
  const after = whole.slice(text.length);
  if (after.trim()) outside(after, countLineBreaks(text) + 1);
  fill(document, parse(text), lineFinder(text), 1);
}

function streamInto(document: XmlElement, pieces: AsyncIterable<string>, outside: OutsideText): Promise<void> {
  const open: XmlElement[] = [];
  return walkXml(pieces, {
    get wantsText() {
      return open.length > 0;
    },
    open(name, attributes, line) {
      const element = new XmlElement(name, attributes, line);
      (open.at(-1) ?? document).children.push(element);
      open.push(element);
    },
    text(text) {
      const element = open.at(-1);
      if (element && element.children.length === 0) element.text += text;
    },
    outside,
    comment() {},
    close: () => void open.pop(),
  });
}

export async function readTree(pieces: AsyncIterable<string>, outside: OutsideText): Promise<XmlElement> {
  const cursor = new TextCursor(pieces[Symbol.asyncIterator]());
  const start = await cursor.peek(LARGEST_PARSED);
  const document = new XmlElement("", {}, 1);
  if (start.length < LARGEST_PARSED) parseInto(document, start.replace(/\r\n?/g, "\n"), outside);
  else await streamInto(document, cursor.rest(), outside);
  const [root = document, second] = document.children;
  if (second) throw secondReport(second.line);
  return root;
}
