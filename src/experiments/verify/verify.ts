// Runs the remembered failures and then the suite, and gives a verdict that leaving a test out cannot satisfy.
import { isExpected } from "../../model/errors.ts";
import { parseNodeId } from "../../model/node-id.ts";
import type { Work } from "../../model/progress.ts";
import { isFailing, makeRun } from "../../model/run.ts";
import { type Launcher, launcherFor } from "../../pytest/launcher.ts";
import type { Project } from "../../pytest/project.ts";
import type { ObservedOutcome } from "../../sources/failures/circumstances.ts";
import { changeRecord, type FailureRecord, readRecord, type Remembered } from "../../sources/failures/record.ts";
import { selectorOf } from "../../sources/failures/selection.ts";
import { codeReader, readFromDisk, type TestCode } from "../../sources/failures/test-code.ts";
import { bytecodeGuard, type LocalRun, runAndKeep } from "../../sources/local-run.ts";
import { fileState, isCodeOrConfig, listProjectFiles, type ProjectFiles } from "../../sources/project-files.ts";
import { someOf } from "../../sources/reports/wording.ts";
import { during, filesOf, runExperiment } from "../experiment.ts";
import { acceptedTests } from "./accept.ts";
import { dataDiffer } from "./data-edits.ts";
import { codeDiffs, factsDiff } from "./edits.ts";
import { repeatFlaky } from "./repeats.ts";
import { settle } from "./settle.ts";
import { factsOf, failureDetail, lossOf, Results, type Runs, standingOf } from "./standings.ts";
import type { Judged } from "./state.ts";
import { conclude, nothingToVerify, type Verification } from "./verdict.ts";

export interface VerifyRequest {
  /** For pytest. Those that choose tests narrow the suite, but never the remembered tests. */
  args: string[];
  accept: string[];
  interpreter?: string;
  timeoutSeconds?: number;
  /** For repeating flaky tests. */
  budgetSeconds: number;
}

interface Session extends VerifyRequest {
  project: Project;
  launcher: Launcher;
  record: FailureRecord;
  /** The project's files before anything ran. */
  files: ProjectFiles;
  startedMs: number;
  work: Work;
}

const NO_RUN: ObservedOutcome = {
  run: makeRun({ format: "pytest", tests: [] }),
  died_in: [],
  not_run: [],
  collected: [],
  deselected: [],
  imported: [],
  exit_code: null,
  timed_out: false,
  output: "",
  circumstances: new Map(),
  found: new Set(),
};

async function runRemembered(session: Session, entries: Remembered[], work: Work, seed?: string): Promise<Results> {
  const { project, launcher, args, timeoutSeconds } = session;
  if (entries.length === 0) return new Results(NO_RUN);
  const watched = entries.map(({ test }) => test);
  const wanted = [...new Set([...entries.flatMap(({ polluters = [] }) => polluters), ...watched])];
  const files = filesOf(wanted);
  const tests = wanted.filter((test) => !test.includes("::") || !wanted.includes(parseNodeId(test).file));
  const request = { launcher, args, timeoutSeconds, tests, files, watched, notesFiles: true, asConfigured: true };
  const env = { ...bytecodeGuard(session.files), ...seed !== undefined && { PYTHONHASHSEED: seed } };
  try {
    return new Results(await runExperiment(project, { ...request, env }, work));
  } catch (error) {
    // The run of the suite meets the same fault, and reports it.
    if (!isExpected(error, "PytestExecutionError", "PytestTimeoutError")) throw error;
    return new Results(NO_RUN);
  }
}

async function indexRuns(session: Session, first: Results, suite: Results): Promise<Runs> {
  const { project, record, args } = session;
  const texts = new Map<string, string | null>();
  const unseen = [...record.passing.keys()].filter((test) => suite.of(test).length === 0);
  for (const file of filesOf([...record.failures.keys(), ...unseen])) {
    texts.set(file, await readFromDisk(project.root, file));
  }
  return {
    first,
    suite,
    args,
    asksFor: selectorOf(args),
    textOf: (file) => texts.has(file) ? texts.get(file) ?? null : "",
  };
}

async function withEdits(
  session: Session,
  runs: Runs,
  passed: Remembered[],
  now: Map<string, TestCode>,
): Promise<Judged[]> {
  const { project, record, startedMs, work } = session;
  const versions = passed.map(({ test, code }) => ({
    test,
    before: new Map(code.map(([file, key]) => [file, key === null ? null : record.texts.get(key) ?? null])),
    now: now.get(test) ?? new Map(),
  }));
  const diffs = await codeDiffs(versions, session, work);
  const dataDiffs = dataDiffer(project.root, startedMs);
  for (const entry of passed) {
    const opened = runs.first.outcome.circumstances.get(entry.test)?.opened ?? [];
    diffs.set(entry.test, [...diffs.get(entry.test) ?? [], ...await dataDiffs(entry, opened)]);
  }
  return passed.flatMap(({ test, code, facts }): Judged[] => {
    const edited = { test, state: "edited" as const, acceptable: true };
    if (code[0]?.[1] === null) {
      return [{ ...edited, detail: "It passes, but its file may have changed since it failed, and no copy is known." }];
    }
    const diff = [...diffs.get(test) ?? [], ...factsDiff(facts, factsOf(test, runs))].join("\n");
    return diff ? [{ ...edited, detail: "It passes, but it is not the test that failed.", diff }] : [];
  });
}

