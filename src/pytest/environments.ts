// Where each Python tool keeps a project's environment. All of it is read from disk: clients scrub our environment.
import { createHash } from "node:crypto";
import path from "node:path";
import { namesIn, readTextOrNull } from "../system/files.ts";
import type { Environment } from "../system/process.ts";

export interface Host {
  platform: string;
  home: string;
  env: Environment;
}

const USUAL_NAMES = [".venv", "venv", "env", ".env", ".conda"];
const CONDA_HOMES = ["miniconda3", "miniforge3", "anaconda3", "mambaforge", "micromamba", ".conda"];

async function foldersIn(parent: string): Promise<string[]> {
  return (await namesIn(parent)).map((name) => path.join(parent, name));
}

export function poetryFolder({ platform, home, env }: Host): string {
  const { join } = platform === "win32" ? path.win32 : path.posix;
  const caches: Record<string, string> = {
    win32: join(env.LOCALAPPDATA ?? join(home, "AppData", "Local"), "pypoetry", "Cache"),
    darwin: join(home, "Library", "Caches", "pypoetry"),
  };
  const cache = env.POETRY_CACHE_DIR ?? caches[platform] ??
    join(env.XDG_CACHE_HOME ?? join(home, ".cache"), "pypoetry");
  return env.POETRY_VIRTUALENVS_PATH ?? join(cache, "virtualenvs");
}

/** Poetry names an environment `<project>-<hash of its path>-py<version>`. */
export function poetryHash(root: string, platform: string): string {
  return createHash("sha256").update(platform === "win32" ? root.toLowerCase() : root).digest("base64url").slice(0, 8);
}

async function poetryEnvironments(root: string, host: Host): Promise<string[]> {
  const mark = `-${poetryHash(root, host.platform)}`;
  const found = (await foldersIn(poetryFolder(host))).filter((folder) => folder.includes(`${mark}-py`));
  // `poetry env use` records which of several Python versions is the active one.
  const choices = await readTextOrNull(path.join(poetryFolder(host), "envs.toml")) ?? "";
  const minor = /^minor = "(.+)"/m.exec(choices.split(/^\[/m).find((table) => table.includes(mark)) ?? "")?.[1];
  return [...found.filter((folder) => folder.endsWith(`-py${minor}`)), ...found.reverse()];
}

/** Pipenv and virtualenvwrapper write the project's path into the environment. */
async function pipenvEnvironments(root: string, { home, env }: Host): Promise<string[]> {
  const data = env.XDG_DATA_HOME ?? path.join(home, ".local", "share");
  const parents = [env.WORKON_HOME ?? [], path.join(data, "virtualenvs"), path.join(home, ".virtualenvs")].flat();
  const found: string[] = [];
  for (const folder of (await Promise.all(parents.map(foldersIn))).flat()) {
    const project = await readTextOrNull(path.join(folder, ".project")).catch(() => null);
    if (project && path.relative(project.trim(), root) === "") found.push(folder);
  }
  return found;
}

async function condaEnvironments(root: string, { home }: Host): Promise<string[]> {
  const manifest = await readTextOrNull(path.join(root, "environment.yml")) ??
    await readTextOrNull(path.join(root, "environment.yaml"));
  const name = /^name:\s*["']?([\w.+-]+)/m.exec(manifest ?? "")?.[1];
  if (!name) return [];
  const registered = (await readTextOrNull(path.join(home, ".conda", "environments.txt")))?.split(/\r?\n/) ?? [];
  return [
    ...registered.filter((folder) => path.basename(folder) === name),
    ...CONDA_HOMES.map((conda) => path.join(home, conda, "envs", name)),
  ];
}

/** Folders that may be the environment of the project in `root`, likeliest first. They need not exist. */
export async function environmentsOf(root: string, host: Host): Promise<string[]> {
  const inside = (...parts: string[]): string => path.resolve(root, ...parts);
  return [
    ...[host.env.UV_PROJECT_ENVIRONMENT ?? [], USUAL_NAMES].flat().map((name) => inside(name)),
    ...await poetryEnvironments(root, host),
    ...await pipenvEnvironments(root, host),
    ...await condaEnvironments(root, host),
    inside(".pixi", "envs", "default"),
    ...await foldersIn(root),
    ...await foldersIn(inside(".tox")),
    ...await foldersIn(inside(".nox")),
  ];
}
