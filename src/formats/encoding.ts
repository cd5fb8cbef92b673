// Which encoding the first bytes of a file show.
import { Buffer } from "node:buffer";

export const SNIFFED_BYTES = 1024;

export interface Encoding {
  /** A label that `TextDecoder` knows, or `utf-32le` or `utf-32be`. */
  name: string;
  markLength: number;
  /** What an XML declaration asked for, where no such encoding is known. */
  unknownLabel?: string;
}

const BYTE_ORDER_MARKS: [string, number[]][] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-32le", [0xff, 0xfe, 0, 0]],
  ["utf-32be", [0, 0, 0xfe, 0xff]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** Name, bytes in a code unit, and the place of its least significant byte. */
const WIDE_ENCODINGS: [string, number, number][] = [
  ["utf-32le", 4, 0],
  ["utf-32be", 4, 3],
  ["utf-16le", 2, 0],
  ["utf-16be", 2, 1],
];

const CODE_PAGES: Record<string, string> = { 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5" };

/** Reports are mostly ASCII, which leaves all but one byte of a wide code unit zero. */
function wideEncodingOf(head: Uint8Array): string | undefined {
  return WIDE_ENCODINGS.find(([, width, low]) => {
    const units = Math.floor(head.length / width);
    let narrow = 0;
    for (let start = 0; start < units * width; start += width) {
      if (head.subarray(start, start + width).every((byte, place) => (byte !== 0) === (place === low))) narrow++;
    }
    return narrow > units / 3;
  })?.[0];
}

function knownEncoding(label: string): string | undefined {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

function declaredEncoding(label: string): string | undefined {
  const compact = label.toLowerCase().replace(/[^a-z0-9]/g, "");
  // A declaration that could be read as ASCII is not in a wide encoding, whatever it says: .NET writes such files.
  if (/^(utf|ucs|unicode|(us)?ascii|cp65001)/.test(compact)) return "utf-8";
  const codePage = /^(?:cp|ms|windows)(\d+)$/.exec(compact)?.[1];
  const spellings = [label, compact, codePage ? CODE_PAGES[codePage] ?? `windows-${codePage}` : label];
  return spellings.map(knownEncoding).find(Boolean);
}

/** A byte order mark overrules everything, and the bytes themselves overrule an XML declaration. */
export function detectEncoding(bytes: Uint8Array): Encoding {
  const head = bytes.subarray(0, SNIFFED_BYTES);
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.every((byte, index) => head[index] === byte));
  if (marked) return { name: marked[0], markLength: marked[1].length };
  const wide = head.includes(0) ? wideEncodingOf(head) : undefined;
  if (wide) return { name: wide, markLength: 0 };
  const label = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']/m.exec(Buffer.from(head).toString("latin1"))?.[1];
  const name = label === undefined ? "utf-8" : declaredEncoding(label);
  return name ? { name, markLength: 0 } : { name: "utf-8", markLength: 0, unknownLabel: label };
}
