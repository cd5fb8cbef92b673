/** What became of a test, the worst first. */
export const STATES = ["still_failing", "newly_failing", "missing", "skipped", "not_run", "edited", "fixed"] as const;

export interface Standing {
  test: string;
  state: (typeof STATES)[number];
  detail?: string;
  diff?: string;
  /** Of a test that is known to be flaky: how often it has now passed, and how likely a failure was to show. */
  repeats?: { passed: number; confidence: number };
}

/** A standing, and whether it could be what someone meant to do. A failure in the suite never is. */
export type Judged = Standing & { acceptable?: boolean };
