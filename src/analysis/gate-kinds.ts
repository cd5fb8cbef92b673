// The kinds of decision that the gate makes, and what each means for its exit code.
import { EXIT } from "../model/errors.ts";

export const DECISION_KINDS = [
  "regression",
  "new_failure",
  "cause_changed",
  "failing_test_removed",
  "failing_test_skipped",
  "unnamed_failures",
  "incomplete",
  "empty",
  "module_gone",
  "unnamed_tests",
  "known_failure",
  "quarantined",
] as const;
export type DecisionKind = (typeof DECISION_KINDS)[number];

const LEAVES_OPEN: DecisionKind[] = ["incomplete", "empty", "module_gone", "unnamed_tests"];
const EXCUSES: DecisionKind[] = ["known_failure", "quarantined"];

export function blocks({ kind }: { kind: DecisionKind }): boolean {
  return !EXCUSES.includes(kind);
}

/** A known fault outweighs whatever else is unknown. */
export function exitCodeOf(decisions: { kind: DecisionKind }[]): number {
  const blocking = decisions.filter(blocks);
  if (blocking.length === 0) return EXIT.good;
  return blocking.every(({ kind }) => LEAVES_OPEN.includes(kind)) ? EXIT.noAnswer : EXIT.negative;
}
