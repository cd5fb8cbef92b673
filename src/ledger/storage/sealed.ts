// JSON behind its CRC-32. SQLite has no checksums, and one flipped bit would turn a failure into a pass.
import { crc32 } from "node:zlib";
import { damaged } from "./schema.ts";

const CHECKSUM_CHARS = 8;

function checksumOf(json: string): string {
  return crc32(json).toString(16).padStart(CHECKSUM_CHARS, "0");
}

export function sealed(value: object): string {
  const json = JSON.stringify(value);
  return checksumOf(json) + json;
}

export function unsealed<T>(stored: string): T {
  // Damage can also change the type of a column.
  const json = typeof stored === "string" && stored.slice(CHECKSUM_CHARS);
  if (!json || !stored.startsWith(checksumOf(json))) throw damaged("the content of a row");
  return JSON.parse(json);
}
