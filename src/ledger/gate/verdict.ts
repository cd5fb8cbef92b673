// The gate's answer for a stored run, with the evidence for each decision.
import { blocks, exitCodeOf } from "../../analysis/gate-kinds.ts";
import { type Decision, judgeRun, lossesOf, type QuarantineEntry } from "../../analysis/gate.ts";
import { assess, isUnsteady, tallyOf } from "../../analysis/stability.ts";
import { EXIT } from "../../model/errors.ts";
import { isFailing, type Run, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { citationOf, metaOf, runCitationOf } from "../citations.ts";
import { knownKeysOf } from "../import/identities.ts";
import { timelinesOf } from "../observations.ts";
import type { GateResult } from "../results.ts";
import { type StoredRun, variantsBeside } from "../runs.ts";
import { pastOf, trunkOf } from "../scopes.ts";
import type { Sql } from "../storage/engine.ts";
import { wholeRun } from "../stored-run.ts";
import { type Baseline, baselineOf } from "./baseline.ts";
import { readQuarantine } from "./quarantine.ts";

export interface GateOptions {
  cwd: string;
  baselineBranch?: string;
  quarantine?: string;
}

const FLAKINESS_WINDOW = 50;
const SUGGESTED_DAYS = 14;

function dayAfter(days: number): string {
  return new Date(Date.now() + days * 24 * 60 * 60 * 1000).toISOString().slice(0, 10);
}

/** By test id or module name. A bare name stands for a test only where no other test has it. */
function entriesBySubject(
  entries: QuarantineEntry[],
  tests: TestResult[],
  hashes: Map<string, string>,
  warnings: string[],
): Map<string, QuarantineEntry> {
  const idsByHash = new Map([...hashes].map(([id, hash]) => [hash, id]));
  const byName = Map.groupBy(tests, ({ name }) => name);
  const bySubject = new Map<string, QuarantineEntry>();
  for (const entry of entries.toSorted((left, right) => left.until < right.until ? -1 : 1)) {
    const named = hashes.has(entry.test) ? [] : [...new Set(byName.get(entry.test)?.map(({ id }) => id))];
    if (named.length > 1) {
      warnings.push(`${entry.place}: ${named.length} tests are called ${entry.test}. Give the id of one.`);
    } else bySubject.set(idsByHash.get(entry.test) ?? named[0] ?? entry.test, entry);
  }
  return bySubject;
}

/** The reason to quarantine each of these tests that was already flaky before this run, by id. */
async function flakyAmong(
  sql: Sql,
  head: StoredRun,
  branch: string,
  tests: TestResult[],
): Promise<Map<string, string>> {
  if (tests.length === 0) return new Map();
  const own = (await pastOf(sql, head, FLAKINESS_WINDOW, branch)).slice(0, -1);
  const keys = await knownKeysOf(sql, head.project, tests);
  const timelines = await timelinesOf(sql, own, [...keys.values()]);
  const reasons = new Map<string, string>();
  for (const [{ id }, key] of keys) {
    const timeline = timelines.get(key) ?? [];
    const assessment = assess(timeline, own);
    if (!isUnsteady(assessment)) continue;
    const { passed, failed, retryRecoveryRuns } = tallyOf(timeline, own);
    reasons.set(
      id,
      `${assessment}: failed in ${failed + retryRecoveryRuns} of ${plural(passed + failed, "earlier run")}`,
    );
  }
  return reasons;
}

function summaryOf(exitCode: number, decisions: Decision[], branch: string, baseline: Baseline | null): string {
  const how = baseline?.chosen_by === "nearest_ancestor" ? "at the nearest ancestor commit" : "the newest earlier run";
  const against = baseline ? `against ${baseline.run.id} (${branch}, ${how})` : `with no baseline on ${branch}`;
  const blocking = decisions.filter(blocks).length;
  const excused = decisions.length > blocking ? `; ${decisions.length - blocking} excused` : "";
  if (exitCode === EXIT.good) return `Nothing is this run's fault, ${against}${excused}.`;
  if (exitCode === EXIT.noAnswer) return `The run is not whole enough to judge, ${against}${excused}.`;
  return `${plural(blocking, "blocking finding")} ${against}${excused}.`;
}

async function cautionsAbout(sql: Sql, head: StoredRun, baseline: StoredRun | undefined): Promise<string[]> {
  const others = await variantsBeside(sql, head);
  return [
    // Those of an incomplete run are in its decision.
    ...(head.complete ? head.warnings : []),
    ...(others.length > 0 ? [`Each variant needs a gate of its own. Not judged here: ${others.join(", ")}.`] : []),
    ...(baseline?.dirty ? [`The baseline ${baseline.id} tested changes that were not committed.`] : []),
  ];
}

/** Also gives the baseline's results, for a report to compare with. */
export async function gateRun(
  sql: Sql,
  stored: StoredRun,
  options: GateOptions,
): Promise<{ gate: GateResult; base: Run | null }> {
  const entries = await readQuarantine(options.cwd, options.quarantine);
  const branch = options.baselineBranch ?? stored.target_branch ?? await trunkOf(sql, stored.project) ?? "main";
  const baseline = await baselineOf(sql, stored, branch, options.cwd);
  const head = { ...await wholeRun(sql, stored), stored };
  const base = baseline && { ...await wholeRun(sql, baseline.run), stored: baseline.run };
  const sides = base ? [base, head] : [head];

  const warnings = [...await cautionsAbout(sql, stored, base?.stored), ...(base ? lossesOf(base.run, head.run) : [])];
  const allHashes = new Map(sides.flatMap(({ hashes }) => [...hashes]));
  const quarantine = entriesBySubject(entries, sides.flatMap(({ run }) => run.tests), allHashes, warnings);
  const decisions = judgeRun({
    head: head.run,
    base: base?.run ?? null,
    quarantineOf: (subject) => quarantine.get(subject),
    today: dayAfter(0),
  });
  const blocked = new Set(decisions.filter(blocks).map(({ test }) => test));
  const flaky = await flakyAmong(
    sql,
    stored,
    branch,
    head.run.tests.filter((test) => isFailing(test) && blocked.has(test.id)),
  );
  const citationsOf = (id: string): string[] =>
    sides.flatMap(({ stored: run, hashes }) => {
      const hash = hashes.get(id);
      return hash ? citationOf(run, { hash }) : [];
    });

  const exitCode = exitCodeOf(decisions);
  const byKind = Map.groupBy(decisions, ({ kind }) => kind);
  const gate: GateResult = {
    verdict: exitCode === EXIT.good ? "PASSED" : exitCode === EXIT.negative ? "BLOCKED" : "UNDETERMINED",
    exit_code: exitCode,
    summary: summaryOf(exitCode, decisions, branch, baseline),
    run: metaOf(stored),
    baseline_branch: branch,
    baseline: baseline && { ...metaOf(baseline.run), chosen_by: baseline.chosen_by },
    counts: Object.fromEntries([...byKind].map(([kind, found]) => [kind, found.length])),
    decisions: decisions.map(({ kind, test, reason, about }) => {
      const flakiness = test !== null && flaky.get(test);
      return {
        kind,
        test,
        blocks: blocks({ kind }),
        reason,
        evidence: about.length > 0 ? about.flatMap(citationsOf) : [runCitationOf(stored)],
        ...(flakiness && { suggested_quarantine: { test, reason: flakiness, until: dayAfter(SUGGESTED_DAYS) } }),
      };
    }),
    warnings,
  };
  return { gate, base: base?.run ?? null };
}
