// gzip and zip, known by their first bytes and unpacked as they are read.
import { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import { crc32, createGunzip } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { codeOf, ExpectedError, isExpected, messageOf } from "../../model/errors.ts";
import { formatBytes, limitExceeded, LIMITS } from "../../model/limits.ts";
import { compareText } from "../../model/text.ts";
import { type Bytes, watched } from "./bytes.ts";
import { tooManyFiles } from "./locate.ts";
import { isSkippedFolder, withoutSuiteArtifacts } from "./neighbours.ts";

export const SIGNATURE_BYTES = 512;

export type Packing = "gzip" | "zip" | "tar";

export interface ZipEntry {
  /** With forward slashes. It is only ever a label: nothing is written to disk. */
  path: string;
  size: number;
  bytes(): Bytes;
}

export function packingOf(opening: Buffer): Packing | null {
  const hasAt = (offset: number, text: string): boolean =>
    opening.toString("latin1", offset, offset + text.length) === text;
  if (hasAt(0, "\x1f\x8b")) return "gzip";
  if (hasAt(0, "PK\x03\x04") || hasAt(0, "PK\x05\x06")) return "zip";
  return hasAt(257, "ustar\0") || hasAt(257, "ustar  \0") ? "tar" : null;
}

function damaged(name: string, packing: Packing, error: unknown): ExpectedError {
  if (isExpected(error)) return error;
  const cause = codeOf(error) === "Z_BUF_ERROR" ? "it is cut off" : messageOf(error).replace(/\.$/, "");
  const message = `${name} is a damaged ${packing} file: ${cause}. Download or pack it again.`;
  return new ExpectedError("UnreadableReportError", message, { cause: error });
}

export async function* gunzip(bytes: Bytes, name: string): AsyncGenerator<Uint8Array> {
  const source = Readable.from(bytes, { objectMode: false });
  const inflated = createGunzip({ chunkSize: 256 * 1024 });
  source.on("error", (error) => inflated.destroy(error)).pipe(inflated);
  try {
    yield* inflated;
  } catch (error) {
    throw damaged(name, "gzip", error);
  } finally {
    source.destroy();
    inflated.destroy();
  }
}

/** A zip's index is at its end, so one that is no file on disk has to be held whole. */
async function gather(bytes: Bytes, name: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    chunks.push(chunk);
    length += chunk.length;
    if (length <= LIMITS.documentBytes) continue;
    const limit = `${formatBytes(LIMITS.documentBytes)} for a zip inside a pipe or an archive`;
    throw limitExceeded(name, limit, "Save it as a file, and name that.");
  }
  return Buffer.concat(chunks);
}

async function* entryBytes(zip: ZipFile, entry: Entry, name: string): AsyncGenerator<Uint8Array> {
  if (entry.isEncrypted()) {
    throw new ExpectedError("UnreadableReportError", `${name} is encrypted. Unpack it, and name the folder.`);
  }
  try {
    const stream = await zip.openReadStreamPromise(entry);
    let checksum = 0;
    yield* watched(stream, (chunk) => checksum = crc32(chunk, checksum));
    if (checksum !== entry.crc32) throw new Error("the checksum of an entry is wrong");
  } catch (error) {
    throw damaged(name, "zip", error);
  }
}

function isPlainFile(entry: Entry): boolean {
  const isSymlink = (entry.externalFileAttributes >>> 28) === 0xa;
  const folders = entry.fileName.split("/").slice(0, -1).filter((folder) => folder !== ".");
  return !isSymlink && !entry.fileName.endsWith("/") && !folders.some(isSkippedFolder);
}

async function listEntries(zip: ZipFile, name: string): Promise<ZipEntry[]> {
  const entries: ZipEntry[] = [];
  for await (const entry of zip.eachEntry()) {
    if (!isPlainFile(entry)) continue;
    const path = entry.fileName.replace(/^\.\//, "");
    entries.push({ path, size: entry.uncompressedSize, bytes: () => entryBytes(zip, entry, `${name}/${path}`) });
    if (entries.length > LIMITS.filesPerRun) throw tooManyFiles(name);
  }
  return withoutSuiteArtifacts(entries.sort((left, right) => compareText(left.path, right.path)), ({ path }) => path);
}

/** Opens a zip, given as a file's path or as bytes, for as long as `use` takes. */
export async function withZip(
  source: string | Bytes,
  name: string,
  use: (entries: ZipEntry[]) => Promise<void>,
): Promise<void> {
  const { default: yauzl } = await import("yauzl");
  const refuse = (error: unknown): never => {
    throw damaged(name, "zip", error);
  };
  const opening = typeof source === "string"
    ? yauzl.openPromise(source, { autoClose: false })
    : yauzl.fromBufferPromise(await gather(source, name));
  const zip = await opening.catch(refuse);
  try {
    await use(await listEntries(zip, name).catch(refuse));
  } finally {
    zip.close();
  }
}
