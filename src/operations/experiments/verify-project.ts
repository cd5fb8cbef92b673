import path from "node:path";
import type { Verification } from "../../experiments/verify/verdict.ts";
import { verify } from "../../experiments/verify/verify.ts";
import { ExpectedError } from "../../model/errors.ts";
import { isFailing } from "../../model/run.ts";
import { openProject, type Project } from "../../pytest/project.ts";
import { programPath } from "../../pytest/settings.ts";
import { rememberForeignFailures } from "../../sources/failures/remember.ts";
import { evidenceById, keepEvidence } from "../../sources/find-evidence.ts";
import { withRunnableIds } from "../../sources/node-ids.ts";
import { listProjectFiles } from "../../sources/project-files.ts";
import { statOrNull } from "../../system/files.ts";
import { loadRun } from "../load-run.ts";
import type { Context } from "../operation.ts";
import { argumentsForRoot } from "../pytest-arguments.ts";

interface VerifyInput {
  path?: string;
  from?: string;
  accept: string[];
  args: string[];
  budget: number;
  interpreter?: string;
  timeout?: number;
}

async function takeFailures(report: string, { root }: Project, context: Context): Promise<string[]> {
  const run = withRunnableIds(await loadRun([report], context), (await listProjectFiles(root)).keys());
  const failing = run.tests.filter(isFailing);
  if ((run.runner ?? "pytest") !== "pytest" || (failing.length > 0 && !failing.some(({ id }) => /\.py\b/.test(id)))) {
    throw new ExpectedError("UsageError", `${report} is not from this project's pytest, and verify runs only pytest.`);
  }
  if (run.counts.failed > failing.length) {
    const message = `${report} counts ${run.counts.failed} failures but names ${failing.length}.`;
    throw new ExpectedError("IncompleteEvidenceError", `${message} Use a JUnit report, or a log made with -rfE.`);
  }
  const writtenMs = (await statOrNull(path.resolve(context.cwd, report)))?.mtimeMs ?? Date.now();
  await rememberForeignFailures(root, run, writtenMs);
  return [
    ...failing.length === 0 ? [`${report} has no failing test.`] : [],
    ...run.complete ? [] : [`${report} is incomplete, so more may have failed than it names.`],
  ];
}

export async function verifyProject(input: VerifyInput, context: Context): Promise<Verification> {
  const project = await openProject(input.path, context);
  const args = await argumentsForRoot(input.args, project.root, context);
  const warnings = input.from ? await takeFailures(input.from, project, context) : [];
  const interpreter = input.interpreter && programPath(input.interpreter, context.cwd);
  const limits = { timeoutSeconds: input.timeout, budgetSeconds: input.budget };
  const verification = await verify(project, { args, accept: input.accept, interpreter, ...limits }, context);
  if (verification.run_id) await keepEvidence(await evidenceById(verification.run_id, project.root, context), context);
  return { ...verification, warnings: [...warnings, ...verification.warnings] };
}
