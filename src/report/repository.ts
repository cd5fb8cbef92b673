// Finds the file that a frame means. Frames name files from the project's folder, from another machine's disk, by
// package path or by their last name alone, and GitHub knows them only from the top of the repository.
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import path from "node:path";
import { isAbsolutePath, rootRelative } from "../analysis/frames.ts";
import type { TestResult } from "../model/run.ts";
import { isInside, relativeTo } from "../system/files.ts";
import { askGit } from "../system/git.ts";

export interface Repository {
  root: string;
  /** The file's path from the root, or null where it is not there or could be one of several. */
  find(file: string, test: TestResult): string | null;
  /** Where the file would be if it were there, as in a job that has the results and no checkout. */
  assume(file: string): string | null;
}

interface Whereabouts {
  cwd: string;
  /** The project folder on the machine that ran the tests. */
  projectRoot?: string;
  /** Stands in for the top of the repository where git knows of none. */
  workspace?: string;
  signal?: AbortSignal;
}

function endsWithPath(longer: string, shorter: string): boolean {
  return longer === shorter || longer.endsWith(`/${shorter}`);
}

/** The item with the highest score, unless another has it too. */
function soleBest<Item>(items: Item[], score: (item: Item) => number): Item | null {
  const [first, second] = items.map((item) => ({ item, score: score(item) })).sort((a, b) => b.score - a.score);
  return first && first.score !== second?.score ? first.item : null;
}

function bestMatch(file: string, namesakes: string[], test: TestResult): string | null {
  const tails = namesakes.filter((tracked) => endsWithPath(file, tracked));
  if (tails.length > 0) return soleBest(tails, (tracked) => tracked.length);
  const hints = new Set([test.module, test.report, test.class_name, test.suite, test.file].join("/").split(/[/.\\]/));
  return soleBest(namesakes.filter((tracked) => endsWithPath(tracked, file)), (tracked) => {
    const folders = tracked.split("/").slice(0, -1);
    // Among equals, the file with no folder unaccounted for is the one.
    const named = folders.filter((folder) => hints.has(folder)).length;
    return named + (named === folders.length ? 0.5 : 0);
  });
}

export async function openRepository({ cwd, projectRoot, workspace, signal }: Whereabouts): Promise<Repository> {
  const top = await askGit(["rev-parse", "--show-toplevel"], { cwd, signal });
  const here = await realpath(cwd);
  const root = path.resolve(top ?? (workspace && isInside(workspace, here) ? workspace : here));
  const listing = top === null ? null : await askGit(["ls-files", "-z"], { cwd: root, signal });
  const byName = Map.groupBy(listing?.split("\0") ?? [], (file) => path.posix.basename(file));
  const folders = [projectRoot && path.isAbsolute(projectRoot) ? projectRoot : here, here, root];

  function candidates(file: string): string[] {
    // A Windows path on another system would otherwise pass for a relative one.
    if (isAbsolutePath(file) && !path.isAbsolute(file)) return [];
    return folders.map((folder) => path.resolve(folder, file)).filter((candidate) => isInside(root, candidate));
  }

  return {
    root,
    find(spelling, test) {
      const file = rootRelative(spelling, projectRoot);
      const present = candidates(file).find((candidate) => existsSync(candidate));
      return present ? relativeTo(root, present) : bestMatch(file, byName.get(path.posix.basename(file)) ?? [], test);
    },
    assume(spelling) {
      const [first] = candidates(rootRelative(spelling, projectRoot));
      return first ? relativeTo(root, first) : null;
    },
  };
}
