import { type Category, type Change as Difference, diffRuns, isNowFailing } from "../analysis/diff.ts";
import { goneModules } from "../analysis/gone-modules.ts";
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
  const removed = new Set(diff.changes.removed.map(({ test }) => test));
  const gone = removed.size > 0 ? goneModules(base.run.tests, run.tests) : [];
  return {
    base: base.label,
    gone: gone.filter(({ tests }) => tests.every(({ id }) => removed.has(id))).map(({ name }) => name),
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
