import type { Interval } from "../../analysis/interval.ts";
import type { Tally } from "../../sources/failures/record.ts";

export const FINDING_VERDICTS = [
  "caused_by_change",
  "inherited",
  "flaky",
  "order_dependent",
  "not_reproduced",
  "undetermined",
] as const;

export interface Culprit {
  file: string;
  start_line: number;
  end_line: number;
  diff: string;
  /** Without this hunk the test does not pass, but breaks in another way. */
  prerequisite?: boolean;
}

/** All the runs of one setup. */
export interface Experiment extends Tally {
  setup: string;
  /** Runs in which the test failed in another way, or did not run, and what happened in the last of them. */
  other?: number;
  other_outcome?: string;
}

export interface Finding {
  test: string;
  verdict: (typeof FINDING_VERDICTS)[number];
  summary: string;
  /** The failure that was investigated. */
  failure: string | null;
  culprits: Culprit[];
  first_bad_commit: string | null;
  polluters: string[];
  /** Of the user's tree, in the order that the verdict is about. */
  runs: Tally;
  /** The 95% interval of the failure rate. */
  failure_rate?: Interval;
  /** A PYTHONHASHSEED with which it always fails, where that decides. */
  hash_seed?: string;
  /** A command that shows the failure, to be run in the project's root. */
  reproduce?: string;
  /** How the test fails on the base, where that is another failure. */
  base_failure?: string;
  experiments: Experiment[];
}

export type Verdict = Pick<Finding, "verdict" | "summary"> & Partial<Omit<Finding, "test" | "experiments">>;
