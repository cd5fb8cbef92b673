// The commit that the user's tree is compared with, and the hunks between the two.
import type { ScratchCopy } from "../scratch/copy.ts";
import { type FileChange, type Hunk, hunksOf } from "../scratch/hunks.ts";
import type { Commit, Repository } from "../scratch/repository.ts";

export interface Base extends Commit {
  /** How it was chosen. */
  name: string;
  /** Set where the base is HEAD by default, and HEAD has commits that the default branch has not. */
  fork?: { id: string; branch: string };
  hunks: Hunk[];
  repository: Repository;
}

type Choice = Omit<Base, "hunks" | "repository">;

async function choose(repository: Repository, copy: ScratchCopy, named?: string): Promise<Choice | null> {
  if (named) return { ...await repository.commit(await repository.mustResolve(named), copy), name: named };
  const id = await repository.resolve("HEAD");
  if (!id) return null;
  const head = { ...await repository.commit(id, copy), name: "HEAD" };
  const fork = await repository.mergeBase();
  if (!fork || fork.id === id) return head;
  if (head.version.size + head.submodules.length > 0) return { ...head, fork };
  return { ...await repository.commit(fork.id, copy), name: `the merge base with ${fork.branch}` };
}

/** Null in a repository with no commit. */
export async function baseOf(repository: Repository, copy: ScratchCopy, named?: string): Promise<Base | null> {
  const chosen = await choose(repository, copy, named);
  if (!chosen) return null;
  const changes: FileChange[] = [];
  for (const [file, base] of chosen.version) changes.push({ file, base, present: await copy.present(file) });
  return { ...chosen, hunks: hunksOf(changes), repository };
}
