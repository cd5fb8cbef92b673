import { isExpected } from "../../model/errors.ts";
import { askGit, git } from "../../system/git.ts";
import { type Check, flaw, ok } from "./check.ts";

const LOSS = "so `investigate` has no earlier state to compare with.";

export async function checkGit(cwd: string, signal?: AbortSignal): Promise<Check> {
  const ask = (...args: string[]): Promise<string | null> => askGit(args, { cwd, signal });
  const version = await ask("--version");
  if (version === null) return flaw("git", "warning", `git is not on PATH, ${LOSS}`, "Install git.");
  try {
    await git(["rev-parse", "--show-toplevel"], { cwd, signal, env: { LC_ALL: "C" } });
  } catch (error) {
    if (!isExpected(error, "GitError")) throw error;
    return error.message.includes("not a git repository")
      ? flaw("git", "warning", `The project is in no git repository, ${LOSS}`, "Run `git init`, and commit.")
      : flaw("git", "warning", error.message, "Correct what git reports.");
  }
  const commit = await ask("rev-parse", "--short", "HEAD");
  if (commit === null) return flaw("git", "warning", `The repository has no commit, ${LOSS}`, "Make a first commit.");
  if (await ask("rev-parse", "--is-shallow-repository") === "true") {
    const detail = "The clone is shallow, so `investigate` and `gate` may not reach the commit that they need.";
    return flaw("git", "warning", detail, "Run `git fetch --unshallow`.");
  }
  return ok("git", `${version.replace(" version", "")}, at commit ${commit}`);
}
