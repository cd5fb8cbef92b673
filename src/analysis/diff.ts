// What changed between two runs. A test is called fixed, added or removed only where both runs establish that.
import { countTests, isFailing, type Run, type TestResult, verdictOf } from "../model/run.ts";
import { compareText, plural } from "../model/text.ts";
import { causeChanged } from "./cause-change.ts";
import { type Pairing, pairTests } from "./matching.ts";
import { outagesOf } from "./outages.ts";

export const CATEGORIES = [
  "regressions",
  "fixes",
  "added",
  "removed",
  "still_failing",
  "unchanged",
  "other_changes",
  /** One run names the test, and the other neither names it nor shows that it was absent. */
  "unknown",
] as const;
export type Category = (typeof CATEGORIES)[number];

export const DIFF_VERDICTS = ["REGRESSED", "NO-REGRESSION", "INCOMPLETE"] as const;

const FEW_TESTS = 10;
const SILENT_ABOUT_STOPS = new Set([
  ...["pytest", "mocha", "rspec", "phpunit", "nextest"].map((runner) => `${runner} junit`),
  ...["pytest pytest-report-log", "mocha mocha-json", "rspec rspec-json"],
]);

export interface Change {
  /** The id in the head, else in the base. */
  test: string;
  base: TestResult | null;
  head: TestResult | null;
}

export interface Diff {
  verdict: (typeof DIFF_VERDICTS)[number];
  /** Why the runs cannot show that nothing regressed. */
  doubts: string[];
  /** Every test of either run is in exactly one of these, each sorted by id. */
  changes: Record<Category, Change[]>;
  /** Failing in the base, and removed or skipped in the head. */
  silenced: Change[];
  /** Those still failing that now fail in another way. */
  causeChanged: Change[];
}

/** What it means that a run does not name a test. */
interface Silence {
  /** The run has no such test. */
  meansAbsent: boolean;
  /** If the run has the test, it did not fail. */
  meansNotFailing: boolean;
  unnamedFailures: number;
}

/** A converted report cannot say that it is incomplete, so it has a failing entry of one of these names. */
function withoutConversionNotice(run: Run): Run {
  const tests = run.tests.filter(({ id }) => id !== "(incomplete run)" && id !== "(unnamed failures)");
  return tests.length === run.tests.length ? run : { ...run, tests, counts: countTests(tests), complete: false };
}

function ranToItsEnd({ complete, stopped_early }: Run): boolean {
  return complete && !stopped_early;
}

function silenceOf(run: Run): Silence {
  const unnamedFailures = Math.max(0, run.counts.failed - countTests(run.tests).failed);
  return {
    meansAbsent: ranToItsEnd(run) && run.counts.total <= run.tests.length,
    meansNotFailing: ranToItsEnd(run) && unnamedFailures === 0,
    unnamedFailures,
  };
}

function categoryOfPair(base: TestResult, head: TestResult): Category {
  if (isFailing(head)) return isFailing(base) ? "still_failing" : "regressions";
  if (isFailing(base) && head.status === "passed") return "fixes";
  return base.status === head.status ? "unchanged" : "other_changes";
}

/** The categories of the failures outside any test, and of the tests that vanished with them. */
function settleOutages({ pairs, onlyBase, onlyHead }: Pairing): Map<TestResult, Category> {
  const settled = new Map<TestResult, Category>();
  const swapped = onlyHead.some(isFailing) ? pairs.map(([base, head]): [TestResult, TestResult] => [head, base]) : [];
  const inHead = outagesOf({ pairs: swapped, onlyOwn: onlyHead, onlyOther: onlyBase, suspicious: true });
  for (const { entry, displaced } of inHead) {
    settled.set(entry, displaced.every(isFailing) ? "still_failing" : "regressions");
    for (const test of displaced) settled.set(test, "unknown");
  }
  const unsettled = (tests: TestResult[]): TestResult[] => tests.filter((test) => !settled.has(test));
  const inBase = outagesOf({ pairs, onlyOwn: unsettled(onlyBase), onlyOther: unsettled(onlyHead) });
  for (const { entry, displaced } of inBase) {
    const works = !displaced.some(isFailing) && displaced.some(({ status }) => status === "passed");
    settled.set(entry, works ? "fixes" : "other_changes");
  }
  return settled;
}

