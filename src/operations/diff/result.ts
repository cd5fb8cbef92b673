// From a diff to the answer that is printed or sent.
import { oneLineCause } from "../../analysis/cause.ts";
import { CATEGORIES, type Category, type Change, type Diff, diffRuns, isNowFailing } from "../../analysis/diff.ts";
import { locationOf } from "../../analysis/frames.ts";
import type { Run, TestResult } from "../../model/run.ts";
import { firstLine, plural } from "../../model/text.ts";
import type { DiffResult, Finding, StatusWord } from "./shape.ts";

const REGRESSIONS_IN_SUMMARY = 5;
const WORDS = { passed: "pass", failed: "fail", error: "fail", skipped: "skip" } as const;

function wordOf(test: TestResult | null): StatusWord | null {
  return test && WORDS[test.status];
}

function causeOf(test: TestResult | null): string | null {
  return oneLineCause(test?.failure ?? null);
}

function findingsOf({ changes }: Diff, root: string | undefined): Finding[] {
  const finding = (rule: Finding["rule"], severity: Finding["severity"], missing: string) => (change: Change) => {
    const evidence = `base=${wordOf(change.base) ?? missing} head=${wordOf(change.head) ?? missing}`;
    const result: Finding = { rule, severity, test: change.test, evidence };
    const failure = isNowFailing(change) ? change.head?.failure ?? null : null;
    const [cause, location] = [oneLineCause(failure), locationOf(failure, root)];
    if (cause) result.cause = cause;
    if (location) result.location = { file: location.file, line: location.line };
    return result;
  };
  return [
    ...changes.regressions.map(finding("REGRESSION", "high", "not-failing")),
    ...changes.fixes.map(finding("FIXED", "info", "pass")),
    ...changes.removed.filter(({ base }) => base?.status === "passed").map(
      finding("REMOVED-PASSING", "medium", "absent"),
    ),
    ...changes.added.filter(isNowFailing).map(finding("ADDED-FAILING", "low", "absent")),
  ];
}

function summaryOf({ verdict, doubts, changes, silenced, causeChanged }: Diff): string {
  const counts = [
    plural(changes.regressions.length, "regression"),
    plural(changes.fixes.length, "fix", "fixes"),
    `${changes.added.length} added`,
    `${changes.removed.length} removed`,
    `${changes.still_failing.length} still failing`,
    `${changes.unchanged.length} unchanged`,
    plural(changes.other_changes.length, "other change"),
    ...changes.unknown.length > 0 ? [`${changes.unknown.length} unknown`] : [],
  ];
  const named = changes.regressions.slice(0, REGRESSIONS_IN_SUMMARY).map(({ test }) => firstLine(test));
  const unnamed = changes.regressions.length - named.length;
  const addedFailing = changes.added.filter(isNowFailing).length;
  return [
    `${verdict}: ${counts.join(", ")}.`,
    named.length > 0 && `Regressed: ${named.join(", ")}${unnamed > 0 ? ` and ${unnamed} others` : ""}.`,
    addedFailing > 0 && `${plural(addedFailing, "added test fails", "added tests fail")}.`,
    silenced.length > 0 && `${plural(silenced.length, "failing test was", "failing tests were")} removed or skipped.`,
    causeChanged.length > 0 &&
    `${plural(causeChanged.length, "still-failing test has", "still-failing tests have")} a new cause.`,
    doubts.length > 0 && `Regressions may be hidden: ${doubts.join("; ")}.`,
  ].filter(Boolean).join(" ");
}

/** `unknown` is left out while it is empty, as it always is for status maps. */
function byCategory<Value>({ changes }: Diff, valueOf: (list: Change[]) => Value): Record<Category, Value> {
  const present = CATEGORIES.filter((category) => category !== "unknown" || changes.unknown.length > 0);
  return Object.fromEntries(present.map((key) => [key, valueOf(changes[key])])) as Record<Category, Value>;
}

function warningsOf(run: Run, side: string): string[] {
  const unnamed = run.counts.total - run.tests.length;
  const silence = unnamed > 0 ? [`It counts ${plural(unnamed, "test")} without naming them.`] : [];
  return [...run.warnings, ...silence].map((warning) => `${side}: ${warning}`);
}

function strangersWarning({ changes }: Diff, base: Run, head: Run): string[] {
  const { added, removed } = changes;
  const nothingShared = added.length === head.tests.length && removed.length === base.tests.length;
  return nothingShared && added.length > 0 && removed.length > 0
    ? ["No test is in both runs. Check that they come from the same tests, run from the same folder."]
    : [];
}

function lookalikeWarning({ changes: { added, removed } }: Diff): string[] {
  const loosely = ({ test }: Change): string => test.normalize("NFKC").replace(/\s+/g, "").toLowerCase();
  const gone = new Map(added.length > 0 ? removed.map((change) => [loosely(change), change.test]) : []);
  const alike = added.filter((change) => gone.size > 0 && gone.has(loosely(change)));
  return alike.slice(0, 1).map((change) => {
    const names = [gone.get(loosely(change)), change.test].map((name) => JSON.stringify(name)).join(" and ");
    return `${plural(alike.length, "added name differs", "added names differ")} from a removed one only in spacing ` +
      `or letter case, such as ${names}. They count as different tests.`;
  });
}

export interface Page {
  offset: number;
  size: number;
  /** Whether to list every category's tests. */
  tests: boolean;
}

/** The findings are always whole. Every other list is cut to the page. */
export function diffResult(base: Run, head: Run, { offset, size, tests }: Page): DiffResult {
  const diff = diffRuns(base, head);
  let goesOn = false;
  const paged = (list: Change[]): Change[] => {
    goesOn ||= list.length > offset + size;
    return list.slice(offset, offset + size);
  };
  const { added, removed, other_changes, unknown } = diff.changes;
  const result: DiffResult = {
    verdict: diff.verdict,
    summary: summaryOf(diff),
    counts: byCategory(diff, (list) => list.length),
    findings: findingsOf(diff, head.root),
    silenced: paged(diff.silenced).map(({ test, head }) => ({ test, how: head ? "skipped" : "removed" })),
    cause_changed: paged(diff.causeChanged)
      .map(({ test, base, head }) => ({ test, before: causeOf(base), after: causeOf(head) })),
    warnings: [
      ...warningsOf(base, "base"),
      ...warningsOf(head, "head"),
      ...strangersWarning(diff, base, head),
      ...lookalikeWarning(diff),
    ],
  };
  if (tests) {
    result.tests = byCategory(diff, (list) => paged(list).map(({ test }) => test));
    result.statuses = [added, removed, other_changes, unknown].flatMap(paged)
      .map(({ test, base, head }) => ({ test, base: wordOf(base), head: wordOf(head) }));
  }
  return goesOn ? { ...result, next_offset: offset + size } : result;
}
