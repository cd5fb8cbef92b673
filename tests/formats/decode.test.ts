import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { stripAnsi } from "../../src/formats/ansi.ts";
import { decodeStream, decodeText } from "../../src/formats/decode.ts";
import { inChunks } from "./reading.ts";

function utf32le(text: string) {
  return Buffer.from(Uint32Array.from([...text], (character) => character.codePointAt(0) ?? 0).buffer);
}

const ENCODERS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(text, "utf16le"),
  (text: string) => Buffer.from(text, "utf16le").swap16(),
  utf32le,
  (text: string) => utf32le(text).swap32(),
];

const declared = (label: string) => `<?xml version="1.0" encoding="${label}"?>`;
const bytes = (text: string) => Buffer.from(text, "latin1");

Deno.test("any text survives each Unicode encoding, with or without a mark, in chunks of any size", async () => {
  const inputs = [
    fc.string({ unit: "grapheme" }),
    fc.constantFrom(...ENCODERS),
    fc.boolean(),
    fc.integer({ min: 1, max: 9 }),
  ] as const;
  const property = fc.asyncProperty(...inputs, async (words, encode, marked, size) => {
    const text = `${"ok 1 - adds up\n".repeat(70)}${words}`;
    const encoded = encode((marked ? "\ufeff" : "") + text);
    const pieces = await Array.fromAsync(decodeStream(inChunks(encoded, size), assert.fail));
    assert.equal(pieces.join(""), text);
    assert.deepEqual(decodeText(encoded), { text, warnings: [] });
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

Deno.test("a declaration is honoured in its odd spellings", () => {
  for (
    const [label, raw, text] of [
      ["ISO-8859-1", "\xe9", "é"],
      ["latin_1", "\xe9", "é"],
      ["Cp1252", "\x80", "€"],
      ["windows-1251", "\xe4\xe0", "да"],
      ["MS932", "\x93\xfa", "日"],
      ["utf8", "\xc3\xa9", "é"],
      ["us-ascii", "\xc3\xa9", "é"],
      ["utf-16", "\xc3\xa9", "é"],
    ]
  ) {
    assert.deepEqual(decodeText(bytes(declared(label) + raw)), { text: declared(label) + text, warnings: [] });
  }
});

Deno.test("a byte order mark overrules the declaration", () => {
  assert.equal(decodeText(Buffer.from(`\ufeff${declared("ISO-8859-1")}é`)).text.at(-1), "é");
});

Deno.test("what cannot be decoded as declared comes with a warning", () => {
  assert.deepEqual(decodeText(bytes("caf\xe9 \x80")), {
    text: "café €",
    warnings: ["The text is not valid UTF-8, and was read as Windows-1252."],
  });
  assert.deepEqual(decodeText(bytes("caf\xc3\xa9 \xff")), {
    text: "café \ufffd",
    warnings: ["Bytes that are not valid UTF-8 were replaced with U+FFFD."],
  });
  assert.match(decodeText(bytes("\xff\xfea\x00b")).warnings[0], /not valid UTF-16LE/);
  assert.match(decodeText(bytes(declared("klingon"))).warnings[0], /"klingon" is unknown/);
});

Deno.test("colour, cursor movement and links are stripped", () => {
  assert.equal(
    stripAnsi("\x1b[1;31mred\x1b[0m\x1b[2K \x1b]8;;file:///a\x1b\\link\x1b]8;;\x07\x1b(B [1m"),
    "red link [1m",
  );
});
