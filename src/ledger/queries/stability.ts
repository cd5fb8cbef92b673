import type { Timeline } from "../../analysis/history.ts";
import { rateInterval } from "../../analysis/interval.ts";
import { assess, isUnsteady, strongSignsOf, type Tally, tallyOf } from "../../analysis/stability.ts";
import { ExpectedError } from "../../model/errors.ts";
import { compareText } from "../../model/text.ts";
import { citedSighting, letterOf, metaOf, namesOf } from "../citations.ts";
import { timelineBlocks } from "../observations.ts";
import type { Stability } from "../results.ts";
import { findRun, type StoredRun, windowEndingAt } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { type KnownTest, loadTests } from "../tests.ts";
import { nextOffsetOf, pageOf, type Paging, snapshotOf } from "./paging.ts";

const NOTE =
  "These are recorded outcomes, not causes: even on one commit the environment may have differed. A missing " +
  "or skipped result, or an equal time, breaks a transition. An empty list does not show that the tests are stable.";

type Candidate = Stability["candidates"][number];
type Rating = Omit<Stability["flaky"][number], "testId" | "test" | "outcomes">;

/** A test with both a pass and a failed attempt in the window. */
export interface Suspect {
  known: KnownTest;
  timeline: Timeline;
  tally: Tally;
  rating: Rating;
}

export interface StabilityQuestion extends Paging {
  runId: string;
  window: number;
  minTransitions: number;
  snapshot?: string;
}

function ratingOf(timeline: Timeline, tally: Tally, runs: StoredRun[]): Rating {
  const [failures, executions] = [tally.failed + tally.retryRecoveryRuns, tally.passed + tally.failed];
  return {
    assessment: assess(timeline, runs),
    strong_signs: strongSignsOf(timeline, runs),
    failure_rate: Number((failures / executions).toFixed(4)),
    failure_rate_interval: rateInterval(failures, executions),
  };
}

/** In the order of their test ids. `count` is called with every test's tally. */
export async function suspectsIn(sql: Sql, runs: StoredRun[], count?: (tally: Tally) => void): Promise<Suspect[]> {
  const found: { test: number; timeline: Timeline; tally: Tally }[] = [];
  for await (const timelines of timelineBlocks(sql, runs)) {
    for (const [test, timeline] of timelines) {
      const tally = tallyOf(timeline, runs);
      count?.(tally);
      if (tally.passed > 0 && tally.failed + tally.retryRecoveryRuns > 0) found.push({ test, timeline, tally });
    }
  }
  const testOf = await loadTests(sql, found.map(({ test }) => test));
  return found
    .map(({ test, timeline, tally }) => ({
      known: testOf(test),
      timeline,
      tally,
      rating: ratingOf(timeline, tally, runs),
    }))
    .sort((left, right) => compareText(left.known.hash, right.known.hash));
}

/** The low end of the interval ranks ten failures in twenty runs above one in two. */
export function flakiestFirst(suspects: Suspect[]): Suspect[] {
  const strength = ({ rating }: Suspect): number =>
    Number(rating.assessment === "flaky") + rating.failure_rate_interval.low;
  return suspects.filter(({ rating }) => isUnsteady(rating.assessment)).sort((left, right) =>
    strength(right) - strength(left)
  );
}

function signalsOf({ transitions, retryRecoveryRuns }: Tally, minTransitions: number): Candidate["signals"] {
  const signals: Candidate["signals"] = [];
  if (transitions >= minTransitions) signals.push("INTERMITTENT_OUTCOMES");
  if (retryRecoveryRuns > 0) signals.push("PASSED_AFTER_RETRY");
  return signals;
}

export async function testStability(sql: Sql, question: StabilityQuestion): Promise<Stability> {
  const { window, minTransitions } = question;
  if (minTransitions >= window) {
    throw new ExpectedError(
      "UsageError",
      `minTransitions (--min-transitions) must be below the window of ${window} runs.`,
    );
  }
  const head = await findRun(sql, question.runId);
  const runs = await windowEndingAt(sql, head, window);
  const snapshot = snapshotOf(["stability", window, minTransitions], runs, question.snapshot);
  const totals = { totalTests: 0, intermittentTests: 0, retryRecoveryTests: 0, shortHistoryTests: 0 };
  const suspects = await suspectsIn(sql, runs, ({ transitions, retryRecoveryRuns, passed, failed }) => {
    totals.totalTests++;
    if (transitions >= minTransitions) totals.intermittentTests++;
    if (retryRecoveryRuns > 0) totals.retryRecoveryTests++;
    if (passed + failed <= minTransitions) totals.shortHistoryTests++;
  });
  const candidates = suspects.filter(({ tally }) => signalsOf(tally, minTransitions).length > 0)
    .sort(({ tally: a }, { tally: b }) =>
      b.transitions - a.transitions || b.retryRecoveryRuns - a.retryRecoveryRuns || b.failed - a.failed
    );
  const historyOf = ({ known, timeline }: Suspect): Candidate["history"] =>
    runs.map((run, index) => ({ runId: run.id, ...citedSighting(run, known, timeline[index]) }));
  const flaky = flakiestFirst(suspects);
  return {
    head: metaOf(head),
    window,
    minTransitions,
    runs: runs.map(metaOf),
    snapshot,
    ...totals,
    totalCandidates: candidates.length,
    candidates: pageOf(candidates, question).map((suspect) => {
      const { known, tally, rating } = suspect;
      return {
        ...namesOf(known),
        signals: signalsOf(tally, minTransitions),
        ...tally,
        ...rating,
        history: historyOf(suspect),
      };
    }),
    nextOffset: nextOffsetOf(candidates.length, question),
    flaky: pageOf(flaky, question).map((suspect) => {
      const { known, rating } = suspect;
      return { testId: known.hash, test: known.id, ...rating, outcomes: historyOf(suspect).map(letterOf).join("") };
    }),
    total_flaky: flaky.length,
    flaky_next_offset: nextOffsetOf(flaky.length, question),
    note: NOTE,
  };
}
