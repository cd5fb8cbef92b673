// Which tests to investigate, each with the run that shows how it failed and what ran before it.
import { findTest, matchTests } from "../../analysis/find-test.ts";
import { groupFailures } from "../../analysis/groups.ts";
import { isTestModule } from "../../model/node-id.ts";
import { isFailing } from "../../model/run.ts";
import type { Project } from "../../pytest/project.ts";
import type { Caller, Evidence } from "../../sources/evidence.ts";
import { rememberSavedReport } from "../../sources/failures/remember.ts";
import { readKeptRun } from "../../sources/kept-runs.ts";
import { type Choice, projectEvidence } from "../../sources/project-evidence.ts";
import { listProjectFiles } from "../../sources/project-files.ts";
import { assess, surveyProject } from "../../sources/survey.ts";
import type { Target } from "./subject.ts";

const MAX_TARGETS = 10;

export interface Targets {
  targets: Target[];
  /** Failing tests that were not taken, one for each further group. */
  omitted: string[];
  evidence: Evidence | null;
}

function targetIn({ run, pytest, stale_reasons }: Evidence, test: string): Target {
  const hasHung = pytest?.timed_out && pytest.died_in.includes(test);
  const hungSeconds = hasHung ? Math.floor((pytest.ended_ms - pytest.started_ms) / 1000) || 1 : undefined;
  return { test, run, args: pytest?.args ?? [], hungSeconds, current: stale_reasons.length === 0 };
}

/** A file or a function without its parameters stands for one failing test of each cause. */
function meantBy(name: string, { run }: Evidence): string[] {
  const within = run.tests.filter(({ id }) =>
    [`${name}::`, `${name}[`, `${name}/`].some((start) => id.startsWith(start))
  );
  const found = within.length > 0 ? within : matchTests(run.tests, name);
  return groupFailures({ tests: found, root: run.root }).map(({ tests }) => tests[0].id);
}

/** The newest of our runs in which a test failed. A later run of that test alone would not show its order. */
async function fromKeptRuns(names: string[], project: Project, caller: Caller): Promise<Map<string, Target[]>> {
  const survey = await surveyProject(project, caller);
  const found = new Map<string, Target[]>();
  for (const { run_id } of survey.runs) {
    const kept = await readKeptRun(project.root, run_id).catch(() => null);
    const open = names.filter((name) => !found.has(name));
    if (open.length === 0) break;
    if (!kept?.run.tests.some(isFailing)) continue;
    const evidence = await assess(kept, survey, caller);
    for (const name of open) {
      const tests = meantBy(name, evidence);
      if (tests.length > 0) found.set(name, tests.map((test) => targetIn(evidence, test)));
    }
  }
  return found;
}

async function currentEvidence(project: Project, choice: Choice, caller: Caller, names: string[]): Promise<Evidence> {
  const newest = await projectEvidence(project, choice, caller);
  await rememberSavedReport(newest);
  // An older report still shows the order in which a named test failed.
  const isEnough = names.length > 0
    ? names.every((name) => meantBy(name, newest).length > 0)
    : !newest.stale_reasons[0];
  // A report does not say which of xdist's workers ran what.
  const hidesOrder = [...project.config?.addopts ?? [], ...project.settings.args].some((arg) =>
    /^-n|^--numproc/.test(arg)
  );
  if (newest.pytest || (isEnough && !hidesOrder)) return newest;
  return await projectEvidence(project, { ...choice, refresh: true }, caller);
}

async function withImports(targets: Target[], root: string): Promise<Target[]> {
  const isFile = ({ test }: Target): boolean => !test.includes("::") && isTestModule(test);
  const files = targets.some(isFile) ? [...(await listProjectFiles(root)).keys()].filter(isTestModule).sort() : [];
  return targets.map((target) =>
    isFile(target) ? { ...target, importedBefore: files.filter((file) => file < target.test) } : target
  );
}

export async function chooseTargets(
  names: string[],
  project: Project,
  choice: Choice,
  caller: Caller,
): Promise<Targets> {
  const known = await fromKeptRuns(names, project, caller);
  const unknown = names.filter((name) => !known.has(name));
  const evidence = names.length === 0 || unknown.length > 0
    ? await currentEvidence(project, choice, caller, unknown)
    : null;
  const inEvidence = (name?: string): Target[] => {
    if (!evidence) return [];
    if (name === undefined) return groupFailures(evidence.run).map(({ tests }) => targetIn(evidence, tests[0].id));
    const { tests } = evidence.run;
    const failing = meantBy(name, evidence);
    // Where the test's file cannot be collected, that is its failure.
    const broken = tests.find((test) => isFailing(test) && name.startsWith(`${test.id}::`));
    const ids = failing.length > 0 ? failing : [(broken ?? findTest(tests, name, `run ${evidence.run_id}`)).id];
    return ids.map((id) => targetIn(evidence, id));
  };
  const all = names.length === 0 ? inEvidence() : names.flatMap((name) => known.get(name) ?? inEvidence(name));
  const targets = [...new Map(all.map((target) => [target.test, target])).values()];
  const max = Math.max(MAX_TARGETS, names.length);
  const omitted = targets.slice(max).map(({ test }) => test);
  return { targets: await withImports(targets.slice(0, max), project.root), omitted, evidence };
}
