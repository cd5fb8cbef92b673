// The reports of one test's phases as one result.
import { rootRelative } from "../analysis/frames.ts";
import { stripAnsi } from "../formats/ansi.ts";
import { describePythonFailure } from "../formats/python/failure.ts";
import { parseNodeId, shortName } from "../model/node-id.ts";
import { type Failure, makeTest, type Status, type TestResult } from "../model/run.ts";
import type { ReportEvent } from "./events.ts";

/** These wrap the real error, and pytest's text for them says more than their own frames do. */
const REPORTED_IN_TEXT = /^(?:FixtureLookupError|DocTestFailure|UnexpectedException|MultipleDoctestFailures)$/;

function failureOf({ message, text, evidence, when }: ReportEvent, root: string): Failure {
  const failure = describePythonFailure({ message: stripAnsi(message ?? ""), text: stripAnsi(text ?? "") });
  if (evidence?.error_type && !REPORTED_IN_TEXT.test(evidence.error_type)) {
    failure.error_type = evidence.error_type;
    if (evidence.frames?.length) failure.frames = evidence.frames;
    if (evidence.actual !== undefined) Object.assign(failure, { actual: evidence.actual, expected: evidence.expected });
  }
  failure.error_type ??= evidence?.error_type ?? null;
  const frames = failure.frames.map((frame) =>
    frame.library ? frame : { ...frame, file: rootRelative(frame.file, root) }
  );
  return { ...failure, frames, phase: when === "???" ? "call" : when };
}

/** The first failure stands for the test. Those of further subtests and of the teardown follow in its traceback. */
function combinedFailure([first, ...others]: ReportEvent[], root: string): Failure | null {
  if (!first) return null;
  const failure = failureOf(first, root);
  const heading = ({ subtest, when }: ReportEvent): string => subtest ? `Subtest ${subtest}:` : `Also, in ${when}:`;
  const parts = [
    ...first.subtest ? [heading(first)] : [],
    failure.traceback ?? "",
    ...others.map((report) => `\n${heading(report)}\n${stripAnsi(report.text ?? "")}`),
  ];
  return { ...failure, traceback: parts.join("\n") || null };
}

function statusOf(reports: ReportEvent[], failed: ReportEvent[]): Status | null {
  if (failed[0]) return failed[0].when === "call" ? "failed" : "error";
  const own = reports.filter(({ subtest }) => !subtest);
  if (own.some(({ outcome }) => outcome === "skipped")) return "skipped";
  // With --setup-only there is no call, and so nothing that could have passed.
  return own.some(({ when }) => when === "call") ? "passed" : null;
}

function captured(reports: ReportEvent[], stream: "stdout" | "stderr" | "log"): string | null {
  const lastOwn = reports.findLast(({ sections, subtest }) => sections && !subtest);
  const sections = reports.filter((report) => report === lastOwn || report.subtest).flatMap((r) => r.sections ?? []);
  const texts = [
    ...new Set(sections.filter(([title]) => title.startsWith(`Captured ${stream}`)).map(([, text]) => text)),
  ];
  const joined = texts.map((text, index) => index < texts.length - 1 && !text.endsWith("\n") ? `${text}\n` : text).join(
    "",
  );
  return (stream === "log" ? stripAnsi(joined) : joined) || null;
}

export function resultOf(id: string, reports: ReportEvent[], root: string): TestResult | null {
  const failed = reports.filter(({ outcome }) => outcome === "failed");
  const status = statusOf(reports, failed);
  if (status === null) return null;
  const seconds = reports.findLast(({ when, subtest }) => when === "call" && !subtest)?.seconds;
  const skip = status === "skipped"
    ? reports.find(({ outcome, subtest }) => outcome === "skipped" && !subtest)
    : undefined;
  return makeTest({
    id,
    name: shortName(id),
    status,
    duration_ms: typeof seconds === "number" ? Math.round(seconds * 1e6) / 1e3 : null,
    stdout: captured(reports, "stdout"),
    stderr: captured(reports, "stderr"),
    log: captured(reports, "log"),
    failure: combinedFailure(failed, root),
    expected_failure: skip?.xfail === undefined ? undefined : true,
    skip_reason: (skip?.xfail ?? skip?.reason?.replace(/^Skipped: /, "")) || undefined,
    file: parseNodeId(id).file,
    line: reports[0]?.line,
    worker: reports[0]?.worker ?? undefined,
  });
}
