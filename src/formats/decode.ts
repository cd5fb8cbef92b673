// Bytes to text, whole or streamed. Nothing is refused: bytes that mean nothing are replaced, and a warning says so.
import { Buffer, isUtf8 } from "node:buffer";
import { detectEncoding, type Encoding, SNIFFED_BYTES } from "./encoding.ts";

type Warn = (warning: string) => void;
type Decoder = (bytes: Uint8Array, last: boolean) => string;

const NO_BYTES: Uint8Array = new Uint8Array();
const REPLACEMENT = "\ufffd";

function replacementWarning(encoding: string): string {
  return `Bytes that are not valid ${encoding.toUpperCase()} were replaced with U+FFFD.`;
}

function joined(first: Uint8Array, second: Uint8Array): Buffer {
  return first.length > 0
    ? Buffer.concat([first, second])
    : Buffer.from(second.buffer, second.byteOffset, second.length);
}

/** Holds back the bytes at the end of a chunk that are only the start of a character. */
function byWholeCharacters(unfinished: (bytes: Buffer) => number, decode: (bytes: Buffer) => string): Decoder {
  let held = NO_BYTES;
  return (chunk, last) => {
    const bytes = joined(held, chunk);
    const end = bytes.length - (last ? 0 : unfinished(bytes));
    held = Uint8Array.from(bytes.subarray(end));
    return decode(bytes.subarray(0, end));
  };
}

function unfinishedUtf8(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return back < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? back : 0;
  }
  return 0;
}

/** Text in which no byte above ASCII forms a UTF-8 character was saved in the Western code page. */
function utf8Decoder(marked: boolean, warn: Warn): Decoder {
  let certain = marked;
  return byWholeCharacters(unfinishedUtf8, (bytes) => {
    const text = bytes.toString("utf8");
    if (isUtf8(bytes)) {
      certain ||= text.length < bytes.length;
      return text;
    }
    certain ||= /[\x80-\ufffc]/.test(text);
    warn(certain ? replacementWarning("utf-8") : "The text is not valid UTF-8, and was read as Windows-1252.");
    return certain ? text : new TextDecoder("windows-1252").decode(bytes);
  });
}

function utf32Decoder(name: string, warn: Warn): Decoder {
  return byWholeCharacters((bytes) => bytes.length % 4, (bytes) => {
    const characters: string[] = [];
    for (let at = 0; at < bytes.length; at += 4) {
      const code = at + 4 > bytes.length ? -1 : name === "utf-32le" ? bytes.readInt32LE(at) : bytes.readInt32BE(at);
      const valid = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
      if (!valid) warn(replacementWarning(name));
      characters.push(valid ? String.fromCodePoint(code) : REPLACEMENT);
    }
    return characters.join("");
  });
}

function decoderFor({ name, markLength, unknownLabel }: Encoding, warn: Warn): Decoder {
  if (unknownLabel) warn(`The declared encoding "${unknownLabel}" is unknown, so the text was read as UTF-8.`);
  if (name === "utf-8") return utf8Decoder(markLength > 0, warn);
  if (name.startsWith("utf-32")) return utf32Decoder(name, warn);
  const decoder = new TextDecoder(name);
  return (bytes, last) => {
    const text = decoder.decode(bytes, { stream: !last });
    if (text.includes(REPLACEMENT)) warn(replacementWarning(name));
    return text;
  };
}

/** Yields text in pieces, none of them empty. `warn` may hear the same warning several times. */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>, warn: Warn): AsyncGenerator<string, void> {
  let head = NO_BYTES;
  let decode: Decoder | undefined;
  for await (let chunk of chunks) {
    if (!decode) {
      head = Buffer.concat([head, chunk]);
      if (head.length < SNIFFED_BYTES) continue;
      const encoding = detectEncoding(head);
      decode = decoderFor(encoding, warn);
      chunk = head.subarray(encoding.markLength);
    }
    const text = decode(chunk, false);
    if (text) yield text;
  }
  const rest = decode ? decode(NO_BYTES, true) : decodeWhole(head, warn);
  if (rest) yield rest;
}

function decodeWhole(bytes: Uint8Array, warn: Warn): string {
  const encoding = detectEncoding(bytes);
  return decoderFor(encoding, warn)(bytes.subarray(encoding.markLength), true);
}

/** The text of a whole file, without its byte order mark. */
export function decodeText(bytes: Uint8Array): { text: string; warnings: string[] } {
  const warnings = new Set<string>();
  const text = decodeWhole(bytes, (warning) => warnings.add(warning));
  return { text, warnings: [...warnings] };
}
