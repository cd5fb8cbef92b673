import process from "node:process";
import { codeOf, ExpectedError, isExpected } from "../model/errors.ts";
import { type RunOptions, runProcess } from "./process.ts";

/** Runs git and returns what it printed. It takes no optional lock, so that even `status` leaves the index alone. */
export async function git(args: string[], options: RunOptions): Promise<string> {
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...options.env };
  const finished = await runProcess("git", args, { ...options, env }).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new ExpectedError("GitError", "git is not on PATH. Install it, or add its folder to PATH.");
  });
  if (finished.exitCode === 0) return finished.stdout;
  throw new ExpectedError("GitError", `git ${args.join(" ")} failed in ${options.cwd}: ${finished.stderr.trim()}`);
}

/** Like `git`, without the final newline, and null where git is missing or refuses. */
export async function askGit(args: string[], options: RunOptions): Promise<string | null> {
  try {
    return (await git(args, options)).replace(/\r?\n$/, "");
  } catch (error) {
    if (isExpected(error, "GitError")) return null;
    throw error;
  }
}
