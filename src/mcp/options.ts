import type { Progress } from "../model/progress.ts";
import type { Context, Settings } from "../operations/operation.ts";
import type { Toolset } from "../operations/toolset.ts";

export interface ServerOptions {
  toolsets: Toolset[];
  readOnly: boolean;
  cwd: string;
  settings: Settings;
  confinedTo?: string;
  /** Stops the server. */
  signal: AbortSignal;
  /** For standard error, with `-v`. */
  log(message: string): void;
  /** For standard error, always. */
  announce(message: string): void;
}

export function contextFor(
  { cwd, settings, readOnly, confinedTo, log }: ServerOptions,
  signal: AbortSignal,
  progress: (update: Progress) => void = () => {},
): Context {
  return { door: "mcp", cwd, settings, readOnly, confinedTo, log, signal, progress };
}
