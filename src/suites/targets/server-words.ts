import { ExpectedError } from "../../model/errors.ts";
import type { ServerSpec } from "./connection.ts";

/** A server as a command line names it: a URL, or a program and its arguments. */
export function serverFromWords([first = "", ...args]: string[], cwd: string): ServerSpec {
  const place = { folder: cwd, inheritedCwd: cwd };
  if (!/^https?:\/\//i.test(first)) return { ...place, command: first, args };
  if (args.length === 0) return { ...place, url: first };
  throw new ExpectedError("UsageError", `A URL takes no arguments, and ${args[0]} follows it. Put flags before --.`);
}
