// The streaming scanner, held against a conforming parser.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { SaxesParser } from "saxes";
import { walkXml } from "../../src/formats/xml/stream.ts";
import { recording } from "./reading.ts";

/** Events as strings, with the pieces of one text joined. */
function eventLog() {
  const events: string[] = [];
  let depth = 0;
  return {
    events,
    wantsText: true,
    open(name: string, attributes: object, line: number) {
      depth++;
      // The scanner keeps the line breaks and tabs in an attribute, which XML turns into blanks.
      events.push(`<${name} ${line} ${JSON.stringify(attributes).replace(/\\[nt]/g, " ")}`);
    },
    text(text: string) {
      if (text && depth > 0) events.push((events.at(-1)?.startsWith("=") ? events.pop() : "=") + text);
    },
    comment: (text: string) => void events.push(`!${text}`),
    close: () => void events.push(`/${depth--}`),
  };
}

function bySaxes(xml: string) {
  const log = eventLog();
  const parser = new SaxesParser();
  let line = 0;
  parser.on("opentagstart", () => line = parser.line - Number(parser.column === 0));
  parser.on("opentag", ({ name, attributes }) => log.open(name.replace(/^[^:]*:/, ""), attributes, line));
  parser.on("closetag", log.close);
  for (const event of ["text", "cdata"] as const) parser.on(event, log.text);
  parser.on("comment", log.comment);
  parser.write(xml).close();
  return log.events;
}

async function byScanner(xml: string, size: number) {
  const log = eventLog();
  async function* pieces() {
    for (let start = 0; start < xml.length; start += size) yield xml.slice(start, start + size);
  }
  await walkXml(pieces(), log);
  return log.events;
}

const words = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
const value = words("a", " ", ">", "/", "=", "&amp;", "&amp;lt;", "&#233;", "&#x1F6D2;", "🛒", "\r\n");
const attributes = fc.uniqueArray(
  fc.tuple(
    words(" ", "\n"),
    fc.constantFrom("a", "ab", "x:é"),
    fc.constantFrom("=", " = "),
    fc.constantFrom('"', "'"),
    value,
  ),
  { selector: ([, name]) => name },
).map((all) =>
  all.map(([gap, name, equals, quote, text]) => ` ${gap}${name}${equals}${quote}${text}${quote}`).join("")
);
const leaf = fc.oneof(
  value,
  words("]", "]] >", "<a>", "&amp;", "\r").map((text) => `<![CDATA[${text}]]>`),
  fc.constantFrom("<!-- <a> -->", "<!---->", "<?note <a> ?>"),
);

function element(depth: number): fc.Arbitrary<string> {
  const content = fc.array(depth > 0 ? fc.oneof(leaf, element(depth - 1)) : leaf, { maxLength: 4 });
  return fc.tuple(fc.constantFrom("a", "ab", "x:a"), attributes, words(" ", "\n"), content).map((
    [name, pairs, gap, inner],
  ) => inner.length === 0 ? `<${name}${pairs}${gap}/>` : `<${name}${pairs}${gap}>${inner.join("")}</${name}${gap}>`);
}

Deno.test("well-formed XML gives the same events as saxes, in pieces of any size", async () => {
  const property = fc.asyncProperty(element(2), fc.integer({ min: 1, max: 40 }), async (xml, size) => {
    assert.deepEqual(await byScanner(xml, size), bySaxes(xml));
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
  for (const xml of ["jvm/surefire.xml", "go/gotestsum.xml", "cpp/ctest.xml"].map(recording)) {
    assert.deepEqual(await byScanner(xml, 7), bySaxes(xml));
  }
});

Deno.test("no proper beginning of an element is accepted", async () => {
  const property = fc.asyncProperty(element(2), fc.nat(), async (xml, cut) => {
    await assert.rejects(byScanner(xml.slice(0, 1 + cut % (xml.length - 1)), 5), /cut off at line/);
  });
  await fc.assert(property, { seed: 8, numRuns: 300 });
});
