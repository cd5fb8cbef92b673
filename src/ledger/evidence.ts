// From observations back to whole results, with their failures, output and place in the report.
import { FINGERPRINT_RULE, fingerprintOf } from "../analysis/fingerprint.ts";
import { isFailing, makeTest, type TestResult } from "../model/run.ts";
import type { Observation } from "./observations.ts";
import { batches, keyList, type Sql } from "./storage/engine.ts";
import { damaged } from "./storage/schema.ts";
import { unsealed } from "./storage/sealed.ts";
import { type KnownTest, loadTests } from "./tests.ts";

export type Origin = Pick<TestResult, "report" | "suite" | "file">;

/** It holds all that a fingerprint is made of, with root-relative frames. */
export type EvidenceBody = Partial<
  Pick<TestResult, "failure" | "stdout" | "stderr" | "log" | "skip_reason" | "expected_failure" | "line" | "worker">
>;

export interface StoredResult {
  known: KnownTest;
  result: TestResult;
}

export async function loadOrigins(sql: Sql, observations: Observation[]): Promise<Map<number, Origin>> {
  const origins = new Map<number, Origin>();
  for (const batch of batches([...new Set(observations.map(({ origin }) => origin))])) {
    const rows = await sql.query<{ origin: number; place: string }>(
      `SELECT origin, place FROM origins WHERE origin IN ${keyList(batch)}`,
    );
    for (const { origin, place } of rows) origins.set(origin, unsealed(place));
  }
  return origins;
}

async function evidenceRows<Row>(
  sql: Sql,
  columns: string,
  observations: Observation[],
): Promise<Map<Observation, Row>> {
  const found = new Map<Observation, Row>();
  for (const [part, ofPart] of Map.groupBy(observations, (observation) => observation.part)) {
    const byTest = new Map(ofPart.map((observation) => [observation.test, observation]));
    for (const batch of batches([...byTest.keys()])) {
      const rows = await sql.query<Row & { test: number }>(
        `SELECT test, ${columns} FROM evidence WHERE part = ? AND test IN ${keyList(batch)}`,
        [part],
      );
      for (const row of rows) {
        const observation = byTest.get(row.test);
        if (observation) found.set(observation, row);
      }
    }
  }
  return found;
}

/** A plain pass has no evidence to look for. */
export function mayHaveEvidence({ status, retries }: Pick<TestResult, "status" | "retries">): boolean {
  return status !== "passed" || retries > 0;
}

/** In the order of the observations. */
export async function loadResults(sql: Sql, observations: Observation[]): Promise<StoredResult[]> {
  const testOf = await loadTests(sql, observations.map(({ test }) => test));
  const origins = await loadOrigins(sql, observations);
  const bodies = await evidenceRows<{ body: string }>(sql, "body", observations.filter(mayHaveEvidence));
  return observations.map((observation) => {
    const { status, retries, duration_ms, line } = observation;
    const known = testOf(observation.test);
    const body = bodies.get(observation)?.body;
    if (body === undefined && isFailing(observation)) throw damaged(`the failure of ${known.id}`);
    const result = makeTest({
      id: known.id,
      name: known.name,
      status,
      retries,
      duration_ms,
      ...(body !== undefined && unsealed<EvidenceBody>(body)),
      ...origins.get(observation.origin),
      ...(known.class_name !== null && { class_name: known.class_name }),
      ...(line !== null && { report_line: line }),
      ...(known.qualified === 1 && { module: known.module }),
    });
    return { known, result };
  });
}

/** Of failing observations. Those stored under another rule are computed again, so old and new runs still compare. */
export async function loadFingerprints(sql: Sql, failing: Observation[]): Promise<Map<Observation, string>> {
  const rows = await evidenceRows<{ fingerprint: string; rule: number }>(sql, "fingerprint, rule", failing);
  const fingerprints = new Map<Observation, string>();
  for (const [observation, { fingerprint, rule }] of rows) {
    if (rule === FINGERPRINT_RULE) fingerprints.set(observation, fingerprint);
  }
  for (const outdated of batches(failing.filter((observation) => !fingerprints.has(observation)))) {
    const results = await loadResults(sql, outdated);
    for (const [index, observation] of outdated.entries()) {
      const stored = results[index];
      if (stored) fingerprints.set(observation, fingerprintOf(stored.result));
    }
  }
  return fingerprints;
}
