import type { Failure, Frame } from "../model/run.ts";

const DRIVE = /^[a-z]:/i;

/** Judged by spelling, not by this machine's rules: the report may come from another system. */
export function isAbsolutePath(file: string): boolean {
  return /^(?:[a-z]:)?[\\/]/i.test(file);
}

function withSlashes(file: string): string {
  return file.replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, "").replaceAll("\\", "/").replace(/^\.\//, "");
}

/** A path with forward slashes, relative to the root if it lies inside it. */
export function rootRelative(file: string, root?: string): string {
  const path = withSlashes(file);
  const prefix = root ? withSlashes(root).replace(/\/?$/, "/") : null;
  if (!prefix) return path;
  // Windows ignores case, and its tools disagree on that of the drive letter.
  const inside = DRIVE.test(prefix) ? path.toLowerCase().startsWith(prefix.toLowerCase()) : path.startsWith(prefix);
  return inside ? path.slice(prefix.length) : path;
}

/** The frames in the project's own code, outermost first, with root-relative paths. */
export function ownFrames(failure: Failure | null, root?: string): Frame[] {
  const own = failure?.frames.filter((frame) => !frame.library) ?? [];
  return own.map((frame) => ({ ...frame, file: rootRelative(frame.file, root) }));
}

/** The deepest frame in the project's own code. */
export function locationOf(failure: Failure | null, root?: string): Frame | null {
  const frame = failure?.frames.findLast(({ library }) => !library);
  return frame ? { ...frame, file: rootRelative(frame.file, root) } : null;
}

export function placeOf({ file, line }: Pick<Frame, "file" | "line">): string {
  return line === null ? file : `${file}:${line}`;
}
