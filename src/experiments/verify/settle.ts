// What a verification changes in the record of failures.
import { isFailing } from "../../model/run.ts";
import type { FailureRecord } from "../../sources/failures/record.ts";
import { storeCode } from "../../sources/failures/remember.ts";
import type { TestCode } from "../../sources/failures/test-code.ts";
import { factsOf, type Runs } from "./standings.ts";
import type { Judged } from "./state.ts";

interface Settlement {
  startedMs: number;
  /** Of the tree that was verified. */
  stamp: string;
  runs: Runs;
  /** The present code of each test that was verified. */
  now: Map<string, TestCode>;
  /** The standings that were accepted. */
  intended: Judged[];
  isFixed: boolean;
}

/** The first run is not kept. Were its failures forgotten, verifying again and again would get a flaky test through. */
function noteFirstFailures({ failures }: FailureRecord, { runs, stamp }: Settlement): void {
  for (const entry of failures.values()) {
    const isNews = entry.same_tree?.tree !== stamp && runs.first.of(entry.test).some(isFailing);
    if (isNews) entry.same_tree = { tree: stamp, passed: 0, failed: 1 };
  }
}

/** An edited test is measured from its present form, and any other is forgotten. */
function noteAccepted(record: FailureRecord, { test, state }: Judged, { startedMs, runs, now }: Settlement): void {
  const entry = record.failures.get(test);
  if (state === "edited" && entry) {
    const code = storeCode(record, now.get(test) ?? new Map());
    Object.assign(entry, { since_ms: startedMs, code, facts: factsOf(test, runs) });
  } else {
    record.failures.delete(test);
    record.passing.delete(test);
  }
}

export function settle(record: FailureRecord, settlement: Settlement): void {
  const { startedMs, now, intended, isFixed } = settlement;
  noteFirstFailures(record, settlement);
  for (const standing of intended) noteAccepted(record, standing, settlement);
  if (isFixed || intended.length > 0) record.settled_ms = Date.now();
  if (!isFixed) return;
  // One that has failed meanwhile, in someone else's run, stays.
  for (const test of now.keys()) {
    if ((record.failures.get(test)?.failed_ms ?? 0) <= startedMs) record.failures.delete(test);
  }
  record.open = record.failures.size > 0;
}
