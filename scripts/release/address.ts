// Where a release's files will be served.
import type { Environment } from "../../src/system/programs.ts";

export interface Address {
  /** The folder that holds the files, without a final slash. */
  base: string;
  /** The GitHub repository, where the files are the assets of its release. */
  repository?: string;
}

const GITHUB_REMOTE = /^(?:(?:https|ssh):\/\/)?(?:[^@/]+@)?github\.com[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;

/** The address goes into shell, Ruby and JSON text, so it may hold nothing that needs quoting there. */
export function givenAddress(url: string): Address {
  const base = url.replace(/\/+$/, "");
  if (/^(?:https?|file):\/\/[\w.~:/%+=,[\]-]+$/.test(base) && URL.canParse(base)) return { base };
  throw new Error("The address must be a plain http, https or file URL of a folder, with no login, query or space.");
}

export function repositoryAddress(version: string, env: Environment, remote: string | null): Address | undefined {
  const name = env.GITHUB_REPOSITORY || GITHUB_REMOTE.exec(remote ?? "")?.[1];
  if (!name) return undefined;
  const repository = `${env.GITHUB_SERVER_URL ?? "https://github.com"}/${name}`;
  return { ...givenAddress(`${repository}/releases/download/v${version}`), repository };
}
