// Loading a whole project, and choosing tests from it.
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { compileRegex } from "../assertions/regex.ts";
import { shown } from "../workspace.ts";
import { findSuites } from "./find-suites.ts";
import type { Test } from "./plan.ts";
import { formatProblems, isError, type Problem } from "./problems.ts";
import type { Project } from "./project.ts";
import { parseSuite } from "./suite.ts";
import { readUserFile } from "./yaml-file.ts";

export interface Loaded {
  files: string[];
  tests: Test[];
  /** Those of the project file too. */
  problems: Problem[];
}

export interface Selection {
  paths?: string[];
  filter?: string;
  tags?: string[];
  target?: string;
}

function sharedIds(tests: Test[]): Problem[] {
  return [...Map.groupBy(tests, ({ suite, name }) => `${suite.name}::${name}`)].flatMap(([id, [first, ...others]]) =>
    others.map(({ suite: { file }, line, index }) => {
      const message = `${first?.suite.file} has the test ${id} too, so results cannot tell them apart.`;
      return { file, line, at: ["tests", index, "name"], level: "warning", message };
    })
  );
}

export async function loadSuites(project: Project, paths?: string[]): Promise<Loaded> {
  // Which files are suites is the project file's to say, so its faults come first.
  if (project.problems.some(({ level }) => level === "error")) {
    const files = await findSuites(project, paths).catch(() => []);
    if (files.length === 0) return { files, tests: [], problems: project.problems };
  }
  const files = await findSuites(project, paths);
  const loaded = [];
  for (const file of files) {
    loaded.push(await parseSuite(await readUserFile(file, shown(file, project.workspace)), file, project));
  }
  const tests = loaded.flatMap(({ tests }) => tests);
  return {
    files,
    tests,
    problems: [...project.problems, ...loaded.flatMap(({ problems }) => problems), ...sharedIds(tests)],
  };
}

function nameFilter(filter: string | undefined): (name: string) => boolean {
  try {
    return compileRegex(filter ?? "");
  } catch (error) {
    throw new ExpectedError("UsageError", `filter: ${messageOf(error)}`);
  }
}

export function selectTests(tests: Test[], { filter, tags = [], target }: Selection): Test[] {
  const isNamed = nameFilter(filter);
  return tests.filter((test) =>
    isNamed(test.name) && (!target || test.target === target) &&
    (tags.length === 0 || tags.some((tag) => test.tags.includes(tag)))
  );
}

/** Throws the problems that `stops` picks, and returns the others as warnings. */
export function refuseProblems(problems: Problem[], stops: (problem: Problem) => boolean = isError): string[] {
  const errors = formatProblems(problems.filter(stops), () => true);
  if (errors.length > 0) throw new ExpectedError("SuiteError", `Nothing was done, because of:\n${errors.join("\n")}`);
  return formatProblems(problems, () => false);
}

/** Whether a problem stands in the way of running these tests. */
export function stopsRunOf(tests: Test[]): (problem: Problem) => boolean {
  const places = new Set(tests.map(({ suite, index }) => `${suite.file}:${index}`));
  return ({ level, file, at: [section, index] }) =>
    level === "unsupported" && section === "tests" ? places.has(`${file}:${String(index)}`) : level !== "warning";
}
