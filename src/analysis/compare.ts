// What became of a test between two stored runs.
import type { Status } from "../model/run.ts";

export const CHANGE_KINDS = [
  "failed_after_skip",
  "new_failure",
  "not_observed",
  "now_skipped",
  "passed_in_incomplete_run",
  "persistent_failure",
  "recovered",
  "regression",
] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** What can happen to a passing test without any failure to show for it. */
export type LossKind = "vanished" | "newly_skipped";

type Outcome = "passed" | "failed" | "skipped" | "absent";

const KINDS: Record<Outcome, Partial<Record<Outcome, ChangeKind | LossKind>>> = {
  passed: { failed: "regression", skipped: "newly_skipped", absent: "vanished" },
  failed: { passed: "recovered", failed: "persistent_failure", skipped: "now_skipped", absent: "not_observed" },
  skipped: { failed: "failed_after_skip" },
  absent: { failed: "new_failure" },
};

function outcomeOf(status: Status | undefined): Outcome {
  return status === "error" ? "failed" : status ?? "absent";
}

export function changeOf(
  before: Status | undefined,
  after: Status | undefined,
  headIsComplete: boolean,
): ChangeKind | LossKind | undefined {
  const kind = KINDS[outcomeOf(before)][outcomeOf(after)];
  return kind === "recovered" && !headIsComplete ? "passed_in_incomplete_run" : kind;
}
