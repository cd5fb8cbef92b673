// What the JSON readers share: statuses, times, and the check of a report's own counters.
import { ExpectedError } from "../../model/errors.ts";
import { asArray, asNumber, asString, isObject } from "../../model/json.ts";
import type { Run, Status } from "../../model/run.ts";
import { firstLine, plural } from "../../model/text.ts";

/** An unknown word could mean a failure, so it is refused and not skipped. */
export function statusFrom(statuses: Record<string, Status>, word: unknown, testName: string): Status {
  const key = asString(word)?.trim().toLowerCase() ?? "";
  const status = Object.hasOwn(statuses, key) ? statuses[key] : undefined;
  if (status) return status;
  const found = typeof word === "string" ? `the unknown status ${JSON.stringify(firstLine(word, 60))}` : "no status";
  const known = Object.keys(statuses).join(", ");
  throw new ExpectedError(
    "UnreadableReportError",
    `Test ${JSON.stringify(firstLine(testName))} has ${found}. This format allows: ${known}.`,
  );
}

export function strings(value: unknown): string[] {
  return asArray(value).filter((item) => typeof item === "string");
}

export function objects(value: unknown): Record<string, unknown>[] {
  return asArray(value).filter(isObject);
}

/** A script that converts a report may write its numbers as text. */
export function numberIn(value: unknown): number | null {
  return asNumber(typeof value === "string" && /^[\d.]+$/.test(value) ? Number(value) : value);
}

export function milliseconds(value: unknown, perUnit = 1): number | null {
  const number = numberIn(value);
  return number === null || number < 0 ? null : Math.round(number * perUnit * 1000) / 1000;
}

/** An ISO instant, from epoch milliseconds or from a date's text. */
export function instant(value: unknown): string | undefined {
  const date = new Date(asNumber(value) ?? asString(value) ?? NaN);
  return date.getTime() > 0 ? date.toISOString() : undefined;
}

export function incomplete(run: Run, warning: string): Run {
  return { ...run, complete: false, warnings: [...run.warnings, warning] };
}

/** Counters are often stale and never decide the counts, but failures that only they know of must not pass as green. */
export function withClaimedFailures(run: Run, claimed: unknown): Run {
  const count = numberIn(claimed) ?? 0;
  if (count <= run.counts.failed) return run;
  const warning = `The report counts ${plural(count, "failure")}, but its tests show ${run.counts.failed}.`;
  return run.counts.failed > 0 ? { ...run, warnings: [...run.warnings, warning] } : incomplete(run, warning);
}
