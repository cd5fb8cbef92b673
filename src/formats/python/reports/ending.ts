// What pytest's two structured reports share, above all the meaning of its exit status.
import type { ExpectedError } from "../../../model/errors.ts";
import { isFailing, type Run, withExitCode } from "../../../model/run.ts";
import { plural } from "../../../model/text.ts";
import { unreadable } from "../../refusals.ts";

const EXIT = { ok: 0, interrupted: 2, noTests: 5 };
const CAUSES: Record<number, string> = { 2: "was interrupted", 3: "hit an internal error", 4: "was called wrongly" };

/** `status` is null where the report does not reach the end of the session. */
export function withEnding(run: Run, status: number | null, unfinished: string[]): Run {
  const warned = (warning: string, complete: boolean) => ({ ...run, complete, warnings: [...run.warnings, warning] });
  const during = unfinished.length > 0 ? ` while running ${unfinished.slice(0, 8).join(", ")}` : "";
  if (status === null) return warned(`The report ends${during}, before the session does: the run was killed.`, false);
  const uncollected = run.tests.filter((test) => isFailing(test) && test.failure?.phase === "collect").length;
  if (status === EXIT.interrupted && uncollected > 0 && uncollected === run.counts.failed && run.counts.passed === 0) {
    const warning = `pytest did not run every test: ${plural(uncollected, "error")} during collection.`;
    return { ...warned(warning, run.complete), stopped_early: true };
  }
  if (status in CAUSES) return warned(`pytest ${CAUSES[status]}${during} (exit status ${status}).`, false);
  // `pytest.exit` chooses the status itself.
  if (during) return warned(`The session ended${during}.`, false);
  return status === EXIT.ok || status === EXIT.noTests ? run : withExitCode(run, status);
}

export function unknownOutcome(id: string, outcome: unknown): ExpectedError {
  return unreadable(
    `The outcome of ${id} is ${JSON.stringify(outcome)}, where pytest writes passed, failed or skipped.`,
  );
}

/** Any JSON value as text. `String` throws on an object that has a key called `toString`. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}

export function milliseconds(seconds: number | null): number | undefined {
  return seconds === null ? undefined : Math.round(seconds * 1e6) / 1e3;
}

export function instantOf(epochSeconds: number): string | undefined {
  const date = new Date(epochSeconds * 1000);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}
