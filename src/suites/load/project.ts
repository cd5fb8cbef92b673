// The project file, the environment and the command line's variables: what every suite is read against.
import path from "node:path";
import process from "node:process";
import { ExpectedError } from "../../model/errors.ts";
import { OLD_NAMES } from "../../model/old-names.ts";
import { findConfigFile } from "../../system/config-file.ts";
import { confine } from "../../system/confinement.ts";
import { readEnvFile } from "../../system/env-file.ts";
import type { Environment } from "../../system/process.ts";
import { REPORTERS } from "../results/layout.ts";
import { Redactor, SHORTEST_KEY } from "../secrets/redactor.ts";
import { suggest } from "../suggest.ts";
import { own } from "../values.ts";
import { shown, type Workspace } from "../workspace.ts";
import { checkSettings } from "./checks.ts";
import { conform } from "./conform.ts";
import type { Problem, Report } from "./problems.ts";
import { type Config, configShape } from "./settings-shape.ts";
import { parseYamlFile, readUserFile, type Variables } from "./yaml-file.ts";

export interface Project {
  workspace: Workspace;
  /** The project file, where there is one. */
  file: string | null;
  folder: string;
  config: Config;
  suiteGlobs: string[];
  /** The process's own, then the env file's. */
  environment: Environment;
  /** Reads the environment, and hides from then on a value whose name says that it is secret. */
  variables: Variables;
  /** From `--var`. */
  vars: Record<string, string>;
  redactor: Redactor;
  problems: Problem[];
  report: Report;
}

const SECRET_NAME = /_KEY$|_SECRET$|_TOKEN$|PASSWORD/i;
/** A server inherits the environment and may repeat these, whether or not a suite names them. */
const ALWAYS_SECRET = /^(GEMINI|GOOGLE|ANTHROPIC|OPENAI)_API_KEY$|_MCP_TOKEN$/;
const OTHER_REPORTERS = ["github", "slack", "sarif"];

export function splitPair(pair: string, flag: string, separator = "="): [string, string] {
  const at = pair.indexOf(separator);
  if (at > 0) return [pair.slice(0, at), pair.slice(at + 1)];
  throw new ExpectedError("UsageError", `Each ${flag} must be written NAME${separator}VALUE.`);
}

function checkReporters({ reporters = [] }: Config, report: Report): void {
  for (const [index, reporter] of reporters.entries()) {
    const at = ["reporters", index];
    if (OTHER_REPORTERS.includes(reporter)) report(at, `"${reporter}" is not implemented and is ignored.`, "warning");
    else if (!REPORTERS.some((known) => known === reporter)) {
      report(at, `Unknown reporter "${reporter}".${suggest(reporter, REPORTERS)}`);
    }
  }
}

async function configFileOf({ cwd, config, confinedTo }: Workspace): Promise<string | null> {
  if (config !== undefined) return path.resolve(cwd, config);
  const found = await findConfigFile(cwd);
  if (found) await confine(found, confinedTo);
  return found;
}

export async function loadProject(workspace: Workspace): Promise<Project> {
  const { cwd, envFile } = workspace;
  const environment = { ...(envFile && await readEnvFile(path.resolve(cwd, envFile))), ...process.env };
  const redactor = new Redactor();
  for (const [name, value] of Object.entries(environment)) {
    if (ALWAYS_SECRET.test(name) && (value?.length ?? 0) >= SHORTEST_KEY) redactor.add(name, value);
  }
  const variables: Variables = (name) => {
    const value = own(environment, name);
    if (SECRET_NAME.test(name)) redactor.add(name, value);
    return value;
  };

  const file = await configFileOf(workspace);
  const name = file ? shown(file, workspace) : "";
  const yaml = parseYamlFile(file ? await readUserFile(file, name) : "", name, variables);
  const config = (yaml.data !== undefined && conform(configShape, yaml.data, [], yaml)) || {};
  checkSettings(config, yaml.report);
  checkReporters(config, yaml.report);
  const isOld = file !== null && path.basename(file) === OLD_NAMES.configFile.old;
  return {
    workspace,
    file,
    folder: file ? path.dirname(file) : cwd,
    config,
    suiteGlobs: config.suites ?? [isOld ? "tests/**/*.yaml" : "**/*.suite.yaml"],
    environment,
    variables,
    vars: Object.fromEntries((workspace.vars ?? []).map((pair) => splitPair(pair, "--var"))),
    redactor,
    problems: yaml.problems,
    report: yaml.report,
  };
}
