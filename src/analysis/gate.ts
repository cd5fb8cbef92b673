// Whether anything that is wrong in a run is that run's fault.
import { isFailing, type Run, type TestResult } from "../model/run.ts";
import { plural } from "../model/text.ts";
import { oneLineCause } from "./cause.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { blocks, DECISION_KINDS, type DecisionKind } from "./gate-kinds.ts";
import { goneModules } from "./gone-modules.ts";
import { didRun } from "./history.ts";
import { outagesOf } from "./outages.ts";
import { renumberedAfter } from "./repeats.ts";

export interface Decision {
  kind: DecisionKind;
  /** Null for a decision about the run or a module. */
  test: string | null;
  reason: string;
  /** The ids of the tests whose results it rests on. */
  about: string[];
}

export interface QuarantineEntry {
  test: string;
  reason: string;
  /** The last day on which it holds, as YYYY-MM-DD. */
  until: string;
  /** Its file and line. */
  place: string;
}

export interface GateCase {
  head: Run;
  base: Run | null;
  /** The entry for a test's id or a module's name. */
  quarantineOf(subject: string): QuarantineEntry | undefined;
  today: string;
}

function byId(tests: TestResult[]): Map<string, TestResult> {
  return new Map(tests.map((test) => [test.id, test]));
}

function decide(kind: DecisionKind, test: TestResult, reason: string): Decision {
  return { kind, test: test.id, reason, about: [test.id] };
}

function causeOf({ failure }: TestResult): string {
  return oneLineCause(failure) ?? "no cause given";
}

function judgeFailure(test: TestResult, before: TestResult | undefined, hasBaseline: boolean): Decision {
  const cause = causeOf(test);
  if (!hasBaseline) return decide("new_failure", test, `Fails, and there is no baseline to excuse it (${cause}).`);
  if (!before) return decide("new_failure", test, `Fails, and the baseline has no result for it (${cause}).`);
  if (before.status === "skipped") {
    return decide("new_failure", test, `Fails, and was skipped in the baseline (${cause}).`);
  }
  if (before.status === "passed") return decide("regression", test, `Passed in the baseline and now fails (${cause}).`);
  const former = causeOf(before);
  if (fingerprintOf(before) !== fingerprintOf(test)) {
    return decide("cause_changed", test, `Fails with another cause (${cause}) than in the baseline (${former}).`);
  }
  const wording = former === cause ? cause : `${cause}; there ${former}`;
  return decide("known_failure", test, `Fails in the baseline too, with the same cause (${wording}).`);
}

function unnamedIn({ counts, tests }: Run): number {
  return Math.max(0, counts.total - tests.length);
}

/** A file that could not be loaded is one failure. Once it is mended, its tests take that failure's place. */
function withoutMended(base: TestResult[], head: TestResult[]): TestResult[] {
  const [before, after] = [byId(base), byId(head)];
  const outages = outagesOf({
    pairs: base.flatMap((test) => {
      const partner = after.get(test.id);
      return partner ? [[test, partner] as [TestResult, TestResult]] : [];
    }),
    onlyOwn: base.filter(({ id }) => !after.has(id)),
    onlyOther: head.filter(({ id }) => !before.has(id)),
  });
  const mended = new Set(outages.filter(({ displaced }) => displaced.some(didRun)).map(({ entry }) => entry));
  return base.filter((test) => !mended.has(test));
}

function judgeFormerFailure(
  before: TestResult,
  after: TestResult | undefined,
  head: Run,
  isRenumbered: boolean,
): Decision | [] {
  if (after?.status === "skipped") {
    return decide("failing_test_skipped", before, "Failed in the baseline and is now skipped, not fixed.");
  }
  if (!head.complete || head.counts.total === 0) return [];
  if (after?.status === "passed" && isRenumbered) {
    const reason = "Failed in the baseline, and one of the tests with this name is gone. The pass may be another's.";
    return decide("failing_test_removed", before, reason);
  }
  if (after) return [];
  return unnamedIn(head) > 0
    ? decide("unnamed_tests", before, "Failed in the baseline, and this run does not name the tests that passed.")
    : decide("failing_test_removed", before, "Failed in the baseline and is now gone, not fixed.");
}

