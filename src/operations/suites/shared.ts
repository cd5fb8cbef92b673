// What the suite operations have in common: inputs, the shape of a command's output, and how it is printed.
import path from "node:path";
import { z } from "zod";
import type { Project } from "../../suites/load/project.ts";
import { type Refusal, refusalFor } from "../../suites/outcome.ts";
import type { Workspace } from "../../suites/workspace.ts";
import type { Style } from "../../system/terminal.ts";
import { type CommandSpec, type Context, defineOperation, type InputSchema, type Operation } from "../operation.ts";

export const projectInputs = {
  paths: z.array(z.string()).optional().describe("Suite files, folders or globs; default: all"),
  config: z.string().optional().describe("Another project file"),
};

export const selectionInputs = {
  ...projectInputs,
  filter: z.string().optional().describe("Regex on test names"),
  tags: z.array(z.string()).optional().describe("Any of these"),
  target: z.string().optional().describe("A target's name"),
};

export const exitFields = {
  exit_code: z.int().describe("0 passed, 1 a test failed, 2 configuration or usage, 3 infrastructure, 4 over budget"),
  stderr: z.string().optional(),
};

export const commandOutput = z.object({ ...exitFields, stdout: z.string() });

type Ending = Omit<z.output<typeof commandOutput>, "stdout">;

/** An operation whose command prints the result's `stderr` and exits with its `exit_code`. */
export function defineSuiteOperation<Schema extends InputSchema, Result extends Ending>(
  operation: Operation<Schema, Result> & { command: CommandSpec<z.output<Schema>, Result> },
): Operation {
  const { command } = operation;
  return defineOperation<Schema, Result>({
    ...operation,
    command: {
      ...command,
      // On the command line, --config belongs to the whole `suite` word.
      flags: Object.assign({ config: false }, command.flags),
      remarks: ({ stderr }) => stderr,
      exitCode: ({ exit_code }) => exit_code,
    },
  });
}

export function workspaceOf({ cwd, settings, confinedTo, signal, progress, log }: Context, config?: string): Workspace {
  const { vars, envFile } = settings;
  return { cwd, config: config || settings.config, vars, envFile, confinedTo, signal, progress, log };
}

/** Runs a command on the project. `blank` gives the result's other fields where it is refused. */
export async function inProject<Result, Blank>(
  context: Context,
  config: string | undefined,
  blank: Blank,
  work: (project: Project) => Promise<Result>,
): Promise<Result | (Blank & Refusal)> {
  const { loadProject } = await import("../../suites/load/project.ts");
  let project: Project | undefined;
  try {
    project = await loadProject(workspaceOf(context, config));
    return await work(project);
  } catch (error) {
    return { ...refusalFor(error, context.signal, project?.redactor.text), ...blank };
  }
}

/** Colours the word that starts a line, and links each place in a suite. */
export function painted(text: string, style: Style): string {
  return text
    .replace(
      /(?<=^| {2})([^\s:]{1,300}\.ya?ml):(\d+)/gm,
      (place, file: string, line: string) => style.link(place, path.resolve(file), Number(line)),
    )
    .replace(/^(PASSED|PASS|VALID|READY|CLEAN|ok)\b/gm, style.green)
    .replace(/^(FAILED|FAIL|ERROR|OVER BUDGET|INVALID|NOT READY|FINDINGS|fail|error)\b/gm, style.red)
    .replace(/^(warning|warn)\b/gm, style.yellow);
}
