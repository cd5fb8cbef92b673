// Several runners name test files by absolute path and never say where the project is. Ids must not differ between
// machines, so the project's folder is worked out from the paths.
import type { TestResult } from "../../model/run.ts";

const CODE_FOLDER = /^(?:src|tests?|specs?|e2e|packages|apps)$/;
/** A `src` this near the top is where a machine keeps its projects, and is no part of one. */
const MACHINE_FOLDERS = /^(?:[A-Za-z]:)?\/(?:(?:home|Users)\/[^/]+\/|root\/|usr\/)?[^/]+/;

export function withSlashes(file: string): string {
  return file.replaceAll("\\", "/");
}

function isAbsolute(file: string): boolean {
  return /^(?:[A-Za-z]:)?\//.test(file);
}

function commonFolder(files: string[]): string[] {
  let common = files[0]?.split("/").slice(0, -1) ?? [];
  for (const file of files) {
    const parts = file.split("/");
    const differs = common.findIndex((part, index) => part !== parts[index]);
    if (differs >= 0) common = common.slice(0, differs);
  }
  return common;
}

/**
 * The folder that the files share, or the one above its `src` or `tests`. It depends on nothing but the paths, so it
 * stays the same when a test starts to fail.
 */
export function projectFolder(paths: string[]): string | undefined {
  const files = paths.map(withSlashes).filter(isAbsolute);
  if (files.length === 0) return undefined;
  const common = commonFolder(files);
  const lowest = MACHINE_FOLDERS.exec(common.join("/"))?.[0].split("/").length ?? common.length;
  const isCode = (part: string | undefined, index: number) => index >= lowest && CODE_FOLDER.test(part ?? "");
  const startsWithCode = files.some((file) =>
    /^(?:src|tests?)$/.test(file.split("/").slice(0, -1)[common.length] ?? "")
  );
  let end = startsWithCode ? -1 : common.findLastIndex(isCode);
  if (end < 0) end = common.length;
  while (isCode(common[end - 1], end - 1)) end--;
  if (common[end - 1] === "__tests__") end--;
  return common.slice(0, end).join("/") || undefined;
}

export function relativeTo(folder: string | undefined, path: string): string {
  const file = withSlashes(path).replace(/^\.\//, "");
  return folder !== undefined && file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : file;
}

function rootBetween(file: string, frameFile: string): string | undefined {
  const [root, dependency] = frameFile.split("/node_modules/", 2);
  if (root && dependency && file.startsWith(`${root}/`)) return root;
  const [absolute, relative] = isAbsolute(file) ? [file, frameFile] : [frameFile, file];
  return isAbsolute(absolute) && absolute.endsWith(`/${relative}`)
    ? absolute.slice(0, -relative.length - 1)
    : undefined;
}

/** A stack shows the project's folder if it passes through `node_modules`, or names the test's file the other way. */
export function rootShownBy(tests: TestResult[]): string | undefined {
  for (const { failure, file } of tests) {
    for (const frame of failure?.frames ?? []) {
      const root = file && rootBetween(withSlashes(file), withSlashes(frame.file));
      if (root) return root;
    }
  }
}
