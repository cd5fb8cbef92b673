// Whether two failures of one test are the same failure.
import { bareType, fingerprintOf } from "../../analysis/fingerprint.ts";
import { locationOf } from "../../analysis/frames.ts";
import type { TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";

const VOLATILE = /\b0x[\da-f]+|\bline \d+|\.py:\d+|\bpytest-\d+|\/[^\s'"/]{1,100}\d\b/gi;

function wording({ failure }: TestResult): string {
  return firstLine(failure?.message ?? "", 1000).replace(VOLATILE, "#");
}

/** The same error at the same statement, whatever the values. */
export function isAlike(left: TestResult, right: TestResult): boolean {
  if (!left.failure || !right.failure || bareType(left.failure) !== bareType(right.failure)) return false;
  if (fingerprintOf(left) === fingerprintOf({ ...right, id: left.id })) return true;
  // The statement may have moved to another function or file.
  const source = locationOf(left.failure)?.source;
  return source !== undefined && source === locationOf(right.failure)?.source && wording(left) === wording(right);
}

/** Also with the same values. Half of a harmless change may well fail the same assertion with other ones. */
export function isIdentical(left: TestResult, right: TestResult): boolean {
  return isAlike(left, right) && wording(left) === wording(right);
}
