// Tells a flaky test from one that broke and was then fixed.
import { countTransitions, didFail, didRun, type Moment, testedCommit, type Timeline } from "./history.ts";

/** Signs that no change of the code can explain. */
export const STRONG_SIGNS = ["passed_and_failed_on_one_commit", "passed_on_retry"] as const;
export type StrongSign = (typeof STRONG_SIGNS)[number];

export const ASSESSMENTS = ["flaky", "intermittent", "broke_then_fixed", "failing", "unconfirmed", "steady"] as const;
export type Assessment = (typeof ASSESSMENTS)[number];

export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
  missing: number;
  transitions: number;
  sameCommitTransitions: number;
  retryRecoveryRuns: number;
  retryFailures: number;
}

export function tallyOf(timeline: Timeline, runs: Moment[]): Tally {
  const counts = { passed: 0, failed: 0, skipped: 0, missing: 0, retryRecoveryRuns: 0, retryFailures: 0 };
  for (let index = 0; index < runs.length; index++) {
    const sighting = timeline[index];
    counts[sighting?.status === "error" ? "failed" : sighting?.status ?? "missing"]++;
    counts.retryFailures += sighting?.retries ?? 0;
    if (sighting?.status === "passed" && sighting.retries > 0) counts.retryRecoveryRuns++;
  }
  const flips = counts.failed > 0 ? countTransitions(timeline, runs) : { all: 0, sameCommit: 0 };
  return { ...counts, transitions: flips.all, sameCommitTransitions: flips.sameCommit };
}

export function strongSignsOf(timeline: Timeline, runs: Moment[]): StrongSign[] {
  const failedOn = new Set(runs.filter((_, index) => didFail(timeline[index])).map(testedCommit));
  failedOn.delete(null);
  const signs: StrongSign[] = [];
  if (runs.some((run, index) => timeline[index]?.status === "passed" && failedOn.has(testedCommit(run)))) {
    signs.push("passed_and_failed_on_one_commit");
  }
  if (timeline.some((sighting) => sighting?.status === "passed" && sighting.retries > 0)) signs.push("passed_on_retry");
  return signs;
}

/**
 * Without a strong sign, only separate spells of failure make a test `intermittent`. One spell is `broke_then_fixed`
 * once a complete run has passed the test, and `unconfirmed` while only incomplete ones have.
 */
export function assess(timeline: Timeline, runs: Moment[]): Assessment {
  if (strongSignsOf(timeline, runs).length > 0) return "flaky";
  const failures = timeline.filter(didRun).map(didFail);
  const spells = failures.filter((failed, index) => failed && !failures[index - 1]).length;
  if (spells !== 1) return spells === 0 ? "steady" : "intermittent";
  if (failures.at(-1)) return "failing";
  const lastFailure = timeline.findLastIndex(didFail);
  const confirmed = runs.some((run, index) => index > lastFailure && run.complete && didRun(timeline[index]));
  return confirmed ? "broke_then_fixed" : "unconfirmed";
}

export function isUnsteady(assessment: Assessment): boolean {
  return assessment === "flaky" || assessment === "intermittent";
}
