// The reports of one test's phases as one result.
import { rootRelative } from "../analysis/frames.ts";
import { stripAnsi } from "../formats/ansi.ts";
import { describePythonFailure } from "../formats/python/failure.ts";
import { Folder, type PhaseReport } from "../formats/python/fold.ts";
import type { Failure, TestResult } from "../model/run.ts";
import type { ReportEvent } from "./events.ts";

/** These wrap the real error, and pytest's text for them says more than their own frames do. */
const REPORTED_IN_TEXT = /^(?:FixtureLookupError|DocTestFailure|UnexpectedException|MultipleDoctestFailures)$/;

function failureOf({ message, text, evidence }: ReportEvent, root: string): Failure {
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
  return { ...failure, frames };
}

function captured({ sections = [] }: ReportEvent, stream: "stdout" | "stderr" | "log"): string {
  const texts = sections.filter(([title]) => title.startsWith(`Captured ${stream}`)).map(([, text]) => text);
  const joined = texts.reduce((all, text) => all && !all.endsWith("\n") ? `${all}\n${text}` : all + text, "");
  return stream === "log" ? stripAnsi(joined) : joined;
}

function phaseReportOf(report: ReportEvent, root: string): PhaseReport {
  const { id, when, outcome, subtest, seconds, xfail, reason, line, worker } = report;
  return {
    id,
    phase: when === "???" ? undefined : when,
    outcome: when === "???" ? "error" : outcome === "skipped" && xfail !== undefined ? "xfailed" : outcome,
    failure: outcome === "failed" || outcome === "rerun" ? failureOf(report, root) : undefined,
    subtest,
    output: report.sections &&
      { stdout: captured(report, "stdout"), stderr: captured(report, "stderr"), log: captured(report, "log") },
    details: {
      duration_ms: when === "call" && seconds !== null ? Math.round(seconds * 1e6) / 1e3 : null,
      skip_reason: outcome === "skipped" && (xfail ?? reason?.replace(/^Skipped: /, "")) || undefined,
      line,
      worker: worker ?? undefined,
    },
  };
}

/** Null where no report gives the test a status, as with --setup-only. */
export function resultOf(reports: ReportEvent[], root: string): TestResult | null {
  const folder = new Folder();
  for (const report of reports) folder.add(phaseReportOf(report, root));
  return folder.results()[0] ?? null;
}
