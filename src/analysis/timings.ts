// Whether a test has become slower than the median of its earlier readings.
import type { Sighting } from "./history.ts";

export interface TimingPolicy {
  window: number;
  minSamples: number;
  minIncreaseMs: number;
  minIncreasePercent: number;
}

export const DEFAULT_POLICY: TimingPolicy = { window: 10, minSamples: 3, minIncreaseMs: 100, minIncreasePercent: 50 };

export const TIMING_STATUSES = ["CLEAR", "REGRESSIONS", "INSUFFICIENT_DATA"] as const;
export type TimingStatus = (typeof TIMING_STATUSES)[number];

export interface Slowdown {
  medianSeconds: number;
  increaseSeconds: number;
}

/** A failure or a retry takes its own time, and zero means that nothing was measured. */
export function readingOf(sighting: Sighting | undefined): number | null {
  return sighting?.status === "passed" && sighting.retries === 0 && sighting.duration_ms ? sighting.duration_ms : null;
}

/** Whole nanoseconds make the boundaries exact: in binary fractions, 0.3 - 0.2 is less than 0.1. */
function nanoseconds(ms: number): bigint {
  const whole = Math.floor(ms);
  return BigInt(whole) * 1_000_000n + BigInt(Math.round((ms - whole) * 1e6));
}

export function secondsOf(ms: number): number {
  return Number(`${nanoseconds(ms)}e-9`);
}

export function slowdownOf(headMs: number, samplesMs: number[], policy: TimingPolicy): Slowdown | null {
  const sorted = samplesMs.toSorted((left, right) => left - right);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (low === undefined || high === undefined || headMs <= low) return null;
  // Both are doubled, so that the mean of the middle pair is whole too.
  const median = nanoseconds(low) + nanoseconds(high);
  const increase = 2n * nanoseconds(headMs) - median;
  const isSlower = increase > 0n && increase >= 2n * nanoseconds(policy.minIncreaseMs) &&
    increase * 100n >= median * BigInt(policy.minIncreasePercent);
  return isSlower
    ? { medianSeconds: Number(`${median * 5n}e-10`), increaseSeconds: Number(`${increase * 5n}e-10`) }
    : null;
}

/** An incomplete run is never clear: the slow test may be the one that did not finish. */
export function timingStatusOf(
  found: { regressions: number; evaluated: number; insufficient: number; complete: boolean },
): TimingStatus {
  if (found.regressions > 0) return "REGRESSIONS";
  return found.evaluated === 0 || found.insufficient > 0 || !found.complete ? "INSUFFICIENT_DATA" : "CLEAR";
}
