// What a file holds in one version of the code.
import { Buffer } from "node:buffer";
import { lstat, readFile, readlink } from "node:fs/promises";

/** The one permission that git records. */
export const EXECUTABLE = 0o100;

/** A file's bytes and mode, a link's target, or null where there is no such file. */
export type Content = { bytes: Uint8Array; mode: number } | { link: string } | null;

/** How a version differs from the user's tree, by path from its top. */
export type Version = ReadonlyMap<string, Content>;

export async function contentOf(file: string): Promise<Content> {
  const stats = await lstat(file).catch(() => null);
  if (stats?.isSymbolicLink()) return { link: await readlink(file) };
  return stats?.isFile() ? { bytes: await readFile(file), mode: stats.mode & 0o777 } : null;
}

export function hasSameBytes(left: Content, right: Content): boolean {
  return left !== null && right !== null && "bytes" in left && "bytes" in right &&
    Buffer.compare(left.bytes, right.bytes) === 0;
}

export function isSame(left: Content, right: Content): boolean {
  if (left === null || right === null) return left === right;
  if ("link" in left || "link" in right) return "link" in left && "link" in right && left.link === right.link;
  return hasSameBytes(left, right) && ((left.mode ^ right.mode) & EXECUTABLE) === 0;
}
