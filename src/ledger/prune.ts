// Retention: the one way in which runs leave the ledger.
import { isExpected } from "../model/errors.ts";
import { blocksOf } from "./observations.ts";
import type { Pruned } from "./results.ts";
import type { Scope } from "./runs.ts";
import { batches, keyList, type Sql } from "./storage/engine.ts";
import { inLedger, type LedgerPlace, readLedger, withEngine } from "./storage/open.ts";

/** A run goes only if every rule that is given lets it. */
export interface Retention {
  /** The newest runs to keep of each branch and variant. */
  keep?: number;
  /** Only runs before this instant go. */
  before?: string;
  project?: string;
  branch?: string;
}

type Candidate = Scope & { run: number; id: string; ran_at: string };

async function expiredRuns(
  sql: Sql,
  { keep = 0, before, project, branch }: Retention,
): Promise<[expired: Candidate[], kept: number]> {
  const all = await sql.query<Candidate>(
    "SELECT run, id, project, branch, variant, ran_at FROM runs ORDER BY ran_at DESC, id DESC",
  );
  const chosen = all.filter((run) => (project ?? run.project) === run.project && (branch ?? run.branch) === run.branch);
  const histories = Map.groupBy(chosen, (run) => JSON.stringify([run.project, run.branch, run.variant]));
  const expired = [...histories.values()].flatMap((runs) => runs.slice(keep))
    .filter(({ ran_at }) => before === undefined || ran_at < before);
  return [expired, all.length - expired.length];
}

async function keysOf(sql: Sql, select: string, project: string): Promise<number[]> {
  return (await sql.query<{ key: number }>(select, [project])).map(({ key }) => key);
}

/** Qualified tests stay, since they are the record that their ids need a module. */
async function dropUnusedNames(sql: Sql, project: string): Promise<void> {
  const tests = new Set(
    await keysOf(sql, "SELECT test AS key FROM tests WHERE project = ? AND qualified = 0", project),
  );
  const origins = new Set(await keysOf(sql, "SELECT origin AS key FROM origins WHERE project = ?", project));
  for (
    const part of await keysOf(sql, "SELECT part AS key FROM parts JOIN runs USING (run) WHERE project = ?", project)
  ) {
    if (tests.size + origins.size === 0) return;
    for await (const block of blocksOf(sql, [part])) {
      for (const { test, origin } of block.get(part) ?? []) {
        tests.delete(test);
        origins.delete(origin);
      }
    }
  }
  for (const batch of batches([...tests])) {
    for (const table of ["tests", "aliases"]) await sql.query(`DELETE FROM ${table} WHERE test IN ${keyList(batch)}`);
  }
  for (const batch of batches([...origins])) await sql.query(`DELETE FROM origins WHERE origin IN ${keyList(batch)}`);
}

async function removeRuns(sql: Sql, runs: Candidate[]): Promise<void> {
  for (const batch of batches(runs.map(({ run }) => run))) {
    const ofRuns = `WHERE run IN ${keyList(batch)}`;
    for (const table of ["blocks", "evidence"]) {
      await sql.query(`DELETE FROM ${table} WHERE part IN (SELECT part FROM parts ${ofRuns})`);
    }
    for (const table of ["parts", "runs"]) await sql.query(`DELETE FROM ${table} ${ofRuns}`);
  }
  for (const project of new Set(runs.map((run) => run.project))) await dropUnusedNames(sql, project);
}

function outcomeOf([expired, kept]: [Candidate[], number], dryRun: boolean): Pruned {
  return { dry_run: dryRun, removed: expired.length, kept, removed_runs: expired.map(({ id }) => id) };
}

export async function pruneLedger(place: LedgerPlace, retention: Retention, dryRun: boolean): Promise<Pruned> {
  const planned = outcomeOf(await readLedger(place, (sql) => expiredRuns(sql, retention)), dryRun);
  if (dryRun || planned.removed === 0) return planned;
  return await withEngine(place, "write", async (engine) => {
    const pruned = await inLedger(engine, "write", async (sql) => {
      // Others may have written since the plan was made.
      const found = await expiredRuns(sql, retention);
      await removeRuns(sql, found[0]);
      return outcomeOf(found, false);
    });
    // Compacting needs room for a copy. Without it the freed pages are still used again.
    await engine.compact().catch((error: unknown) => {
      if (!isExpected(error, "LedgerError")) throw error;
    });
    return pruned;
  });
}
