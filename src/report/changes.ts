import { type Category, type Change as Difference, diffRuns, isNowFailing } from "../analysis/diff.ts";
import type { Run } from "../model/run.ts";
import type { ChangeKind, Changes } from "./report.ts";

const KINDS: [Category, ChangeKind][] = [
  ["regressions", "regression"],
  ["still_failing", "still_failing"],
  ["unknown", "unknown"],
  ["fixes", "fix"],
  ["removed", "removed"],
  ["added", "added"],
  ["other_changes", "other"],
];

/** The diff of two runs, with each changed test under the one heading that says most about it. */
export function changesSince(base: { label: string; run: Run }, run: Run): Changes {
  const diff = diffRuns(base.run, run);
  const graver = new Map<Difference, ChangeKind>();
  for (const change of diff.changes.added.filter(isNowFailing)) graver.set(change, "added_failing");
  for (const change of diff.silenced) graver.set(change, "silenced");
  for (const change of diff.causeChanged) graver.set(change, "cause_changed");
  return {
    base: base.label,
    warnings: diff.doubts.map((doubt) => `Regressions may be missing from this list: ${doubt}.`),
    tests: KINDS.flatMap(([category, kind]) =>
      diff.changes[category].map((change) => ({
        test: change.test,
        kind: graver.get(change) ?? kind,
        before: change.base?.status ?? null,
        after: change.head?.status ?? null,
      }))
    ),
  };
}
