// The project, branch and commit that a command is being run in.
import { existsSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { ancestorsOf } from "../system/files.ts";
import { askGit } from "../system/git.ts";
import { type Build, buildOf, projectOfRemote } from "./ci.ts";

export interface Surroundings {
  project: string;
  branch: string;
  commit: string | null;
  /** Tracked files differ from the commit. */
  dirty: boolean;
  ci?: Build;
}

/** The branch of a folder that is no repository. */
const NO_BRANCH = "local";

async function projectOf(cwd: string): Promise<string> {
  const fromRemote = projectOfRemote(await askGit(["config", "--local", "--get", "remote.origin.url"], { cwd }));
  return fromRemote ?? (path.basename(await askGit(["rev-parse", "--show-toplevel"], { cwd }) ?? cwd) || "project");
}

async function checkoutOf(cwd: string): Promise<Pick<Surroundings, "branch" | "commit" | "dirty">> {
  const status = await askGit(["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uno"], { cwd }) ?? "";
  return {
    branch: /^# branch\.head (.+)/m.exec(status)?.[1]?.replace("(detached)", "HEAD") ?? NO_BRANCH,
    commit: /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1] ?? null,
    dirty: /^[12u] /m.test(status),
  };
}

/** Asks git only for what neither the caller nor the CI service says. */
export async function surroundingsOf(
  cwd: string,
  given: { project?: string; branch?: string; commit?: string } = {},
): Promise<Surroundings> {
  const ci = buildOf(process.env);
  const [branch, commit] = [given.branch ?? ci?.branch, given.commit ?? ci?.commit];
  const [project, checkout] = await Promise.all([
    given.project ?? ci?.project ?? projectOf(cwd),
    branch !== undefined && commit !== undefined ? { branch, commit, dirty: false } : checkoutOf(cwd),
  ]);
  return {
    project,
    branch: branch ?? checkout.branch,
    commit: commit ?? checkout.commit,
    dirty: commit === undefined && checkout.dirty,
    ci,
  };
}

/** A file in this folder or, inside a git repository, in a folder above. Where there is none, its path in this one. */
export function findInRepository(cwd: string, file: string): string {
  const ancestors = ancestorsOf(cwd);
  const top = ancestors.findIndex((folder) => existsSync(path.join(folder, ".git")));
  const holder = ancestors.slice(0, top + 1).find((folder) => existsSync(path.join(folder, file)));
  return path.join(holder ?? cwd, file);
}
