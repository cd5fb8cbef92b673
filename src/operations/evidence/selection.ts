import path from "node:path";
import { ExpectedError } from "../../model/errors.ts";
import { openProject } from "../../pytest/project.ts";
import { programPath } from "../../pytest/settings.ts";
import type { Evidence } from "../../sources/evidence.ts";
import { keepEvidence } from "../../sources/find-evidence.ts";
import { runAndKeep } from "../../sources/local-run.ts";
import type { Context } from "../operation.ts";
import { argumentsForRoot } from "../pytest-arguments.ts";
import { presentable } from "./gather.ts";

export interface Selection {
  path?: string;
  tests: string[];
  keyword?: string;
  marker?: string;
  last_failed: boolean;
  args: string[];
  interpreter?: string;
  timeout?: number;
}

export async function runSelection(selection: Selection, context: Context): Promise<Evidence> {
  const { tests, keyword, marker, last_failed, timeout } = selection;
  const option = tests.find((test) => /^[-@]/.test(test));
  if (option) throw new ExpectedError("UsageError", `${option} is no test. Options for pytest go in args.`);
  const project = await openProject(selection.path, context);
  const namedFile = selection.path?.endsWith(".py") && tests.length === 0
    ? [path.resolve(context.cwd, selection.path)]
    : [];
  const args = [
    ...keyword ? ["-k", keyword] : [],
    ...marker ? ["-m", marker] : [],
    ...last_failed ? ["--last-failed"] : [],
    ...await argumentsForRoot([...namedFile, ...tests, ...selection.args], project.root, context),
  ];
  const interpreter = selection.interpreter && programPath(selection.interpreter, context.cwd);
  const { evidence } = await runAndKeep(project, { args, interpreter, timeoutSeconds: timeout }, context);
  return presentable(await keepEvidence(evidence, context), context);
}
