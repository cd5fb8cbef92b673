// A project is pytest's rootdir for the path that the user names.
import { realpath } from "node:fs/promises";
import path from "node:path";
import { ExpectedError } from "../model/errors.ts";
import { CONFIG_FILE } from "../system/config-file.ts";
import { ancestorsOf, firstHolding, isFile, isInside, statOrNull } from "../system/files.ts";
import { configIn, type PytestConfig } from "./config.ts";
import { type PytestSettings, readSettings } from "./settings.ts";

export interface Project {
  /** A real path. pytest runs here, and node ids are relative to it. */
  root: string;
  /** The folder that was named: the root, or one below it. */
  folder: string;
  /** The root and the folders above it that belong to the same repository or workspace, nearest first. */
  workspace: string[];
  config: PytestConfig | null;
  settings: PytestSettings;
}

export interface Place {
  cwd: string;
  confinedTo?: string;
}

const TOP_OF_A_PROJECT = [".git", ".venv", "venv", CONFIG_FILE];
const TEST_FOLDER = /^(?:tests?|testing)$/;

/** With no configuration at all, pytest is started from the folder that holds the packages and the tests. */
async function unconfiguredRoot(folders: string[]): Promise<string | undefined> {
  const top = await firstHolding(folders, TOP_OF_A_PROJECT);
  const within = top ? folders.slice(0, folders.indexOf(top) + 1) : folders;
  const packaged = await firstHolding(within, ["pyproject.toml"]) ?? await firstHolding(within, ["setup.py"]);
  if (packaged) return packaged;
  for (const folder of within) {
    if (!TEST_FOLDER.test(path.basename(folder)) && !await isFile(path.join(folder, "__init__.py"))) return folder;
  }
  return top;
}

function foldersFrom(folder: string, confinedTo?: string): string[] {
  return ancestorsOf(folder).filter((ancestor) => confinedTo === undefined || isInside(confinedTo, ancestor));
}

async function workspaceOf(root: string, confinedTo?: string): Promise<string[]> {
  const folders = foldersFrom(root, confinedTo);
  const top = await firstHolding(folders, [".git"]) ?? await firstHolding(folders.slice(1), ["pyproject.toml"]) ?? root;
  return folders.slice(0, folders.indexOf(top) + 1);
}

/** The project's root alone, which no fault in testimony.yaml can keep from being found. */
export async function locateProject(
  given: string | undefined,
  { cwd, confinedTo }: Place,
): Promise<Pick<Project, "root" | "folder" | "config">> {
  const named = path.resolve(cwd, given ?? ".");
  const stats = await statOrNull(named);
  if (!stats) {
    throw new ExpectedError(
      "ProjectPathNotFoundError",
      `${named} does not exist. Give the path of the project's folder.`,
    );
  }
  const folder = await realpath(stats.isDirectory() ? named : path.dirname(named));
  const folders = foldersFrom(folder, confinedTo);
  for (const root of folders) {
    const config = await configIn(root);
    if (config) return { root, folder, config };
  }
  return { root: await unconfiguredRoot(folders) ?? folder, folder, config: null };
}

export async function openProject(given: string | undefined, place: Place): Promise<Project> {
  const located = await locateProject(given, place);
  const workspace = await workspaceOf(located.root, place.confinedTo);
  return { ...located, workspace, settings: await readSettings([located.folder, ...workspace]) };
}
