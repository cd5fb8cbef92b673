import { homedir } from "node:os";
import path from "node:path";
import process from "node:process";
import { isFile } from "../system/files.ts";
import type { Environment } from "../system/process.ts";
import { findInterpreter } from "./interpreter.ts";
import type { Project } from "./project.ts";

/** How a project's pytest is started. */
export interface Launcher {
  program: string;
  /** Everything up to the arguments of one particular run. */
  args: string[];
  env: Environment;
  /** The program is the user's own command, not a Python. */
  wrapped: boolean;
}

/** As if the interpreter's environment were activated, so that tests find its console scripts. */
async function activated(python: string, env: Environment): Promise<Environment> {
  const scripts = path.dirname(python);
  const environment = path.dirname(scripts);
  // Windows spells it Path, and a copy of the environment no longer ignores case.
  const pathName = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  return {
    ...env,
    [pathName]: [scripts, env[pathName]].filter(Boolean).join(path.delimiter),
    VIRTUAL_ENV: await isFile(path.join(environment, "pyvenv.cfg")) ? environment : undefined,
  };
}

/** `interpreter`, an absolute path or a name on PATH, overrides the project's settings. */
export async function launcherFor(project: Project, interpreter?: string): Promise<Launcher> {
  const { settings } = project;
  const env = { ...process.env, PYTHONHOME: undefined, ...settings.env };
  const [wrapper, ...wrapperArgs] = settings.command ?? [];
  if (wrapper && !interpreter) {
    return { program: wrapper, args: [...wrapperArgs, ...settings.args], env, wrapped: true };
  }

  const host = { platform: process.platform, home: homedir(), env };
  const python = await findInterpreter(project, host, interpreter ?? settings.interpreter);
  return {
    program: python,
    args: ["-m", "pytest", ...settings.args],
    env: await activated(python, env),
    wrapped: false,
  };
}
