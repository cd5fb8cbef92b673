// Edits to the data files that a test opens without naming them, such as `golden/{name}.txt`.
import path from "node:path";
import type { Remembered } from "../../sources/failures/record.ts";
import { committedTree, isTestSide, readFromDisk, type Tree } from "../../sources/failures/test-code.ts";
import { fileState } from "../../sources/project-files.ts";
import { isFile } from "../../system/files.ts";
import { diffOf } from "./edits.ts";

/** Gives a function from a test and the files that it opened to their diffs. No copy of them was kept, so git is asked. */
export function dataDiffer(
  root: string,
  verifyingSinceMs: number,
): (entry: Remembered, opened: string[]) => Promise<string[]> {
  const trees = new Map<number, Tree | null>();
  return async ({ code, since_ms }, opened) => {
    const copied = new Set(code.flatMap(([file, key]) => key === null ? [] : file));
    const diffs: string[] = [];
    for (const file of opened.filter((each) => isTestSide(each) && !/\.pyc?\b/.test(each) && !copied.has(each))) {
      const changedMs = fileState(path.join(root, file))?.changedMs ?? 0;
      // What has been written since verifying began is the test's output.
      if (changedMs <= since_ms || changedMs >= verifyingSinceMs || !await isFile(path.join(root, file))) continue;
      if (!trees.has(since_ms)) trees.set(since_ms, await committedTree(root, since_ms));
      const [before, now] = [await trees.get(since_ms)?.read(file), await readFromDisk(root, file)]
        .map((text) => text?.replaceAll("\r\n", "\n").replace(/\n$/, ""));
      if (before === undefined || now === undefined || now.includes("\0")) {
        if (now === undefined || before !== now) diffs.push(`${file} has been written since the test failed.`);
      } else if (before !== now) diffs.push(diffOf(file, before, now));
    }
    return diffs;
  };
}
