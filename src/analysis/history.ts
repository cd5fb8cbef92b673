// One test's results over a sequence of runs.
import { isFailing, type TestResult } from "../model/run.ts";

export type Sighting = Pick<TestResult, "status" | "retries" | "duration_ms">;

/** One entry for each run, oldest first. It is undefined where the run lacks the test. */
export type Timeline<Seen extends Sighting = Sighting> = (Seen | undefined)[];

export interface Moment {
  /** An instant in a fixed-width form, so that text order is time order. */
  at: string;
  commit: string | null;
  /** The working tree differed from the commit. */
  dirty: boolean;
  complete: boolean;
}

export const INTERMITTENT_TRANSITIONS = 2;

export function didRun(sighting: Sighting | undefined): sighting is Sighting {
  return sighting !== undefined && sighting.status !== "skipped";
}

export function didFail(sighting: Sighting | undefined): boolean {
  return sighting !== undefined && isFailing(sighting);
}

/** The code that a run tested, where a commit establishes it. */
export function testedCommit({ commit, dirty }: Moment): string | null {
  return dirty ? null : commit;
}

/** Flips between passing and failing in neighbouring runs. A gap, a skip or an equal time breaks the sequence. */
export function countTransitions(timeline: Timeline, runs: Moment[]): { all: number; sameCommit: number } {
  const counts = { all: 0, sameCommit: 0 };
  for (let index = 1; index < runs.length; index++) {
    const [before, after] = [timeline[index - 1], timeline[index]];
    if (!didRun(before) || !didRun(after) || isFailing(before) === isFailing(after)) continue;
    const [earlier, later] = [runs[index - 1], runs[index]];
    if (!earlier || !later || earlier.at >= later.at) continue;
    counts.all++;
    if (testedCommit(later) !== null && testedCommit(later) === testedCommit(earlier)) counts.sameCommit++;
  }
  return counts;
}
