import path from "node:path";
import { ExpectedError } from "../model/errors.ts";
import { firstHolding, isFile, isFolder, namesIn } from "../system/files.ts";
import { searchFolders } from "../system/programs.ts";
import { environmentsOf, type Host } from "./environments.ts";
import type { Project } from "./project.ts";

const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];
const PYTHON_IN_ENVIRONMENT = ["bin/python", "bin/python3", "Scripts/python.exe", "python.exe"];
const HOW_TO_NAME_ONE = "name one with `interpreter` (--interpreter), or as pytest.interpreter in testimony.yaml";

async function firstFile(files: string[]): Promise<string | undefined> {
  for (const file of files) if (await isFile(file)) return file;
}

function pythonIn(environment: string): Promise<string | undefined> {
  return firstFile(PYTHON_IN_ENVIRONMENT.map((file) => path.join(environment, file)));
}

async function hasPytest(environment: string): Promise<boolean> {
  const libraries = (await namesIn(path.join(environment, "lib"))).map((version) => path.join("lib", version));
  const packages = ["Lib", ...libraries].map((library) => path.join(environment, library, "site-packages"));
  return await firstHolding(packages, ["pytest"]) !== undefined;
}

/** The first environment with pytest, or else the first at all: the error then names the one that the user expects. */
async function bestOf(candidates: string[]): Promise<string | undefined> {
  let first: string | undefined;
  for (const candidate of new Set(candidates)) {
    const isEnvironment = /^\.?venv$/.test(path.basename(candidate)) ||
      await firstHolding([candidate], ENVIRONMENT_MARKS);
    const python = isEnvironment ? await pythonIn(candidate) : undefined;
    if (python && await hasPytest(candidate)) return python;
    first ??= python;
  }
  return first;
}

/** Every file on PATH that the names could mean, in the order of the search. */
export function pathCandidates(names: string[], { platform, env }: Host): string[] {
  const windows = platform === "win32";
  const { join } = windows ? path.win32 : path.posix;
  // The Store's python.exe only opens the Store.
  const folders = searchFolders(env, platform).filter((folder) => !/WindowsApps/.test(folder));
  const files = names.map((name) => windows && !name.endsWith(".exe") ? `${name}.exe` : name);
  return folders.flatMap((folder) => files.map((file) => join(folder, file)));
}

async function namedInterpreter(named: string, host: Host): Promise<string> {
  const files = path.isAbsolute(named) ? [named] : pathCandidates([named], host);
  const python = path.isAbsolute(named) && await isFolder(named) ? await pythonIn(named) : await firstFile(files);
  if (python) return python;
  throw new ExpectedError(
    "InterpreterNotFoundError",
    `There is no Python at ${named}. Give the path of an interpreter, or of its virtual environment.`,
  );
}

/** The path is never resolved through links: a virtual environment's Python works only under its own name. */
export async function findInterpreter(project: Project, host: Host, named?: string): Promise<string> {
  if (named) return await namedInterpreter(named, host);
  for (const folder of new Set([project.folder, ...project.workspace])) {
    const python = await bestOf(await environmentsOf(folder, host));
    if (python) return python;
  }
  const active = [host.env.VIRTUAL_ENV, host.env.CONDA_PREFIX].flatMap((folder) => folder || []);
  const python = await bestOf(active) ?? await firstFile(pathCandidates(["python3", "python", "py"], host));
  if (python) return python;
  throw new ExpectedError(
    "InterpreterNotFoundError",
    `Found no Python for ${project.root}, in the project or on PATH. Create a .venv with pytest, or ${HOW_TO_NAME_ONE}.`,
  );
}

export function pytestMissing(python: string): ExpectedError {
  return new ExpectedError(
    "PytestNotFoundError",
    `pytest is not installed for ${python}. Install it with \`${python} -m pip install pytest\`. ` +
      `If the project uses another Python, ${HOW_TO_NAME_ONE}.`,
  );
}
