// Reads other versions out of the user's repository. Only plumbing is used, and any index that it needs is our own.
import { mkdir, realpath, rm } from "node:fs/promises";
import path from "node:path";
import { ExpectedError } from "../../model/errors.ts";
import { isConfined } from "../../system/confinement.ts";
import { isInside } from "../../system/files.ts";
import { askGit, git } from "../../system/git.ts";
import { type Content, contentOf, isSame, type Version } from "./content.ts";
import { type ScratchCopy, TOOL_STATE } from "./copy.ts";

const SUBMODULE_MODE = "160000";
const DEFAULT_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop"];
const OWN_INDEX = ["core.splitIndex", "core.sparseCheckout", "index.sparse", "core.fsmonitor"];
const BY_PRODUCT = /(?:^|\/)(?:\.coverage(?:\.[^/]*)?|coverage\.xml|\.venv|venv)$|\.pyc$|\.egg-info\//;

export interface Commit {
  id: string;
  /** How it differs from the user's tree. */
  version: Version;
  /** Submodules that differ too, and are not varied. */
  submodules: string[];
}

function fields(output: string | null): string[] {
  return output?.split("\0").filter(Boolean) ?? [];
}

export class Repository {
  private constructor(readonly top: string, readonly signal: AbortSignal, readonly reports: string[]) {}

  /** Null where the project is in no repository, or in one that ignores it. `reports` are no part of any change. */
  static async around(
    root: string,
    reports: string[],
    { signal, confinedTo }: { signal: AbortSignal; confinedTo?: string },
  ): Promise<Repository | null> {
    const found = await askGit(["rev-parse", "--show-toplevel"], { cwd: root, signal });
    const top = found && await realpath(found);
    if (!top || !isInside(top, root) || !await isConfined(top, confinedTo)) return null;
    const isIgnored = top !== root && await askGit(["check-ignore", "-q", root], { cwd: top, signal }) !== null;
    return isIgnored ? null : new Repository(top, signal, reports);
  }

  ask(...args: string[]): Promise<string | null> {
    return askGit(args, { cwd: this.top, signal: this.signal });
  }

  resolve(name: string): Promise<string | null> {
    return this.ask("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
  }

  async mustResolve(name: string): Promise<string> {
    const id = await this.resolve(name);
    if (id) return id;
    throw new ExpectedError("GitError", `${name} is no commit in ${this.top}. Give a branch, a tag or a commit id.`);
  }

  async ignored(): Promise<Set<string>> {
    return new Set(fields(await this.ask("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")));
  }

  async mergeBase(): Promise<{ id: string; branch: string } | null> {
    for (const branch of DEFAULT_BRANCHES) {
      const id = await this.ask("merge-base", "HEAD", branch);
      if (id) return { id, branch };
    }
    return null;
  }

  #isCode(file: string, copy: ScratchCopy): boolean {
    const absolute = path.join(this.top, file);
    return !file.endsWith("/") && !BY_PRODUCT.test(file) && !this.reports.includes(absolute) &&
      !file.split("/").some((name) => TOOL_STATE.test(name)) && copy.moved(absolute) !== absolute;
  }

  /** Writes files of a commit as a checkout would, with the line ends and filters that the user has. */
  async #export(id: string, files: string[], folder: string): Promise<void> {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    if (files.length === 0) return;
    const settings = [...OWN_INDEX.map((name) => `${name}=false`), `core.hooksPath=${folder}`];
    const run = (args: string[], input?: string): Promise<string> =>
      git([...settings.flatMap((setting) => ["-c", setting]), ...args], {
        cwd: this.top,
        env: { GIT_INDEX_FILE: path.join(folder, "index") },
        signal: this.signal,
        input,
      });
    await run(["read-tree", id]);
    await run(["checkout-index", "-z", "--stdin", `--prefix=${folder}/files/`], `${files.join("\0")}\0`);
  }

  /** Staged, unstaged and untracked changes alike are undone in the version that this gives. */
  async commit(id: string, copy: ScratchCopy): Promise<Commit> {
    const options = { cwd: this.top, signal: this.signal };
    // Unlike `git diff`, this never refreshes the index. It lists files that were merely touched, too.
    const raw = fields(await git(["diff-index", "-z", "--raw", "--no-renames", id, "--"], options));
    const untracked = fields(await git(["ls-files", "-z", "--others", "--exclude-standard"], options));
    const entries = raw.flatMap((header, at) => at % 2 ? [] : { modes: header.split(/[: ]/), file: raw[at + 1] ?? "" });
    const submodules = entries.filter(({ modes }) => modes.includes(SUBMODULE_MODE)).map(({ file }) => file);
    const tracked = entries.filter(({ file }) => !submodules.includes(file) && this.#isCode(file, copy));
    const folder = path.join(copy.folder, "export");
    const existing = new Set(tracked.filter(({ modes }) => modes[1] !== "000000").map(({ file }) => file));
    await this.#export(id, [...existing], folder);

    const version = new Map<string, Content>();
    const files = [...tracked.map(({ file }) => file), ...untracked.filter((file) => this.#isCode(file, copy))];
    for (const file of files.sort()) {
      const content = existing.has(file) ? await contentOf(path.join(folder, "files", file)) : null;
      if (!isSame(content, await copy.present(file))) version.set(file, content);
    }
    return { id, version, submodules };
  }
}
