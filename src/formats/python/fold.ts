// pytest reports each phase of each attempt, and each subtest, by itself. Here they become one result for each test.
import { parseNodeId, shortName } from "../../model/node-id.ts";
import { type Failure, makeTest, type TestResult } from "../../model/run.ts";
import { keepEnds } from "../../model/text.ts";

export type Output = Pick<TestResult, "stdout" | "stderr" | "log">;

export interface PhaseReport {
  id: string;
  /** Absent where the source does not say, and for a worker that died. */
  phase?: Failure["phase"];
  /** `error` is for sources that tell it from `failed` without naming the phase. */
  outcome: "passed" | "failed" | "error" | "skipped" | "xfailed" | "rerun";
  failure?: Failure;
  /** The description of the subtest that this report is about. */
  subtest?: string;
  /** All that the test has printed up to this report. */
  output?: Partial<Output>;
  details?: Partial<Pick<TestResult, "duration_ms" | "skip_reason" | "worker" | "line" | "retries">>;
}

interface Progress {
  test: TestResult;
  /** A report has given the test its status. */
  settled: boolean;
  failed: PhaseReport[];
  /** The attempt that is being run again. */
  retried?: PhaseReport;
}

const SUBTEST_TALLY = /^contains \d+ failed subtests?$/;

export class Folder {
  readonly #progress = new Map<string, Progress>();

  add(report: PhaseReport): void {
    const progress = this.#progressOf(report.id);
    const { test } = progress;
    const { outcome, phase } = report;
    for (const stream of ["stdout", "stderr", "log"] as const) {
      const text = report.output?.[stream];
      if (text && text.length > (test[stream]?.length ?? 0)) test[stream] = text;
    }
    if (outcome === "rerun") {
      test.retries++;
      Object.assign(progress, { settled: false, failed: [], retried: report });
    } else if (outcome === "failed" || outcome === "error") {
      progress.failed.push(report);
      progress.settled = true;
    } else if (report.subtest !== undefined) return;
    else if (outcome !== "passed" && (phase !== "teardown" || !progress.settled)) {
      test.status = "skipped";
      if (outcome === "xfailed") test.expected_failure = true;
      progress.settled = true;
    } else if (phase !== "setup" && phase !== "teardown") {
      test.status = "passed";
      progress.settled = true;
    }
    if (report.subtest === undefined) Object.assign(test, withoutGaps(report.details));
  }

  /** The tests that began and have no result. */
  unfinished(): string[] {
    return [...this.#progress].filter(([, { settled }]) => !settled).map(([id]) => id);
  }

  results(): TestResult[] {
    return [...this.#progress.values()].flatMap(({ test, settled, failed, retried }) => {
      if (settled) return failed.length > 0 ? failing(test, failed) : test;
      // The run ended between two attempts, so the last word on this test is a failure.
      return retried ? failing({ ...test, retries: test.retries - 1 }, [retried]) : [];
    });
  }

  #progressOf(id: string): Progress {
    let progress = this.#progress.get(id);
    if (!progress) {
      const { file, scopes } = parseNodeId(id);
      const test = makeTest({ id, name: shortName(id), status: "passed", ...(scopes.length > 0 && { file }) });
      this.#progress.set(id, progress = { test, settled: false, failed: [] });
    }
    return progress;
  }
}

function withoutGaps(details: PhaseReport["details"] = {}): PhaseReport["details"] {
  return Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined && value !== null));
}

function statusOf({ outcome, phase }: PhaseReport): "failed" | "error" {
  return outcome === "error" || (phase && phase !== "call") ? "error" : "failed";
}

/** The test's own exception comes first, then those of its subtests, then those of its fixtures. */
function rank(report: PhaseReport): number {
  if (SUBTEST_TALLY.test(report.failure?.message ?? "")) return 4;
  return report.phase === "teardown" ? 3 : statusOf(report) === "error" ? 2 : report.subtest === undefined ? 0 : 1;
}

function failing(test: TestResult, reports: PhaseReport[]): TestResult {
  const ordered = reports.toSorted((left, right) => rank(left) - rank(right));
  const { expected_failure: _expected, skip_reason: _reason, ...rest } = test;
  const status = reports.some((report) => statusOf(report) === "failed") ? "failed" : "error";
  const lead = ordered.find((report) => report.failure && statusOf(report) === status);
  if (!lead?.failure) return { ...rest, status };
  const failure = { ...lead.failure, ...(lead.phase && { phase: lead.phase }) };
  return { ...rest, status, failure: { ...failure, traceback: joinedTracebacks(lead, ordered) } };
}

function joinedTracebacks(lead: PhaseReport, reports: PhaseReport[]): string | null {
  // A module is collected twice with `--doctest-modules`, and once by each worker.
  const shown = reports.filter((report) => report === lead || (report.phase !== "collect" && rank(report) < 4));
  const parts = shown.flatMap((report) => {
    const text = report.failure?.traceback;
    if (!text) return [];
    if (report.subtest !== undefined) return `Subtest ${report.subtest}:\n${text}`;
    return report === lead ? text : `Also failed${report.phase ? ` in ${report.phase}` : ""}:\n${text}`;
  });
  return keepEnds(parts.join("\n\n")) || null;
}
