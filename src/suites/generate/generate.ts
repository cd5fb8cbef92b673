// Drafts a suite from a document, from a server's tool list, or from both.
import path from "node:path";
import { ExpectedError, isExpected } from "../../model/errors.ts";
import type { JsonObject } from "../../model/json.ts";
import { writeAtomically } from "../../system/files.ts";
import { stringify } from "../../system/yaml.ts";
import { accessOf } from "../load/access.ts";
import { refuseProblems, stopsRunOf } from "../load/load.ts";
import { formatProblems, isError } from "../load/problems.ts";
import type { Project } from "../load/project.ts";
import { parseSuite } from "../load/suite.ts";
import { readUserFile } from "../load/yaml-file.ts";
import { Budget } from "../models/budget.ts";
import { readFakeScript } from "../models/fake.ts";
import { Gateway } from "../models/gateway.ts";
import { readAnswer, requestFor } from "../models/json-answer.ts";
import { modelsFor } from "../models/names.ts";
import { SUITE_EXIT } from "../outcome.ts";
import { mapStrings } from "../values.ts";
import { callTests, draftQuestion, SOURCE_CHARS, testFromDraft } from "./drafts.ts";
import { type ServerSource, sourceFromSuites, sourceFromWords } from "./server-source.ts";

const HEADER = "# A draft: check the target, and that each test asks for what you mean, before you rely on it.\n";
const STUBS = {
  mcp: { type: "mcp", command: "./path/to/your-server" },
  model: { type: "model", system: "Put the prompt under test here." },
};

export interface GenerateOptions {
  target: string;
  type: keyof typeof STUBS;
  count: number;
  source?: string;
  file?: string;
  from_server?: boolean;
  server?: string[];
  out?: string;
}

export interface Generated {
  exit_code: number;
  suite_yaml: string;
  out?: string;
  stderr?: string;
}

async function draftTests(
  project: Project,
  { target, count }: GenerateOptions,
  source: string | undefined,
  server: ServerSource | undefined,
  notes: string[],
): Promise<JsonObject[]> {
  const { workspace: { signal, log }, redactor } = project;
  const access = accessOf(project);
  refuseProblems(project.problems, stopsRunOf([]));
  const gateway = new Gateway(
    project,
    access,
    new Budget(project.config.budgets).purseFor(),
    await readFakeScript(project),
  );
  const models = modelsFor("scenario_generator", access.models);
  try {
    await gateway.endpoint(models[0] ?? "");
  } catch (error) {
    if (source !== undefined || !server || !isExpected(error, "SuiteError")) throw error;
    notes.push(`note: only direct calls were drafted. For scenarios: ${error.message}`);
    return callTests(server.tools, target);
  }
  const tools = server?.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const question = draftQuestion(count, source && redactor.text(source), tools && JSON.stringify(tools));
  const caller = { signal, spent: () => {}, fellBack: log };
  const { tests } = await gateway.ask(
    models,
    requestFor(question),
    (reply) => readAnswer(reply, question.shape),
    caller,
  );
  return tests.slice(0, count).map((draft) => testFromDraft(draft, target, tools?.map(({ name }) => name) ?? []));
}

/** What a model or a server wrote must not read the environment or a secret when the draft is run. */
function inert<T>(tests: T): T {
  return mapStrings(tests, (text) => text.replace(/\$\{/g, "$ {").replace(/\{(?=\{)/g, "{ "));
}

export async function generate(project: Project, options: GenerateOptions): Promise<Generated> {
  const { cwd } = project.workspace;
  const { target, type, file, out } = options;
  const source = file ? await readUserFile(path.resolve(cwd, file), file) : options.source;
  if (source?.trim() === "") {
    throw new ExpectedError("SuiteError", `${file ?? "The source"} is empty: there is nothing to draft from.`);
  }
  const notes = (source?.length ?? 0) > SOURCE_CHARS
    ? [`note: only ${SOURCE_CHARS} characters of the source were read.`]
    : [];
  const draftFile = path.resolve(cwd, out ?? "draft.suite.yaml");
  const folder = path.dirname(draftFile);
  const server = options.server?.length
    ? await sourceFromWords(options.server, project, folder)
    : options.from_server
    ? await sourceFromSuites(target, project, folder)
    : undefined;

  const tests = inert(await draftTests(project, options, source, server, notes));
  const suite = { suite: target, ...server?.inherited, targets: { [target]: server?.target ?? STUBS[type] }, tests };
  const suite_yaml = HEADER +
    stringify(project.redactor.strings(suite), { lineWidth: 120, aliasDuplicateObjects: false });
  if (out) await writeAtomically(draftFile, suite_yaml);
  const { problems } = await parseSuite(suite_yaml, draftFile, project);
  const stderr = project.redactor.text([...notes, ...formatProblems(problems)].map((line) => `${line}\n`).join(""));
  const exit_code = problems.some(isError) ? SUITE_EXIT.failed : SUITE_EXIT.passed;
  return { exit_code, suite_yaml, out, ...stderr && { stderr } };
}
