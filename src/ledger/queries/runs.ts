import { verdictOf } from "../../model/run.ts";
import { metaOf } from "../citations.ts";
import type { RunPage, Summary } from "../results.ts";
import { newestRuns, type Scope, type StoredRun } from "../runs.ts";
import { chooseBranch } from "../scopes.ts";
import type { Sql } from "../storage/engine.ts";
import { nextOffsetOf, type Paging } from "./paging.ts";

export function summaryOf(run: StoredRun): Summary {
  const { total, passed, failed, skipped } = run.counts;
  return {
    run: metaOf(run),
    tests: total,
    passed,
    failed,
    skipped,
    retryHints: run.retried,
    verdict: verdictOf(run),
    complete: run.complete,
    warnings: run.warnings,
    ...(run.shards > 1 && { missing_shards: run.missing_shards }),
  };
}

function briefly(warnings: string[]): string[] {
  return warnings.length > 2
    ? [...warnings.slice(0, 1), `${warnings.length - 1} more are in the run's summary.`]
    : warnings;
}

export async function listRuns(sql: Sql, question: Partial<Scope> & Paging, cwd: string): Promise<RunPage> {
  const { offset, limit, variant } = question;
  const runs = await newestRuns(sql, { ...await chooseBranch(sql, question, cwd), variant }, {
    offset,
    limit: limit + 1,
  });
  return {
    runs: runs.slice(0, limit).map((run) => summaryOf({ ...run, warnings: briefly(run.warnings) })),
    nextOffset: nextOffsetOf(offset + runs.length, question),
  };
}