function judgeWhole(head: Run, base: Run | null): Decision[] {
  const whole = (kind: DecisionKind, reason: string): Decision => ({ kind, test: null, reason, about: [] });
  const unnamedFailures = head.counts.failed - head.tests.filter(isFailing).length;
  const decisions = unnamedFailures > 0
    ? [whole("unnamed_failures", `The run counts ${plural(unnamedFailures, "failure")} that it does not name.`)]
    : [];
  if (!head.complete) {
    return [...decisions, whole("incomplete", ["The run is incomplete.", ...head.warnings.slice(0, 3)].join(" "))];
  }
  if (head.counts.passed + head.counts.failed === 0) return [...decisions, whole("empty", "No test ran.")];
  const lost = (base?.counts.total ?? 0) - head.counts.total;
  if (base && lost > 0 && unnamedIn(head) + unnamedIn(base) > 0) {
    decisions.push(
      whole(
        "unnamed_tests",
        `The run has ${plural(lost, "test")} fewer than the baseline, and the reports do not say which.`,
      ),
    );
  }
  return decisions;
}

/**
 * A JUnit file does not say that its runner stopped at the first failure, and that failure may be excused. The decision
 * is about the first test that did not run. A single one was more likely removed.
 */
function judgeEnding(head: TestResult[], base: TestResult[], decisions: Decision[]): Decision[] {
  const last = head.at(-1);
  if (!last || !isFailing(last) || decisions.some((decision) => decision.test === last.id && blocks(decision))) {
    return [];
  }
  const [position, present] = [base.findIndex(({ id }) => id === last.id), byId(head)];
  const rest = position < 0 ? [] : base.slice(position + 1);
  if (!rest[0] || rest.length === 1 || rest.some(({ id }) => present.has(id))) return [];
  const reason = `The run ends at the failure of ${last.id}, without the ${rest.length} tests from this one on.`;
  return [decide("incomplete", rest[0], reason)];
}

/** Passing tests may be removed or skipped freely, but not unnoticed. */
export function lossesOf(base: Run, head: Run): string[] {
  if (!head.complete || unnamedIn(head) > 0) return [];
  const after = byId(head.tests);
  const passed = base.tests.filter(({ status }) => status === "passed");
  return Object.entries({ gone: undefined, skipped: "skipped" }).flatMap(([fate, status]) => {
    const lost = passed.filter(({ id }) => after.get(id)?.status === status);
    return lost[0]
      ? `Passed in the baseline and now ${fate}: ${plural(lost.length, "test")}, such as ${lost[0].id}.`
      : [];
  });
}

export function judgeRun({ head, base, quarantineOf, today }: GateCase): Decision[] {
  function withQuarantine(decision: Decision, subject = decision.test): Decision {
    const entry = subject === null ? undefined : quarantineOf(subject);
    if (!entry) return decision;
    if (entry.until < today) {
      return { ...decision, reason: `${decision.reason} Its quarantine ended on ${entry.until} (${entry.place}).` };
    }
    const reason = `${decision.reason} Quarantined until ${entry.until}: ${entry.reason} (${entry.place}).`;
    return { ...decision, kind: "quarantined", reason };
  }
  const expected = withoutMended(base?.tests ?? [], head.tests);
  const [before, after] = [byId(expected), byId(head.tests)];
  const isRenumbered = renumberedAfter(expected.filter(({ id }) => !after.has(id)));
  const ofTests = [
    ...head.tests.filter(isFailing).map((test) => judgeFailure(test, before.get(test.id), base !== null)),
    ...expected.filter(isFailing).flatMap((test) =>
      judgeFormerFailure(test, after.get(test.id), head, isRenumbered(test))
    ),
  ].map((decision) => withQuarantine(decision));
  const showsAbsence = head.complete && head.counts.total > 0 && unnamedIn(head) === 0;
  const ofModules = (showsAbsence ? goneModules(expected, head.tests) : []).map(({ name, tests }) => {
    const reason = `${name} had ${plural(tests.length, "test")} in the baseline, and this run has no trace of it.`;
    return withQuarantine(
      { kind: "module_gone", test: null, reason, about: tests.slice(0, 3).map(({ id }) => id) },
      name,
    );
  });
  const ofEnding = showsAbsence ? judgeEnding(head.tests, expected, ofTests).map((one) => withQuarantine(one)) : [];
  return [...judgeWhole(head, base), ...ofEnding, ...ofTests, ...ofModules]
    .sort((left, right) => DECISION_KINDS.indexOf(left.kind) - DECISION_KINDS.indexOf(right.kind));
}
