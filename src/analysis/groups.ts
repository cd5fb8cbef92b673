import { type Frame, isFailing, type Run, type TestResult } from "../model/run.ts";
import { compareText } from "../model/text.ts";
import { bareType, causeFrame, fingerprintOf } from "./fingerprint.ts";
import { locationOf, placeOf } from "./frames.ts";

export interface FailureGroup {
  /** The lowest of its tests' fingerprints. Nearly always they have but one. */
  fingerprint: string;
  /** These three come from the first test. */
  error_type: string | null;
  message: string | null;
  location: Frame | null;
  /** In the order of the run. */
  tests: [TestResult, ...TestResult[]];
}

/** Sets of fingerprints, each known by its lowest member. */
class Causes {
  readonly #lower = new Map<string, string>();

  find(fingerprint: string): string {
    let lowest = fingerprint;
    for (let next = this.#lower.get(lowest); next; next = this.#lower.get(lowest)) lowest = next;
    if (lowest !== fingerprint) this.#lower.set(fingerprint, lowest);
    return lowest;
  }

  join(left: string, right: string): void {
    const [a, b] = [this.find(left), this.find(right)];
    if (a !== b) this.#lower.set(a < b ? b : a, a < b ? a : b);
  }
}

/**
 * Failures by cause, largest group first. Within one run line numbers can be trusted, so failures of one type
 * at one line also share a group, however their messages differ.
 */
export function groupFailures({ tests, root }: Pick<Run, "tests" | "root">): FailureGroup[] {
  const causes = new Causes();
  const lastAtLine = new Map<string, string>();
  const failures = tests.filter(isFailing).map((test) => {
    const fingerprint = fingerprintOf(test, root);
    const cause = test.failure && causeFrame(test.failure, root);
    if (test.failure && cause?.line) {
      const key = `${bareType(test.failure)} ${test.module ?? ""} ${placeOf(cause)}`;
      causes.join(lastAtLine.get(key) ?? fingerprint, fingerprint);
      lastAtLine.set(key, fingerprint);
    }
    return { test, fingerprint };
  });

  const groups = new Map<string, FailureGroup>();
  for (const { test, ...own } of failures) {
    const fingerprint = causes.find(own.fingerprint);
    const group = groups.get(fingerprint);
    const { error_type = null, message = null } = test.failure ?? {};
    if (group) group.tests.push(test);
    else {
      const location = locationOf(test.failure, root);
      groups.set(fingerprint, { fingerprint, error_type, message, location, tests: [test] });
    }
  }
  return [...groups.values()].sort((a, b) =>
    b.tests.length - a.tests.length || compareText(a.fingerprint, b.fingerprint)
  );
}
