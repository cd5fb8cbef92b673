import type { Sighting } from "../../analysis/history.ts";
import {
  readingOf,
  secondsOf,
  type Slowdown,
  slowdownOf,
  type TimingPolicy,
  timingStatusOf,
} from "../../analysis/timings.ts";
import { ExpectedError } from "../../model/errors.ts";
import { compareText } from "../../model/text.ts";
import { citationOf, metaOf, namesOf } from "../citations.ts";
import { timelineBlocks } from "../observations.ts";
import type { Timings } from "../results.ts";
import { findRun, newestRuns, type StoredRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { type KnownTest, loadTests } from "../tests.ts";
import { nextOffsetOf, pageOf, type Paging, snapshotOf } from "./paging.ts";

const NOTE = "Only passes without a retry and with a measured time are readings. A longer time can come from the " +
  "machine as well as from the code.";

export interface SlowTest extends Slowdown {
  known: KnownTest;
  head_ms: number;
  /** One for each baseline run. */
  readings: (number | null)[];
}

export interface TimingScan {
  eligible: number;
  insufficient: number;
  /** Largest increase first. */
  slower: SlowTest[];
}

export interface TimingQuestion extends Paging, TimingPolicy {
  runId: string;
  baseline_branch?: string;
  snapshot?: string;
}

/** The head is a stored run, or the results of one that is not stored, by test key. */
export async function scanTimings(
  sql: Sql,
  head: StoredRun | Map<number, Sighting>,
  baseline: StoredRun[],
  policy: TimingPolicy,
): Promise<TimingScan> {
  const found: (Omit<SlowTest, "known"> & { test: number })[] = [];
  const counts = { eligible: 0, insufficient: 0 };
  for await (const timelines of timelineBlocks(sql, head instanceof Map ? baseline : [...baseline, head])) {
    for (const [test, timeline] of timelines) {
      const head_ms = readingOf(head instanceof Map ? head.get(test) : timeline[baseline.length]);
      if (head_ms === null) continue;
      counts.eligible++;
      const readings = timeline.slice(0, baseline.length).map(readingOf);
      const samples = readings.filter((reading) => reading !== null);
      const hasEnough = samples.length >= policy.minSamples;
      if (!hasEnough) counts.insufficient++;
      const slowdown = hasEnough && slowdownOf(head_ms, samples, policy);
      if (slowdown) found.push({ test, head_ms, readings, ...slowdown });
    }
  }
  const testOf = await loadTests(sql, found.map(({ test }) => test));
  const slower = found.map(({ test, ...rest }) => ({ known: testOf(test), ...rest }))
    .sort((left, right) =>
      right.increaseSeconds - left.increaseSeconds || compareText(left.known.hash, right.known.hash)
    );
  return { ...counts, slower };
}

export async function testTimings(sql: Sql, question: TimingQuestion): Promise<Timings> {
  const { window, minSamples, minIncreaseMs, minIncreasePercent } = question;
  if (minSamples > window) {
    throw new ExpectedError("UsageError", `minSamples (--min-samples) cannot be above the window of ${window} runs.`);
  }
  const policy = { window, minSamples, minIncreaseMs, minIncreasePercent };
  const head = await findRun(sql, question.runId);
  const scope = { ...head, branch: question.baseline_branch ?? head.branch };
  const baseline = await newestRuns(sql, scope, { limit: window, before: head.at });
  const snapshot = snapshotOf(["timings", policy], [head, ...baseline], question.snapshot);
  const { eligible, insufficient, slower } = await scanTimings(sql, head, baseline, policy);
  const evaluated = eligible - insufficient;
  return {
    head: metaOf(head),
    policy,
    baselineRuns: baseline.map(metaOf),
    snapshot,
    status: timingStatusOf({ regressions: slower.length, evaluated, insufficient, complete: head.complete }),
    totalTests: head.counts.total,
    eligibleTests: eligible,
    evaluatedTests: evaluated,
    insufficientSamples: insufficient,
    ignoredTests: head.counts.total - eligible,
    totalRegressions: slower.length,
    regressions: pageOf(slower, question).map(({ known, head_ms, medianSeconds, increaseSeconds, readings }) => ({
      ...namesOf(known),
      headSeconds: secondsOf(head_ms),
      medianSeconds,
      increaseSeconds,
      evidence: citationOf(head, known),
      samples: baseline.flatMap((run, index) => {
        const reading = readings[index];
        return reading ? { runId: run.id, seconds: secondsOf(reading), evidence: citationOf(run, known) } : [];
      }),
    })),
    nextOffset: nextOffsetOf(slower.length, question),
    head_complete: head.complete,
    note: NOTE,
  };
}
