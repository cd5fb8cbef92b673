// A stored run as an ordinary `Run`, for `ledger:ID`.
import type { Run } from "../model/run.ts";
import { loadResults } from "./evidence.ts";
import { type Observation, observationsOf } from "./observations.ts";
import { findRun, headersOf, partsOf, type StoredRun } from "./runs.ts";
import type { Sql } from "./storage/engine.ts";
import { type LedgerPlace, readLedger } from "./storage/open.ts";

/** The order of the reports, as far as the ledger knows it. */
export function inReportOrder(observations: Observation[]): Observation[] {
  return observations.sort((a, b) => a.part - b.part || a.origin - b.origin || (a.line ?? 0) - (b.line ?? 0));
}

/** With the `testId` of each test, by its id. */
export async function wholeRun(sql: Sql, run: StoredRun): Promise<{ run: Run; hashes: Map<string, string> }> {
  const headers = await headersOf(sql, await partsOf(sql, [run]));
  const shared = (key: "format" | "runner" | "root" | "started_at"): string | undefined =>
    headers.every((header) => header[key] === headers[0]?.[key]) ? headers[0]?.[key] : undefined;
  const results = await loadResults(sql, inReportOrder(await observationsOf(sql, run)));
  const whole: Run = {
    format: shared("format") ?? "mixed",
    complete: run.complete,
    warnings: run.warnings,
    counts: run.counts,
    runner: shared("runner"),
    started_at: shared("started_at") ?? run.at,
    duration_ms: run.duration_ms ?? undefined,
    root: shared("root"),
    tests: results.map(({ result }) => result),
  };
  return { run: whole, hashes: new Map(results.map(({ known }) => [known.id, known.hash])) };
}

export function readStoredRun(id: string, place: LedgerPlace): Promise<Run> {
  return readLedger(place, async (sql) => (await wholeRun(sql, await findRun(sql, id))).run);
}
