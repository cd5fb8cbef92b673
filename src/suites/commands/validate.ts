import { plural } from "../../model/text.ts";
import { loadSuites } from "../load/load.ts";
import { formatProblems, isError, type Problem } from "../load/problems.ts";
import type { Project } from "../load/project.ts";
import { type CommandOutput, SUITE_EXIT } from "../outcome.ts";

export async function validate(project: Project, paths: string[] | undefined, strict: boolean): Promise<CommandOutput> {
  const { files, tests, problems } = await loadSuites(project, paths);
  const count = (wanted: (problem: Problem) => boolean): number => formatProblems(problems.filter(wanted)).length;
  const [errors, warnings] = [count(isError), count((problem) => !isError(problem))];
  const isValid = errors === 0 && !(strict && warnings > 0);
  const counts = [
    plural(files.length, "suite"),
    plural(tests.length, "test"),
    plural(errors, "error"),
    plural(warnings, "warning"),
  ];
  const verdict = `${isValid ? "VALID" : "INVALID"}: ${counts.join(", ")}`;
  const lines = problems.length > 0
    ? [verdict, ...formatProblems(problems).map(project.redactor.text), verdict]
    : [verdict];
  return {
    exit_code: isValid ? SUITE_EXIT.passed : SUITE_EXIT.usage,
    stdout: `${lines.join("\n")}\n`,
  };
}
