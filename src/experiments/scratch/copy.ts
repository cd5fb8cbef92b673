// A copy of the user's tree in a temporary folder, which can be turned into other versions of the code.
import { constants, type Dirent } from "node:fs";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { cancelled, codeOf, ExpectedError, messageOf } from "../../model/errors.ts";
import { limitExceeded } from "../../model/limits.ts";
import { ancestorsOf, isInside, namesIn, statOrNull } from "../../system/files.ts";
import { type Content, contentOf, type Version } from "./content.ts";

const PREFIX = "testimony-scratch-";
const ABANDONED_MS = 60 * 60 * 1000;
const MAX_BYTES = 4 * 1024 ** 3;
const MAX_IGNORED_BYTES = 1024 ** 3;

/** Tools' own state, which no test needs. Old bytecode would even be harmful. */
export const TOOL_STATE = /^(?:\.git|\.hg|\.testimony|__pycache__|\.(?:pytest|mypy|ruff)_cache)$/;
const ENVIRONMENTS = /^(?:node_modules|\.tox|\.nox|\.pixi)$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** After `kill -9` nothing removes a copy, so the next investigation does. */
async function removeAbandoned(): Promise<void> {
  for (const name of await namesIn(tmpdir())) {
    const pid = name.startsWith(PREFIX) ? parseInt(name.slice(PREFIX.length)) : NaN;
    const folder = path.join(tmpdir(), name);
    if (!(pid > 0) || isRunning(pid) || ((await statOrNull(folder))?.mtimeMs ?? 0) > Date.now() - ABANDONED_MS) {
      continue;
    }
    await fs.rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

export class ScratchCopy implements AsyncDisposable {
  /** The top of the copy. */
  readonly top: string;
  /** Environments inside the user's tree, which are linked and not copied. */
  readonly shared: string[] = [];
  /** Ignored files that did not fit. */
  readonly leftOut: string[] = [];
  /** What the user's tree holds for each file that some version has changed. */
  readonly #present = new Map<string, Content>();
  #version: Version = new Map();
  #bytes = { own: 0, ignored: 0 };
  /** Python trusts bytecode whose source has the same size and second, so each write gets a second of its own. */
  #second = Math.floor(Date.now() / 1000) - 365 * 24 * 3600;

  private constructor(readonly original: string, readonly folder: string) {
    this.top = path.join(folder, "tree", path.basename(original));
  }

  /** `ignored` holds paths from the top, those of folders with a final slash. */
  static async of(original: string, ignored: ReadonlySet<string>, signal: AbortSignal): Promise<ScratchCopy> {
    await removeAbandoned();
    const folder = await fs.realpath(await fs.mkdtemp(path.join(tmpdir(), `${PREFIX}${process.pid}-`)));
    const copy = new ScratchCopy(original, folder);
    try {
      if (isInside(original, folder)) copy.shared.push(path.dirname(folder));
      await copy.#copyFolder("", false, ignored, signal);
      return copy;
    } catch (error) {
      await copy[Symbol.asyncDispose]();
      if (codeOf(error) === undefined) throw error;
      const advice = "Set TMPDIR to a folder with more room.";
      throw new ExpectedError("WriteError", `Could not copy ${original} to ${folder}: ${messageOf(error)}. ${advice}`);
    }
  }

  /** Where a path of the user's tree is in the copy. Any other path stays as it is. */
  moved(file: string): string {
    const stays = !isInside(this.original, file) || this.shared.some((folder) => isInside(folder, file));
    return stays ? file : path.join(this.top, path.relative(this.original, file));
  }

  async #copyFolder(
    folder: string,
    isIgnored: boolean,
    ignored: ReadonlySet<string>,
    signal: AbortSignal,
  ): Promise<void> {
    if (signal.aborted) throw cancelled();
    const source = path.join(this.original, folder);
    if (folder && this.shared.includes(path.resolve(source))) return;
    const entries = await fs.readdir(source, { withFileTypes: true }).catch((): Dirent[] => []);
    const isEnvironment = entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta");
    if (folder && (isEnvironment || ENVIRONMENTS.test(path.basename(folder)))) {
      this.shared.push(path.resolve(source));
      return await fs.symlink(path.resolve(source), path.resolve(this.top, folder), "junction");
    }
    await fs.mkdir(path.join(this.top, folder), { recursive: true });
    const kept = entries.filter(({ name }) => !TOOL_STATE.test(name) && path.join(source, name) !== this.folder);
    await Promise.all(
      kept.filter((entry) => !entry.isDirectory()).map((entry) => {
        const file = folder + entry.name;
        return this.#copyFile(file, isIgnored || ignored.has(file));
      }),
    );
    for (const { name } of kept.filter((entry) => entry.isDirectory())) {
      await this.#copyFolder(`${folder}${name}/`, isIgnored || ignored.has(`${folder}${name}/`), ignored, signal);
    }
  }

  async #copyFile(file: string, isIgnored: boolean): Promise<void> {
    const source = path.join(this.original, file);
    const stats = await fs.lstat(source).catch(() => null);
    if (stats?.isSymbolicLink()) return await this.#link(file, await fs.readlink(source));
    if (!stats?.isFile()) return;
    if (isIgnored && this.#bytes.ignored + stats.size > MAX_IGNORED_BYTES) return void this.leftOut.push(file);
    this.#bytes[isIgnored ? "ignored" : "own"] += stats.size;
    if (this.#bytes.own > MAX_BYTES) {
      throw limitExceeded(`The tree ${this.original}`, "4 GiB for a scratch copy", "Have git ignore its large files.");
    }
    await fs.copyFile(source, path.join(this.top, file), constants.COPYFILE_FICLONE).catch((error: unknown) => {
      if (!["ENOENT", "EACCES"].includes(codeOf(error) ?? "")) throw error;
    });
  }

  /** A link into the user's tree leads into the copy instead, and one out of it still leads to the same place. */
  async #link(file: string, target: string): Promise<void> {
    const destination = path.resolve(this.original, path.dirname(file), target);
    const type = (await statOrNull(destination))?.isDirectory() ? "junction" : "file";
    await fs.symlink(this.moved(destination), path.join(this.top, file), type);
  }

  /** An empty folder would still be imported, as a namespace package. */
  async #remove(file: string): Promise<void> {
    const parent = path.dirname(path.join(this.top, file));
    // Through a link, this could be one of the user's own files.
    if (await fs.realpath(parent).catch(() => null) !== parent) return;
    await fs.rm(path.join(this.top, file), { force: true }).catch(() => {});
    for (let folder = path.dirname(file); folder !== "."; folder = path.dirname(folder)) {
      const names = await namesIn(path.join(this.top, folder));
      if (names.some((name) => name !== "__pycache__")) return;
      await fs.rm(path.join(this.top, folder), { recursive: true, force: true }).catch(() => {});
    }
  }

  async #write(file: string, content: NonNullable<Content>): Promise<void> {
    const target = path.join(this.top, file);
    // Where one version has a link in place of another's folder, the write would land outside the copy.
    for (const folder of ancestorsOf(path.dirname(target)).filter((each) => isInside(this.top, each)).reverse()) {
      if ((await fs.lstat(folder).catch(() => null))?.isDirectory() === false) await fs.rm(folder);
    }
    await fs.mkdir(path.dirname(target), { recursive: true });
    await fs.rm(target, { recursive: true, force: true });
    if ("link" in content) return await this.#link(file, content.link);
    await fs.writeFile(target, content.bytes, { mode: content.mode });
    this.#second += 2;
    await fs.utimes(target, this.#second, this.#second);
  }

  /** A file as the user's tree had it when it was first asked for. */
  async present(file: string): Promise<Content> {
    if (!this.#present.has(file)) this.#present.set(file, await contentOf(path.join(this.original, file)));
    return this.#present.get(file) ?? null;
  }

  async switchTo(version: Version): Promise<void> {
    const changes: [string, Content][] = [];
    for (const file of new Set([...this.#version.keys(), ...version.keys()])) {
      if (this.#version.get(file) === version.get(file)) continue;
      changes.push([file, version.has(file) ? version.get(file) ?? null : await this.present(file)]);
    }
    for (const [file, content] of changes) if (!content) await this.#remove(file);
    for (const [file, content] of changes) if (content) await this.#write(file, content);
    this.#version = version;
  }

  /** Undoes what tests did to these files and folders. */
  async restore(touched: Set<string>, signal: AbortSignal): Promise<void> {
    for (const file of touched) {
      const parent = path.dirname(path.join(this.top, file));
      if (await fs.realpath(parent).catch(() => null) !== parent) continue;
      await fs.rm(path.join(this.top, file), { recursive: true, force: true });
      const isFolder = (await fs.lstat(path.join(this.original, file)).catch(() => null))?.isDirectory();
      this.#bytes = { own: 0, ignored: 0 };
      await (isFolder ? this.#copyFolder(`${file}/`, false, new Set(), signal) : this.#copyFile(file, false));
      for (const [changed, content] of this.#version) {
        if (!`${changed}/`.startsWith(`${file}/`)) continue;
        await (content ? this.#write(changed, content) : this.#remove(changed));
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await fs.rm(this.folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}
