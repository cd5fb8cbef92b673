// A whole run: choose the tests, make sure that they can start, run them, and write the run directory.
import { availableParallelism } from "node:os";
import { writeJunit } from "../../formats/write/junit.ts";
import { ExpectedError } from "../../model/errors.ts";
import type { Run } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import { loadSuites, refuseProblems, type Selection, selectTests, stopsRunOf } from "../load/load.ts";
import type { RunnableTest, Suite } from "../load/plan.ts";
import type { Project } from "../load/project.ts";
import { Budget } from "../models/budget.ts";
import { AnswerCache } from "../models/cache.ts";
import { readFakeScript } from "../models/fake.ts";
import { Gateway } from "../models/gateway.ts";
import { asRun, type FinishedTest, forJunit, idOf } from "../results/as-run.ts";
import { coverageOf, coverageText } from "../results/coverage.ts";
import { RunFolder } from "../results/run-folder.ts";
import { asJsonFile } from "../results/run-record.ts";
import { type Summary, SUMMARY_VERSION } from "../results/summary.ts";
import { slugMaker } from "../values.ts";
import type { Services } from "./attempt.ts";
import { modelsUsedBy, withSecrets } from "./needs.ts";
import { type FinishedRun, finishTest, runOnce } from "./run-test.ts";

/** The events that are warnings: given once for the run, or once for each test. */
const RUN_WARNINGS = ["stdout_noise", "unknown_tool", "not_recorded", "model_fallback"];
const TEST_WARNINGS = ["unchecked", "reply_cut"];
const MAX_WARNINGS = 20;

export interface RunOptions extends Selection {
  repeat?: number;
  parallel?: number;
  /** `override` replaces the configured limit of cost, and `cap` only tightens it. */
  cost: { override?: number; cap?: number };
  replay: boolean;
  refreshCache: boolean;
  out?: string;
  /** Ends the name of a run directory that we choose. */
  suffix: string;
}

export interface FinishedSuites {
  summary: Summary;
  tests: FinishedTest[];
  run: Run;
  folder: RunFolder;
}

async function chooseTests(
  project: Project,
  options: RunOptions,
): Promise<{ tests: RunnableTest[]; warnings: string[] }> {
  const loaded = await loadSuites(project, options.paths);
  const selected = selectTests(loaded.tests, options);
  const warnings = refuseProblems(loaded.problems, stopsRunOf(selected));
  if (selected.length === 0) {
    const advice = "See `testimony suite list`.";
    throw new ExpectedError("SuiteError", `No test matches the selection, of ${loaded.tests.length} in all. ${advice}`);
  }
  const tests = selected.map(({ plan, ...test }) => {
    if (!plan) throw new ExpectedError("SuiteError", `${test.suite.file}:${test.line}: "${test.name}" cannot run.`);
    return { ...test, plan: { ...plan, repeat: options.repeat ?? plan.repeat } };
  });
  return { tests, warnings };
}

async function inParallel(tasks: (() => Promise<void>)[], width: number): Promise<void> {
  const queue = tasks.values();
  const worker = async (): Promise<void> => {
    for (const task of queue) await task();
  };
  // Every worker ends, and with it its server, before a failure is passed on.
  const outcomes = await Promise.allSettled(Array.from({ length: Math.min(width, tasks.length) }, worker));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

async function runAll(
  jobs: { test: RunnableTest; services: Services }[],
  folder: RunFolder,
  { workspace, redactor }: Project,
  width: number,
): Promise<FinishedTest[]> {
  const slugOf = slugMaker();
  const entries = jobs.map((job) => ({
    ...job,
    place: `tests/${slugOf(redactor.text(job.test.name))}`,
    runs: [] as FinishedRun[],
  }));
  let done = 0;
  const tasks: (() => Promise<void>)[] = entries.flatMap(({ test, services, place, runs }) =>
    Array.from({ length: test.plan.repeat }, (_, index) => async () => {
      workspace.progress({ message: redactor.text(test.name), done, total: tasks.length });
      runs[index] = await runOnce(test, index + 1, services, folder, place);
      done++;
    })
  );
  await inParallel(tasks, width);
  return entries.map(({ test, place, runs }) => {
    const { summary, records } = finishTest(test, runs, folder.shown(place));
    const { suite, name, tags } = summary;
    return { summary: { ...summary, ...redactor.strings({ suite, name, tags }) }, records };
  });
}

function warningsOf(tests: FinishedTest[], usesFakeJudge: boolean): string[] {
  const lines = tests.flatMap(({ summary }) =>
    summary.runs.flatMap((run) => run.events ?? []).flatMap(({ Kind, Detail }) =>
      TEST_WARNINGS.includes(Kind) ? `${idOf(summary)}: ${Detail}` : RUN_WARNINGS.includes(Kind) ? Detail : []
    )
  );
  const noted = [...new Set(lines)];
  const more = noted.length - MAX_WARNINGS;
  return [
    ...noted.slice(0, MAX_WARNINGS),
    ...more > 0 ? [`${plural(more, "more warning")} are among the events of the runs.`] : [],
    ...usesFakeJudge ? ["fake/judge gives a fixed verdict, so what it passes has not been judged."] : [],
  ];
}

export async function runSuites(project: Project, options: RunOptions): Promise<FinishedSuites> {
  const { tests, warnings: loadWarnings } = await chooseTests(project, options);
  const { replay } = options;
  const budget = new Budget(project.config.budgets, options.cost);
  const cache = new AnswerCache(project, options.refreshCache);
  const script = await readFakeScript(project);
  const gateways = new Map<Suite, Gateway>();
  const jobs = [];
  for (const test of tests) {
    const { suite } = test;
    const gateway = gateways.get(suite) ?? new Gateway(project, suite, budget.purseFor(suite.budgets), script);
    gateways.set(suite, gateway);
    // A missing secret or key stops the run here, before anything is started or spent.
    const { target } = await withSecrets(test.plan, gateway.secrets);
    project.redactor.addCredentials(target.headers);
    for (const model of replay ? [] : modelsUsedBy(test)) await gateway.endpoint(model);
    jobs.push({ test, services: { gateway, cache, replay } });
  }

  const folder = await RunFolder.open(project.workspace, options.out, options.suffix);
  const started_at = new Date().toISOString();
  const finished = await runAll(jobs, folder, project, options.parallel ?? availableParallelism());
  const warnings = project.redactor.strings([
    ...loadWarnings.map((line) => line.replace(" warning:", "")),
    ...warningsOf(finished, tests.some((test) => modelsUsedBy(test).includes("fake/judge"))),
    ...budget.excess ? [budget.excess] : [],
  ]);
  const summary: Summary = {
    version: SUMMARY_VERSION,
    testimony_version: VERSION,
    started_at,
    finished_at: new Date().toISOString(),
    out_dir: folder.shown(),
    labels: project.redactor.strings(project.config.labels),
    tests: finished.map((test) => test.summary),
    usage: budget.usage,
    budget_exceeded: budget.excess !== undefined,
    replay,
    ...cache.counts.hits + cache.counts.misses > 0 && { llm_cache: cache.counts },
    ...warnings.length > 0 && { warnings },
  };
  const run = asRun(summary, finished);
  const coverage = coverageOf(summary);
  await folder.write("summary.json", asJsonFile(summary));
  await folder.write("junit.xml", writeJunit(forJunit(run)));
  await folder.write("coverage.json", asJsonFile(coverage));
  await folder.write("coverage.md", coverageText(coverage, (name) => `\`${name.replace(/[`\r\n]/g, " ")}\``));
  return { summary, tests: finished, run, folder };
}
