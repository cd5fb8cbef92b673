// The server whose tool list a suite is drafted from, and the target that the draft reaches it by.
import path from "node:path";
import { ExpectedError } from "../../model/errors.ts";
import { asObject, type JsonObject } from "../../model/json.ts";
import { relativeTo } from "../../system/files.ts";
import { loadSuites, refuseProblems, stopsRunOf } from "../load/load.ts";
import type { Project } from "../load/project.ts";
import { fillForRun } from "../load/templates.ts";
import { parseYamlFile, readUserFile } from "../load/yaml-file.ts";
import { withSecrets } from "../run/needs.ts";
import { Secrets } from "../secrets/secrets.ts";
import { suggest } from "../suggest.ts";
import { Connection, type ListedTool, type ServerSpec } from "../targets/connection.ts";
import { serverFromWords } from "../targets/server-words.ts";

export interface ServerSource {
  tools: ListedTool[];
  /** The keys of the draft that describe the server. */
  target: JsonObject;
  /** The vars and secrets that it may use. */
  inherited?: JsonObject;
}

async function toolsOf(spec: ServerSpec, { redactor, workspace }: Project): Promise<ListedTool[]> {
  const connection = new Connection(spec, redactor);
  await connection.open(workspace.signal).finally(() => connection.close());
  return redactor.strings(connection.tools);
}

/** The draft may lie in another folder than the one that the target's paths start from. */
function movedTo(folder: string, from: string, target: JsonObject): JsonObject {
  const moved = Object.entries(target).map(([key, value]) => {
    const isPath = typeof value === "string" && !path.isAbsolute(value) && !value.startsWith("$") &&
      (key === "cwd" || key === "system_file" || (key === "command" && path.basename(value) !== value));
    return [key, isPath ? `./${relativeTo(folder, path.resolve(from, value))}`.replace(/^\.\/\.\./, "..") : value];
  });
  return Object.fromEntries(moved);
}

export async function sourceFromWords(words: string[], project: Project, draftFolder: string): Promise<ServerSource> {
  const spec = serverFromWords(words, project.workspace.cwd);
  const { command, args, url, folder } = spec;
  const target = movedTo(draftFolder, folder, { type: "mcp", command, args: args?.length ? args : undefined, url });
  return { tools: await toolsOf(spec, project), target };
}

export async function sourceFromSuites(name: string, project: Project, draftFolder: string): Promise<ServerSource> {
  const { tests, problems } = await loadSuites(project);
  const servers = tests.filter(({ type }) => type === "mcp");
  const test = servers.find(({ target }) => target === name);
  refuseProblems(problems, stopsRunOf([]));
  if (!test?.plan) {
    const advice = suggest(name, [...new Set(servers.map(({ target }) => target))]);
    throw new ExpectedError("SuiteError", `No test uses an mcp target named "${name}".${advice}`);
  }
  const { suite, plan } = test;
  const folder = path.dirname(suite.path);
  const { target } = await withSecrets(fillForRun(plan), new Secrets(project, suite));
  const tools = await toolsOf({ ...target, folder, inheritedCwd: project.workspace.cwd }, project);
  const allowed = tools.filter((tool) => !target.allow_tools?.length || target.allow_tools.includes(tool.name));
  const { targets, vars, secrets } = asObject(
    parseYamlFile(await readUserFile(suite.path, suite.file), suite.file).data,
  );
  const written = asObject(asObject(targets)[name]);
  return { tools: allowed, target: movedTo(draftFolder, folder, written), inherited: { vars, secrets } };
}
