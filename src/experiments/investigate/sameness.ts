// Whether two failures of one test are the same failure.
import { bareType, fingerprintOf } from "../../analysis/fingerprint.ts";
import { locationOf, ownFrames } from "../../analysis/frames.ts";
import type { TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";

const VOLATILE = /\b0x[\da-f]+|\bline \d+|\.py:\d+|\bpytest-\d+|\/[^\s'"/]{1,100}\d\b/gi;
/** Ours, and pytest-timeout's. */
const TIMEOUT = /^(?:pytest was killed after the timeout|(?:Failed: )?Timeout \(?>)/;

export type Comparison = (left: TestResult, right: TestResult) => boolean;

function wording({ failure }: TestResult): string {
  return firstLine(failure?.message ?? "", 1000).replace(VOLATILE, "#");
}

/** pytest shortens the values in its message, which may hide just where they differ. */
function values({ failure }: TestResult): string {
  return `${failure?.actual}\0${failure?.expected}`.replace(VOLATILE, "#");
}

/** The same kind of error from the same statement of the test itself, wherever it was raised. */
export function breaksAtSameStep(left: TestResult, right: TestResult): boolean {
  if (!left.failure || !right.failure || bareType(left.failure) !== bareType(right.failure)) return false;
  const step = ownFrames(left.failure)[0]?.source;
  return step !== undefined && step === ownFrames(right.failure)[0]?.source;
}

/** The same error at the same statement, whatever the values. */
export function isAlike(left: TestResult, right: TestResult): boolean {
  if (!left.failure || !right.failure || bareType(left.failure) !== bareType(right.failure)) return false;
  // Where a loop is when time runs out is chance.
  if ([left, right].every((result) => TIMEOUT.test(wording(result)))) return true;
  if (fingerprintOf(left) === fingerprintOf({ ...right, id: left.id })) return true;
  // The statement may have moved to another function or file.
  const source = locationOf(left.failure)?.source;
  return source !== undefined && source === locationOf(right.failure)?.source && wording(left) === wording(right);
}

export function readsTheSame(left: TestResult, right: TestResult): boolean {
  return isAlike(left, right) && wording(left) === wording(right);
}

function isIdentical(left: TestResult, right: TestResult): boolean {
  return readsTheSame(left, right) && values(left) === values(right);
}

/**
 * The strictest first. Half of a harmless change may well fail the same assertion with other values, so a failure is
 * held to the first of these that its own repeats satisfy.
 */
export const COMPARISONS: Comparison[] = [isIdentical, readsTheSame, isAlike];
