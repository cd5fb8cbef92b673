import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { chmod, mkdir, mkdtemp, open, readdir, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, ExpectedError, messageOf } from "../model/errors.ts";

export function statOrNull(file: string): Promise<Stats | null> {
  return stat(file).catch(() => null);
}

export async function isFile(file: string): Promise<boolean> {
  return (await statOrNull(file))?.isFile() ?? false;
}

export async function isFolder(file: string): Promise<boolean> {
  return (await statOrNull(file))?.isDirectory() ?? false;
}

/** The text of a UTF-8 file without its byte order mark, or null where there is no such file. */
export async function readTextOrNull(file: string): Promise<string | null> {
  try {
    return (await readFile(file, "utf8")).replace(/^\ufeff/, "");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error) ?? "")) return null;
    throw error;
  }
}

const IN_USE = ["EPERM", "EACCES", "EBUSY"];
const IN_USE_WAITS_MS = [10, 20, 50, 100, 200, 500, 1000];

/** Windows refuses to replace a file while a reader or a virus scanner has it open, which is seldom for long. */
export async function outwaitLocks(act: () => Promise<void>, platform: string = process.platform): Promise<void> {
  for (const waitMs of platform === "win32" ? IN_USE_WAITS_MS : []) {
    try {
      return await act();
    } catch (error) {
      if (!IN_USE.includes(codeOf(error) ?? "")) throw error;
      await sleep(waitMs);
    }
  }
  await act();
}

/** Writes a file and its folders so that a reader, or a crash, never meets half of it. */
export async function writeAtomically(
  file: string,
  content: string | Uint8Array | Iterable<string>,
  mode?: number,
): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writePieces(draft, typeof content === "string" || content instanceof Uint8Array ? [content] : content, mode);
    if (mode !== undefined) await chmod(draft, mode);
    await outwaitLocks(() => rename(draft, file));
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const reason = messageOf(error).replaceAll(draft, file);
    throw new ExpectedError("WriteError", `Could not write ${file}: ${reason}`, { cause: error });
  }
}

/** Given an iterable, Bun's `writeFile` gathers all of it in memory. */
async function writePieces(file: string, pieces: Iterable<string | Uint8Array>, mode?: number): Promise<void> {
  const handle = await open(file, "w", mode);
  try {
    for (const piece of pieces) await handle.writeFile(piece);
  } finally {
    await handle.close();
  }
}

export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), "testimony-")));
  try {
    return await use(folder);
  } finally {
    // On Windows a process that outlived the work can hold a file, which is no reason to lose the result.
    await outwaitLocks(() => rm(folder, { recursive: true, force: true, maxRetries: 3 })).catch((error: unknown) => {
      if (process.platform !== "win32") throw error;
    });
  }
}

export function expandHome(file: string): string {
  return file.replace(/^~(?=[\\/])/, () => homedir());
}

/** The folder itself, then each folder above it. */
export function ancestorsOf(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

export function isInside(root: string, file: string, platform: path.PlatformPath = path): boolean {
  const relative = platform.relative(root, file);
  return relative !== ".." && !relative.startsWith(`..${platform.sep}`) && !platform.isAbsolute(relative);
}

/** A relative path with forward slashes, as node ids and git write it. */
export function relativeTo(root: string, file: string, platform: path.PlatformPath = path): string {
  return platform.relative(root, file).split(platform.sep).join("/");
}

/** The first of the folders that holds an entry with one of the names. */
export async function firstHolding(folders: string[], names: string[]): Promise<string | undefined> {
  for (const folder of folders) {
    for (const name of names) if (await statOrNull(path.join(folder, name))) return folder;
  }
}

/** The names in a folder, sorted. None where it cannot be listed. */
export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort();
}
