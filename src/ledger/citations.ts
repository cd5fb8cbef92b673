// How runs, tests and observations are named in answers.
import type { Sighting } from "../analysis/history.ts";
import type { Status } from "../model/run.ts";
import type { Outcome, RunMeta } from "./results.ts";
import type { StoredRun } from "./runs.ts";
import { bareIdOf, type KnownTest } from "./tests.ts";

export const EVIDENCE_PREFIX = "testimony://ledger/runs/";

export const OUTCOMES: Record<Status, Outcome> = {
  passed: "PASSED",
  failed: "FAILURE",
  error: "ERROR",
  skipped: "SKIPPED",
};

export function runCitationOf({ id }: Pick<StoredRun, "id">): string {
  return EVIDENCE_PREFIX + encodeURIComponent(id).replace(/%2[BF]/g, decodeURIComponent);
}

export function citationOf(run: Pick<StoredRun, "id">, test: Pick<KnownTest, "hash">): string {
  return `${runCitationOf(run)}/tests/${test.hash}`;
}

export function parseCitation(uri: string): { runId: string; testId?: string } | undefined {
  const match = uri.startsWith(EVIDENCE_PREFIX) &&
    /^(.+?)(?:\/tests\/([^/]+))?$/.exec(uri.slice(EVIDENCE_PREFIX.length));
  if (!match) return undefined;
  try {
    return { runId: decodeURIComponent(match[1] ?? ""), testId: match[2] && decodeURIComponent(match[2]) };
  } catch {
    return undefined;
  }
}

export function metaOf({ id, project, branch, commit, at, variant }: StoredRun): RunMeta {
  return { id, project, branch, commit, at, ...(variant && { variant }) };
}

/** pytest's JUnit file has the module's dotted name in front of the classes. */
function classNameOf(test: KnownTest): string {
  const scopes = /^([^[]+?)\.py((?:::[^:[]+){0,200})::/.exec(bareIdOf(test));
  return scopes ? scopes.slice(1).join("").replace(/\/|::/g, ".") : test.class_name ?? "";
}

export function namesOf(test: KnownTest): { testId: string; test: string; className: string; name: string } {
  return { testId: test.hash, test: test.id, className: classNameOf(test), name: test.name };
}

export function citedSighting(
  run: StoredRun,
  test: KnownTest,
  sighting: Sighting | undefined,
): { outcome: Outcome | null; retryFailures: number; evidence: string | null } {
  if (!sighting) return { outcome: null, retryFailures: 0, evidence: null };
  return { outcome: OUTCOMES[sighting.status], retryFailures: sighting.retries, evidence: citationOf(run, test) };
}

/** Passed, failed, passed on retry, skipped, or absent. */
export function letterOf({ outcome, retryFailures }: { outcome: Outcome | null; retryFailures: number }): string {
  if (outcome === "PASSED") return retryFailures > 0 ? "R" : "P";
  return outcome === null ? "-" : outcome === "SKIPPED" ? "S" : "F";
}