/** Passing on the very tree on which it failed shows a test to be flaky, however it was run. */
function withFlakiness(entry: Remembered, { stamp }: LocalRun, editedMs: number): Remembered {
  const { flaky, same_tree, reported_ms = -Infinity } = entry;
  const failed = same_tree?.tree === stamp ? same_tree.failed : Number(editedMs <= reported_ms);
  return flaky || failed === 0 ? entry : { ...entry, flaky: { passed: 1, failed } };
}

async function judge(session: Session, runs: Runs, suite: LocalRun, now: Map<string, TestCode>): Promise<Judged[]> {
  const { record, files, work, budgetSeconds } = session;
  const editedMs = [...files].reduce(
    (last, [file, { modifiedMs }]) => isCodeOrConfig(file) ? Math.max(last, modifiedMs) : last,
    0,
  );
  const entries = [...record.failures.values()];
  const standings = new Map(entries.map((entry) => [entry.test, standingOf(entry, runs)]));
  const passed = (): Remembered[] => entries.filter(({ test }) => standings.get(test)?.state === "fixed");

  const repeated = await repeatFlaky(passed().map((entry) => withFlakiness(entry, suite, editedMs)), {
    deadlineMs: Date.now() + budgetSeconds * 1000,
    run: (tests, seed, round) => runRemembered(session, tests, during(work, `Repeating flaky tests: ${round}`), seed),
  });
  for (const standing of repeated) standings.set(standing.test, standing);
  for (const edit of await withEdits(session, runs, passed(), now)) {
    standings.set(edit.test, { ...standings.get(edit.test), ...edit });
  }
  for (const result of [...runs.first.outcome.run.tests, ...suite.outcome.run.tests]) {
    const { id: test } = result;
    if (standings.has(test) || !isFailing(result)) continue;
    standings.set(test, { test, state: "newly_failing", detail: failureDetail(result) });
  }
  for (const [test, inSuite] of record.passing) {
    const loss = standings.has(test) ? null : lossOf(test, inSuite, runs);
    if (loss) standings.set(test, loss);
  }
  return [...standings.values()];
}

/** Reasons why tests that all passed may still not show a fix. */
function doubtsOf({ project, record, files, args }: Session, { stamp }: LocalRun): string[] {
  const edited = [...files].filter(([file, state]) =>
    isCodeOrConfig(file) && fileState(`${project.root}/${file}`)?.stamp !== state.stamp
  );
  const narrowed = [...record.failures.values()].filter((entry) =>
    args.length > 0 && entry.same_tree?.tree === stamp && entry.args.join("\0") !== args.join("\0")
  );
  return [
    ...edited.length > 0 ? [`${someOf(edited.map(([file]) => file))} changed while the tests ran.`] : [],
    ...narrowed.slice(0, 1).map(({ test }) =>
      `Nothing has changed since ${test} failed among other tests, so it may pass only in this selection.`
    ),
  ];
}

export async function verify(project: Project, request: VerifyRequest, work: Work): Promise<Verification> {
  const { root } = project;
  const { args, interpreter, timeoutSeconds } = request;
  const startedMs = Date.now();
  const record = await readRecord(root);
  if (!record.open) return nothingToVerify(root);
  const accepted = acceptedTests(request.accept, record);
  const [launcher, files] = await Promise.all([launcherFor(project, interpreter), listProjectFiles(root)]);
  const session: Session = { ...request, project, launcher, record, files, startedMs, work };

  const watched = [...record.failures.keys()];
  const first = await runRemembered(session, [...record.failures.values()], during(work, "Running the known failures"));
  const suite = await runAndKeep(project, { args, interpreter, timeoutSeconds, watched }, work);
  const runs = await indexRuns(session, first, new Results(suite.outcome));
  // Read after the runs, so that an option which rewrites snapshots shows as the edit that it is.
  const codeOf = codeReader({ files: files.keys(), read: (file) => readFromDisk(root, file) });
  const now = new Map<string, TestCode>();
  for (const test of watched) now.set(test, await codeOf(test));

  const judged = await judge(session, runs, suite, now);
  const intended = judged.filter(({ test, acceptable }) => acceptable && accepted.has(test));
  const verification = conclude({ judged, intended, doubts: doubtsOf(session, suite), evidence: suite.evidence, args });
  const isFixed = verification.verdict === "FIXED";
  await changeRecord(root, (latest) => settle(latest, { startedMs, stamp: suite.stamp, runs, now, intended, isFixed }));
  return verification;
}
