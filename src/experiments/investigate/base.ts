// The commit that the user's tree is compared with, and the hunks between the two.
import type { ScratchCopy } from "../scratch/copy.ts";
import { type Hunk, hunksOf } from "../scratch/hunks.ts";
import type { Commit, Repository } from "../scratch/repository.ts";

export interface Base extends Commit {
  /** How it was chosen. */
  name: string;
  hunks: Hunk[];
  repository: Repository;
}

async function choose(repository: Repository, copy: ScratchCopy, named?: string): Promise<[Commit, string] | null> {
  if (named) return [await repository.commit(await repository.mustResolve(named), copy), named];
  const id = await repository.resolve("HEAD");
  if (!id) return null;
  const head = await repository.commit(id, copy);
  const fork = head.version.size + head.submodules.length === 0 ? await repository.mergeBase() : null;
  if (!fork || fork.id === id) return [head, "HEAD"];
  return [await repository.commit(fork.id, copy), `the merge base with ${fork.branch}`];
}

/** Null in a repository with no commit. */
export async function baseOf(repository: Repository, copy: ScratchCopy, named?: string): Promise<Base | null> {
  const chosen = await choose(repository, copy, named);
  if (!chosen) return null;
  const [commit, name] = chosen;
  const hunks: Hunk[][] = [];
  for (const [file, content] of commit.version) hunks.push(hunksOf(file, content, await copy.present(file)));
  return { ...commit, name, hunks: hunks.flat(), repository };
}
