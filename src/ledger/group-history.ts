// What the ledger knows of the failures that `triage` has found.
import { fingerprintOf } from "../analysis/fingerprint.ts";
import { didFail } from "../analysis/history.ts";
import { assess, isUnsteady } from "../analysis/stability.ts";
import { isExpected } from "../model/errors.ts";
import type { TestResult } from "../model/run.ts";
import { citationOf } from "./citations.ts";
import { loadFingerprints } from "./evidence.ts";
import { knownKeysOf } from "./import/identities.ts";
import { type Observation, timelinesOf } from "./observations.ts";
import type { GroupHistory } from "./results.ts";
import { findRun, type StoredRun } from "./runs.ts";
import { pastOf } from "./scopes.ts";
import type { Sql } from "./storage/engine.ts";
import { type LedgerPlace, readLedger } from "./storage/open.ts";
import { loadTests } from "./tests.ts";

export interface HistoryPlace extends LedgerPlace {
  /** The root of the run that the groups are from. */
  root?: string;
  /** Set where that run is itself in the ledger, so that only what came before it counts. */
  runId?: string;
}

const WINDOW = 50;

/** One test of a group. */
interface Past {
  key: number;
  isUnsteady: boolean;
  /** The positions in the window at which it failed with the group's cause. */
  sameCause: number[];
  /** Where the spell of those failures began, if nothing has ended it since. */
  openSince?: number;
  onlyRetried: boolean;
}

function pastOfTest(
  key: number,
  timeline: (Observation | undefined)[],
  runs: StoredRun[],
  hasCause: (seen: Observation) => boolean,
): Past {
  const sameCause = timeline.flatMap((seen, index) => seen && hasCause(seen) ? index : []);
  const ended = timeline.findLastIndex((seen, index) =>
    seen && (didFail(seen) ? !hasCause(seen) : seen.status === "passed" && runs[index]?.complete)
  );
  return {
    key,
    isUnsteady: isUnsteady(assess(timeline, runs)),
    sameCause,
    openSince: sameCause.find((index) => index > ended),
    onlyRetried: !timeline.some(didFail),
  };
}

async function markGroups(
  sql: Sql,
  groups: { tests: TestResult[] }[],
  place: HistoryPlace,
): Promise<GroupHistory[] | null> {
  const stored = place.runId === undefined ? undefined : await findRun(sql, place.runId);
  const runs = (await pastOf(sql, stored ?? place.cwd, WINDOW)).filter(({ key }) => key !== stored?.key);
  const project = runs[0]?.project;
  if (project === undefined) return null;
  const keys = await knownKeysOf(sql, project, groups.flatMap(({ tests }) => tests));
  const timelines = await timelinesOf(sql, runs, [...keys.values()]);
  const failures = [...timelines.values()].flat().flatMap((seen) => seen && didFail(seen) ? seen : []);
  const fingerprints = await loadFingerprints(sql, failures);
  const testOf = await loadTests(sql, [...timelines.keys()]);

  return groups.map(({ tests }): GroupHistory => {
    const causes = new Set(tests.map((test) => fingerprintOf(test, place.root)));
    const pasts = tests.flatMap((test) => {
      const key = keys.get(test) ?? -1;
      const timeline = timelines.get(key);
      return timeline ? pastOfTest(key, timeline, runs, (seen) => causes.has(fingerprints.get(seen) ?? "")) : [];
    });
    // A flaky test that fails in a way it never has before is no known flake.
    const flaky = pasts.filter((past) => past.isUnsteady && (past.sameCause.length > 0 || past.onlyRetried));
    const open = pasts.filter(({ openSince }) => openSince !== undefined);
    function cite(among: Past[], positionOf: (past: Past) => number | undefined, sign: 1 | -1): GroupHistory["since"] {
      const [first] = among.flatMap((past) => ({ past, at: positionOf(past) ?? -1 })).filter(({ at }) => at >= 0)
        .sort((left, right) => sign * (left.at - right.at));
      const run = first && runs[first.at];
      return run && { run: run.id, commit: run.commit, at: run.at, evidence: citationOf(run, testOf(first.past.key)) };
    }
    const last_seen = cite(pasts, ({ sameCause }) => sameCause.at(-1), -1);
    if (flaky.length === tests.length) return { status: "flaky", ...(last_seen && { last_seen }) };
    if (open.length === 0) return { status: "new", ...(last_seen && { last_seen }) };
    return {
      status: "known",
      since: cite(open, ({ openSince }) => openSince, 1),
      ...(runs.length >= WINDOW - 1 && open.some(({ openSince }) => openSince === 0) && { or_earlier: true }),
      ...(open.length < tests.length && { new_tests: tests.length - open.length }),
    };
  });
}

/** One entry for each group, in order. Null where there is no ledger, or it has no runs of this project. */
export async function historyOfGroups(
  groups: { tests: TestResult[] }[],
  place: HistoryPlace,
): Promise<GroupHistory[] | null> {
  try {
    return await readLedger(place, (sql) => markGroups(sql, groups, place));
  } catch (error) {
    if (isExpected(error, "LedgerNotFoundError")) return null;
    throw error;
  }
}
