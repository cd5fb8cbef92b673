import path from "node:path";
import type { Work } from "../model/progress.ts";
import { isInside, relativeTo } from "../system/files.ts";

/** Where, and with which options, a suite command works. */
export interface Workspace extends Work {
  cwd: string;
  config?: string;
  /** `KEY=VALUE` pairs. */
  vars?: string[];
  envFile?: string;
  /** The real path of the folder outside which nothing may be read or written. */
  confinedTo?: string;
}

/** A path as messages and results give it. */
export function shown(file: string, { cwd }: Pick<Workspace, "cwd">): string {
  const absolute = path.resolve(cwd, file);
  return isInside(cwd, absolute) ? relativeTo(cwd, absolute) || "." : absolute;
}