/** Two status maps are taken at their word, even empty or unrelated ones. */
function areStatusMaps(base: Run, head: Run): boolean {
  return base.format === "status-map" && head.format === "status-map";
}

function isEmptyReport(head: Run, base: Run): boolean {
  return !areStatusMaps(base, head) && verdictOf(head) === "NO_TESTS";
}

/**
 * These reports do not say that the runner stopped at a failure, as with `pytest -x`. Such a run ends on a failing
 * test and lacks the test on which the whole run ended. A parallel one may end on any, and shows only by its size.
 */
function seemsStopped(base: Run, head: Run, { onlyBase }: Pairing): boolean {
  const [baseEnd, headEnd] = [base.tests.at(-1), head.tests.at(-1)];
  if (!SILENT_ABOUT_STOPS.has(`${head.runner} ${head.format}`) || !ranToItsEnd(head)) return false;
  const shortfall = base.tests.length - head.tests.length;
  if (!baseEnd || !headEnd || head.counts.failed === 0 || shortfall <= 0) return false;
  // A stop could hide no regression then, and calling those tests silenced is the stricter reading.
  if (onlyBase.every(isFailing)) return false;
  return (isFailing(headEnd) && onlyBase.includes(baseEnd)) || shortfall > Math.max(FEW_TESTS, head.tests.length);
}

function classify(base: Run, head: Run, pairing: Pairing, after: Silence): Record<Category, Change[]> {
  const changes = Object.fromEntries(CATEGORIES.map((category) => [category, [] as Change[]])) as Diff["changes"];
  const before = silenceOf(base);
  for (const [base, head] of pairing.pairs) changes[categoryOfPair(base, head)].push({ test: head.id, base, head });

  const settled = settleOutages(pairing);
  const isGone = after.meansAbsent && !(head.counts.total === 0 && isEmptyReport(head, base));
  for (const test of pairing.onlyBase) {
    changes[settled.get(test) ?? (isGone ? "removed" : "unknown")].push({ test: test.id, base: test, head: null });
  }
  for (const test of pairing.onlyHead) {
    // A log names only its failures. One that it does not name may be new, but is more often one that passed.
    const category = before.meansAbsent
      ? "added"
      : before.meansNotFailing && isFailing(test)
      ? "regressions"
      : "unknown";
    changes[settled.get(test) ?? category].push({ test: test.id, base: null, head: test });
  }
  for (const list of Object.values(changes)) list.sort((left, right) => compareText(left.test, right.test));
  return changes;
}

function wasFailing({ base }: Change): boolean {
  return base !== null && isFailing(base);
}

export function isNowFailing({ head }: Change): boolean {
  return head !== null && isFailing(head);
}

export function diffRuns(earlier: Run, later: Run): Diff {
  const [base, head] = [withoutConversionNotice(earlier), withoutConversionNotice(later)];
  const pairing = pairTests(base, head);
  const mayHaveStopped = seemsStopped(base, head, pairing);
  const after = silenceOf(mayHaveStopped ? { ...head, stopped_early: true } : head);
  const changes = classify(base, head, pairing, after);
  const unjudged = changes.unknown.filter(isNowFailing).length;
  const areUnrelated = pairing.pairs.length === 0 && changes.added.some(isNowFailing) && !areStatusMaps(base, head);
  const doubts = [
    !head.complete && "the head run is incomplete",
    head.stopped_early && "the head run stopped before its last test",
    mayHaveStopped && "the head seems to have stopped at a failure, as after -x or --bail",
    isEmptyReport(head, base) && "no test ran in the head",
    after.unnamedFailures > 0 && `the head counts ${plural(after.unnamedFailures, "failure")} that it does not name`,
    unjudged > 0 && `the base has no result for ${plural(unjudged, "failing test")}`,
    areUnrelated && "the head has failures, and shares no test with the base",
  ].filter((doubt) => typeof doubt === "string");
  const skipped = changes.other_changes.filter(({ head }) => head?.status === "skipped");
  return {
    verdict: changes.regressions.length > 0 ? "REGRESSED" : doubts.length > 0 ? "INCOMPLETE" : "NO-REGRESSION",
    doubts,
    changes,
    silenced: [...changes.removed, ...skipped].filter(wasFailing).sort((a, b) => compareText(a.test, b.test)),
    causeChanged: changes.still_failing.filter((change) =>
      change.base && change.head && causeChanged([change.base, base], [change.head, head])
    ),
  };
}
