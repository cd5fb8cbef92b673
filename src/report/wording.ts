// The words and signs that the page, the Markdown and the terminal share.
import { type Counts, type Run, type Verdict, verdictOf } from "../model/run.ts";
import type { Change, ChangeKind, Changes, Gate, Report, SlowerTest } from "./report.ts";

export type Tone = "good" | "bad" | "warn" | "quiet";

export interface Label {
  word: string;
  /** Says what the colour says, for those who cannot see it. */
  sign: string;
  tone: Tone;
}

export const VERDICT_LABELS: Record<Verdict, Label> = {
  PASSED: { word: "Passed", sign: "✓", tone: "good" },
  FAILED: { word: "Failed", sign: "✕", tone: "bad" },
  INCOMPLETE: { word: "Incomplete", sign: "?", tone: "warn" },
  NO_TESTS: { word: "No tests ran", sign: "?", tone: "warn" },
};

export const CHANGE_LABELS: Record<ChangeKind, { heading: string; badge: string; tone: Tone }> = {
  regression: { heading: "Regressions", badge: "regression", tone: "bad" },
  added_failing: { heading: "New and failing", badge: "new test", tone: "bad" },
  silenced: { heading: "Were failing, now removed or skipped", badge: "silenced", tone: "warn" },
  cause_changed: { heading: "Failing for a new reason", badge: "new cause", tone: "warn" },
  still_failing: { heading: "Still failing", badge: "failed before", tone: "quiet" },
  unknown: { heading: "Cannot be compared", badge: "not in base", tone: "quiet" },
  fix: { heading: "Fixed", badge: "fixed", tone: "good" },
  removed: { heading: "Removed", badge: "removed", tone: "quiet" },
  added: { heading: "Added", badge: "new test", tone: "quiet" },
  other: { heading: "Other changes", badge: "changed", tone: "quiet" },
};

const DOUBTFUL_PASS: Label = { word: "Passed, with doubts", sign: "?", tone: "warn" };
const MODULES_NAMED = 3;
const INCOMPLETE_WARNING = "The run is incomplete: tests that it does not list may never have run.";

export function gateLabel({ exit_code }: Gate): Label {
  if (exit_code === 0) return { word: "Gate passed", sign: "✓", tone: "good" };
  if (exit_code === 1) return { word: "Gate blocked", sign: "✕", tone: "bad" };
  return { word: "Gate cannot tell", sign: "?", tone: "warn" };
}

function lossesOf({ base, tests, gone }: Changes): string[] {
  const silenced = tests.filter(({ kind }) => kind === "silenced").length;
  const more = gone.length > MODULES_NAMED ? ` and ${number(gone.length - MODULES_NAMED)} more` : "";
  return [
    silenced > 0 && `${counted(silenced, "failing test")} of ${base} ${silenced > 1 ? "were" : "was"} ` +
      "removed or skipped, not fixed.",
    gone.length > 0 && `All tests of ${gone.slice(0, MODULES_NAMED).join(", ")}${more} are gone since ${base}.`,
  ].filter((loss) => loss !== false);
}

/** Why the results may look better than the code is. Where there is a gate, it judges the tests that were lost. */
export function doubtsOf({ stale = [], changes, gate }: Report): string[] {
  return [...stale.map((reason) => `The run is out of date. ${reason}`), ...changes && !gate ? lossesOf(changes) : []];
}

/** What heads a report. A run that passes only because it is old, or lost tests, must not be headed in green. */
export function leadLabel(report: Report): Label {
  const verdict = verdictOf(report.run);
  if (verdict !== "PASSED") return VERDICT_LABELS[verdict];
  if (report.gate?.exit_code) return gateLabel(report.gate);
  return doubtsOf(report).length > 0 ? DOUBTFUL_PASS : VERDICT_LABELS.PASSED;
}

export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 1) return ms === 0 ? "0 ms" : "<1 ms";
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toPrecision(3))} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** What follows the verdict's word. */
export function headline(run: Run, causes: number): string {
  const { total, passed, failed, skipped } = run.counts;
  switch (verdictOf(run)) {
    case "FAILED":
      return `${number(failed)} of ${counted(total, "test")} failed` +
        (failed > 1 && causes > 0 ? `, from ${counted(causes, "cause")}` : "") +
        (!run.complete ? ", in an incomplete run" : run.stopped_early ? ", and the rest were not run" : "");
    case "INCOMPLETE":
      return `No failure in ${counted(total, "test")}, but results may be missing`;
    case "NO_TESTS":
      return total === 0 ? "The run holds no tests" : `${counted(skipped, "test")} skipped and none run`;
    case "PASSED":
      return `${counted(passed, "test")} passed${skipped > 0 ? `, ${number(skipped)} skipped` : ""}`;
  }
}

export function countsLine({ passed, failed, skipped }: Counts): string {
  return `${number(failed)} failed, ${number(passed)} passed, ${number(skipped)} skipped`;
}

export function warningsOf(report: Report): string[] {
  const { complete, warnings } = report.run;
  return [...complete ? [] : [INCOMPLETE_WARNING], ...doubtsOf(report), ...warnings];
}

export function transition({ before, after }: Change): string {
  return `${before ?? "not listed"} → ${after ?? "not listed"}`;
}

export function notesOf({ notes, run: { started_at, duration_ms } }: Report): string[] {
  const start = started_at?.replace(/T(\d\d:\d\d)[\d:.]*/, " $1 ").replace(/Z$|\+00:00$/, "UTC").trim();
  return [...notes, ...(start ? [start] : []), ...(duration_ms ? [`took ${duration(duration_ms)}`] : [])];
}

export function slowdown({ duration_ms, median_ms }: SlowerTest): string {
  return `${duration(duration_ms)} against a median of ${duration(median_ms)}`;
}
