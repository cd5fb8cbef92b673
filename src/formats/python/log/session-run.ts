// One session as a run: its counts, and whether it is whole.
import { type Counts, countTests, makeRun, type TestResult } from "../../../model/run.ts";
import { plural } from "../../../model/text.ts";
import { deselectedWarnings } from "../deselected.ts";
import type { LoggedRun } from "../terminal/merge.ts";
import type { Closing } from "./closing.ts";
import { type FailureReport, readFailures } from "./failures.ts";
import { type Header, readHeader } from "./header.ts";
import { type Layout, layOut } from "./layout.ts";
import { readNotices } from "./notices.ts";
import { resultsOf } from "./results.ts";
import { covers, type Session } from "./sessions.ts";

export const PYTEST_TEXT = "pytest-text";

export interface SessionRun extends LoggedRun {
  /** Neither the start of the session nor any of its progress is in the log. */
  excerpt: boolean;
  started: boolean;
  closing?: Closing;
}

/** Undefined for text between sessions that shows nothing of a run. */
export function readSession(session: Session): SessionRun | undefined {
  const { closing } = session;
  const layout = layOut(session);
  const { started, progress } = layout;
  const header = readHeader(session.blocks[0]);
  const notices = readNotices(session, layout);
  const isClean = closing && closing.failed + closing.errors === 0 && (started || progress.finished) &&
    covers(closing, progress);
  const ownFailures = isClean ? [] : readFailures(layout, closing);
  const failures = started || closing ? ownFailures : ownFailures.filter(isTestFailure);
  for (const { report } of notices) if (report) failures.push(report);
  const tests = resultsOf(layout, failures);
  const counts = countsOf(tests, failures, layout, header, closing);
  if (!started && !closing && counts.total === 0 && notices.length === 0) return undefined;

  const stopped = notices.some(({ effect }) => effect === "stopped");
  const broken = notices.filter(({ effect }) => effect === "broken" || (effect === "unmet" && counts.failed === 0));
  const gap = closing ? gapBefore(closing, layout, header, stopped || broken.length > 0) : missingEnd(layout);
  const unnamed = counts.failed - countTests(tests).failed;
  const warnings = [
    ...notices.filter(({ routine }) => !routine || counts.failed === 0).map((
      { warning },
    ) => warning),
    ...(gap && (started || closing || broken.length === 0) ? [gap] : []),
    ...(unnamed > 0 ? [`The log counts ${plural(unnamed, "failure")} that it does not name.`] : []),
    ...(closing?.collectOnly ? ["pytest only collected the tests, and ran none."] : []),
    ...deselectedWarnings(closing?.deselected),
  ];
  const run = makeRun({
    format: PYTEST_TEXT,
    complete: !gap && broken.length === 0,
    warnings: [...new Set(warnings)],
    counts,
    runner: "pytest",
    ...(header.root && { root: header.root }),
    ...(closing && { duration_ms: closing.durationMs }),
    ...(stopped && { stopped_early: true }),
    tests,
  });
  return {
    run,
    setting: header.setting,
    excerpt: !started && !progress.began && notices.length === 0,
    started,
    closing,
  };
}

/** With no session around it, a heading alone could be anybody's. */
function isTestFailure({ untitled, failure }: FailureReport): boolean {
  return !untitled ||
    Boolean(failure?.error_type && (failure.frames.length > 0 || /^E {3}/m.test(failure.traceback ?? "")));
}

function missingEnd({ progress }: Layout): string {
  const [first, second] = progress.running;
  const place = first && !second ? ` while ${first} was running` : "";
  const causes = progress.finished ? "killed, the log was cut, or -qq hid that line" : "killed or the log was cut";
  return `The log ends${place} without pytest's closing line: the run was ${causes}.`;
}

function gapBefore(closing: Closing, layout: Layout, { selected }: Header, stopped: boolean): string | undefined {
  const { started, progress, report } = layout;
  const ran = closing.failed + closing.errors + closing.passed + closing.skipped;
  if (!covers(closing, progress)) return "The progress shows more results than the closing line counts.";
  if (started) {
    const isShort = selected !== undefined && ran < selected && !progress.finished && !stopped && !closing.collectOnly;
    return isShort ? `Only ${ran} of the ${selected} selected tests have a result.` : undefined;
  }
  // A quiet run has no header: it starts with its progress, or with the errors of its collection.
  const showsStart = progress.began || ran === closing.skipped || report[0]?.title === "ERRORS";
  return closing.quiet && showsStart ? undefined : "The log lacks the start of the run, so it may lack failures too.";
}

function countsOf(
  tests: TestResult[],
  failures: FailureReport[],
  layout: Layout,
  header: Header,
  closing?: Closing,
): Counts {
  const named = countTests(tests);
  const stated = closing && covers(closing, layout.progress) ? closing : layout.progress.seen;
  // pytest counts reports, and one test can have several: it may fail and then err, or pass and then err.
  const repeats = failures.length - named.failed;
  const failed = Math.max(named.failed, stated.failed + stated.errors - repeats);
  const hasOwnVerdict = new Set(
    failures.filter(({ phase, subtest }) => phase !== "teardown" && subtest === undefined).map(({ id }) => id),
  );
  const alsoPassed = new Set(failures.map(({ id }) => id).filter((id) => !hasOwnVerdict.has(id))).size;
  const skipped = Math.max(named.skipped, stated.skipped);
  const modules = tests.filter(({ failure }) => failure?.phase === "collect").length + header.skippedModules;
  const room = header.selected === undefined || header.parallel
    ? Infinity
    : header.selected + modules - failed - skipped;
  const passed = Math.max(named.passed, Math.min(stated.passed - alsoPassed, failed > 0 ? room : Infinity));
  return named.total > 0 && named.total === (header.selected ?? 0) + modules
    ? named
    : { total: passed + failed + skipped, passed, failed, skipped };
}
