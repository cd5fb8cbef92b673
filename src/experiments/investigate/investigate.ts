// Finds out by experiment why tests fail.
import { ExpectedError, isExpected } from "../../model/errors.ts";
import { verdictOf } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { launcherFor } from "../../pytest/launcher.ts";
import type { Project } from "../../pytest/project.ts";
import { reportPaths } from "../../pytest/report-paths.ts";
import type { Caller } from "../../sources/evidence.ts";
import { changeRecord } from "../../sources/failures/record.ts";
import { someOf } from "../../sources/reports/wording.ts";
import { ScratchCopy } from "../scratch/copy.ts";
import { Repository } from "../scratch/repository.ts";
import { Sandbox, Undetermined, unwrapped } from "../scratch/sandbox.ts";
import { baseOf } from "./base.ts";
import type { Finding } from "./finding.ts";
import { Lab, type Limits } from "./lab.ts";
import { readsTheSame } from "./sameness.ts";
import { ALONE, Subject, type Target } from "./subject.ts";
import { chooseTargets } from "./targets.ts";
import { findingOf, type Inquiry, investigateOne } from "./verdict.ts";

/** A slower test would hold up every experiment of the others. */
const MAX_SHARED_MS = 1000;
const OMITTED_NAMED = 20;

export interface InvestigateRequest extends Limits {
  tests: string[];
  base?: string;
  interpreter?: string;
  /** For the run of the suite, where one is needed. */
  timeoutSeconds?: number;
}

export interface Investigation {
  summary: string;
  root: string;
  findings: Finding[];
  /** The failure groups that were not investigated: how many, and a test of each of the first. */
  omitted: { count: number; tests: string[] };
  /** How often pytest was started for experiments. */
  pytest_starts: number;
  warnings: string[];
}

/** Tests that fail alone run together from then on, provided that each fails just the same in the others' company. */
async function formParty(subjects: Subject[]): Promise<void> {
  const candidates = [];
  const args = subjects[0]?.target.args.join();
  for (const subject of subjects.filter(({ target }) => target.args.join() === args && !target.hungSeconds)) {
    const { result } = await subject.seeAlone(ALONE);
    if (result && (result.duration_ms ?? 0) < MAX_SHARED_MS) candidates.push({ subject, result });
  }
  const party = candidates.map(({ subject }) => subject.test);
  for (const { subject, result } of party.length > 1 ? candidates : []) {
    const together = (await subject.see(ALONE, 0, party)).result;
    if (together && readsTheSame(result, together)) subject.party = party;
  }
}

/** `verify` repeats a flaky test, and runs a polluted one after its polluters. */
async function informVerify(root: string, findings: Finding[]): Promise<void> {
  const telling = findings.filter(({ verdict }) => verdict === "flaky" || verdict === "order_dependent");
  if (telling.length === 0) return;
  await changeRecord(root, ({ failures }) => {
    for (const { test, verdict, runs, hash_seed, polluters } of telling) {
      const entry = failures.get(test);
      if (entry) Object.assign(entry, verdict === "flaky" ? { flaky: { ...runs, hash_seed } } : { polluters });
    }
  }).catch((error: unknown) => {
    if (!isExpected(error, "WriteError")) throw error;
  });
}

type Results = Pick<Investigation, "findings" | "pytest_starts" | "warnings">;

async function experimentOn(
  targets: Target[],
  { project, repository }: { project: Project; repository: Repository | null },
  request: InvestigateRequest,
  caller: Caller,
): Promise<Results> {
  const launcher = await unwrapped(project, await launcherFor(project, request.interpreter), caller);
  caller.progress({ message: "Making a scratch copy" });
  const ignored = await repository?.ignored() ?? new Set<string>();
  await using copy = await ScratchCopy.of(repository?.top ?? project.root, ignored, caller.signal);
  const lab = new Lab(new Sandbox(project, launcher, copy), request, caller);
  const subjects = targets.map((target) => new Subject(target, lab));
  // At once, since the user may go on editing.
  const inquiry: Inquiry = { base: repository && await baseOf(repository, copy, request.base), polluters: [] };
  await formParty(subjects).catch((error: unknown) => {
    // Each test meets the same obstacle by itself, and reports it.
    if (!(error instanceof Undetermined)) throw error;
  });
  const findings: Finding[] = [];
  for (const subject of subjects) {
    const finding = await investigateOne(subject, inquiry);
    inquiry.polluters.push(finding.polluters);
    findings.push(finding);
  }
  const warnings = copy.leftOut.length > 0 ? [`The scratch copy had no room for ${someOf(copy.leftOut)}.`] : [];
  return { findings, pytest_starts: lab.starts, warnings };
}

export async function investigate(
  project: Project,
  request: InvestigateRequest,
  caller: Caller,
): Promise<Investigation> {
  const { root } = project;
  const repository = await Repository.around(root, await reportPaths(project), caller);
  if (request.base && !repository) {
    throw new ExpectedError("GitError", `${root} is in no git repository, so there is no base ${request.base}.`);
  }
  if (request.base) await repository?.mustResolve(request.base);
  const choice = { order: "newest" as const, interpreter: request.interpreter, timeoutSeconds: request.timeoutSeconds };
  const { targets, omitted: rest, evidence } = await chooseTargets(request.tests, project, choice, caller);
  const omitted = { count: rest.length, tests: rest.slice(0, OMITTED_NAMED) };
  if (targets.length === 0) {
    if (evidence && verdictOf(evidence.run) !== "PASSED") {
      const why = evidence.run.warnings[0] ?? "No test ran.";
      throw new ExpectedError("NoEvidenceError", `There is no failure to investigate in ${root}, and no pass. ${why}`);
    }
    const summary = `Nothing to investigate: no test fails in run ${evidence?.run_id}.`;
    return { summary, root, findings: [], omitted, pytest_starts: 0, warnings: [] };
  }

  const results = await experimentOn(targets, { project, repository }, request, caller).catch((error): Results => {
    if (!(error instanceof Undetermined)) throw error;
    const findings = targets.map(({ test }) => findingOf(test, { verdict: "undetermined", summary: error.message }));
    return { findings, pytest_starts: 0, warnings: [] };
  });
  await informVerify(root, results.findings);
  const tallies = [...Map.groupBy(results.findings, ({ verdict }) => verdict)].map(([name, { length }]) =>
    `${length} ${name}`
  );
  const more = rest.length > 0 ? ` Not investigated: ${plural(rest.length, "more group")} of failures.` : "";
  return { summary: `${tallies.join(", ")}.${more}`, root, ...results, omitted };
}
