// Everything that `doctor` checks in a project, bar the ledger.
import { isExpected } from "../../model/errors.ts";
import { locateProject, openProject, type Project } from "../../pytest/project.ts";
import type { Caller } from "../../sources/evidence.ts";
import { surveyProject } from "../../sources/survey.ts";
import { type Check, flaw, ok } from "./check.ts";
import { checkClients } from "./clients.ts";
import { checkGit } from "./git.ts";
import { checkPython } from "./python.ts";
import { checkReports } from "./reports.ts";

const PYTEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|conftest)\.py$/;

/** A broken testimony.yaml is one finding, and the other checks go on without it. */
async function openAnyway(given: string | undefined, caller: Caller): Promise<[Project, Check]> {
  const broken = (message: string): Check => flaw("config", "problem", message, "Correct the file.");
  try {
    const project = await openProject(given, caller);
    if (project.config?.problem) return [project, broken(project.config.problem)];
    const files = [project.config?.file ?? [], project.settings.files].flat();
    return [project, ok("config", files.join(", ") || "None, so the defaults apply")];
  } catch (error) {
    if (!isExpected(error, "ConfigParseError")) throw error;
    const located = await locateProject(given, caller);
    const settings = { files: [], args: [], env: {} };
    return [{ ...located, workspace: [located.root], settings }, broken(error.message)];
  }
}

export async function examine(
  given: string | undefined,
  interpreter: string | undefined,
  caller: Caller,
): Promise<{ root: string; checks: Check[] }> {
  const [project, config] = await openAnyway(given, caller);
  const survey = await surveyProject(project, caller);
  const isPython = Boolean(interpreter ?? project.config ?? project.settings.interpreter ?? project.settings.command) ||
    survey.files.keys().some((file) => PYTEST_FILE.test(file));
  const checks = await Promise.all([
    config,
    checkPython(project, interpreter, caller.signal).then((found) => isPython ? found : found.map(asOptional)),
    checkReports(survey, isPython, caller),
    checkGit(project.root, caller.signal),
    checkClients([project.folder, ...project.workspace]),
  ]);
  return { root: project.root, checks: checks.flat() };
}

/** Reading other runners' reports needs no Python. */
function asOptional(check: Check): Check {
  if (check.status === "ok") return check;
  return { ...check, status: "note", detail: `This project has no pytest tests, so it needs none. ${check.detail}` };
}
