import { loadSuites, refuseProblems, type Selection, selectTests } from "../load/load.ts";
import type { Project } from "../load/project.ts";

export interface ListedTest {
  suite: string;
  file: string;
  line: number;
  name: string;
  target: string;
  type: string;
  tags: string[];
}

export async function listTests(project: Project, selection: Selection): Promise<ListedTest[]> {
  const { tests, problems } = await loadSuites(project, selection.paths);
  refuseProblems(problems, ({ level }) => level === "error");
  return project.redactor.strings(
    selectTests(tests, selection).map(({ suite, line, name, target, type, tags }) => (
      { suite: suite.name, file: suite.file, line, name, target, type, tags }
    )),
  );
}
