// Adds a run, or a shard of one. What is stored is never overwritten.
import { createHash } from "node:crypto";
import { ExpectedError } from "../../model/errors.ts";
import type { Run } from "../../model/run.ts";
import { metaOf } from "../citations.ts";
import { mayHaveEvidence } from "../evidence.ts";
import type { Imported } from "../results.ts";
import { findRun, selectRuns, type StoredRun } from "../runs.ts";
import { batches, insert, nextKey, type Sql } from "../storage/engine.ts";
import { sealed } from "../storage/sealed.ts";
import { fullIdOf, type Labels } from "./labels.ts";
import { type Delivery, updateTotals, writePart } from "./parts.ts";

/** Of what the reports say rather than of their bytes, so that it is the same from a file, an archive or a pipe. */
export function digestOf({ tests, complete, counts, started_at }: Run): string {
  const hash = createHash("sha256").update(JSON.stringify([complete, counts, started_at]));
  for (const batch of batches(tests)) {
    let text = "";
    for (const test of batch) {
      text += `\0${test.id}\0${test.status} ${test.duration_ms} ${test.retries}`;
      if (!mayHaveEvidence(test)) continue;
      const { error_type, message, traceback } = test.failure ?? {};
      text += JSON.stringify([error_type, message, traceback, test.stdout, test.stderr]);
    }
    hash.update(text);
  }
  return hash.digest("hex");
}

function conflict(id: string, difference: string): ExpectedError {
  return new ExpectedError(
    "RunConflictError",
    `Run ${id} already exists with ${difference}, and stored evidence is never overwritten. Use a new --id for another ` +
      "run, --variant for another leg of a matrix, or --shard I/N for another part of this one.",
  );
}

function refuseOtherLabels(stored: StoredRun, labels: Labels): void {
  const pairs = {
    project: [stored.project, labels.project],
    branch: [stored.branch, labels.branch],
    variant: [stored.variant, labels.variant],
    commit: [stored.commit, labels.commit],
    "number of shards": [stored.shards, labels.shard?.total ?? 0],
    // Each shard has a time of its own, and so has each repeat of a command that names none.
    time: [stored.at, labels.atIsGiven && !labels.shard ? labels.at : stored.at],
  };
  for (const [name, [before, now]] of Object.entries(pairs)) {
    if (before !== now) throw conflict(stored.id, `a different ${name} (${before}, not ${now})`);
  }
}

async function addRun(sql: Sql, labels: Labels): Promise<number> {
  const { id, project, branch, variant, commit, at, dirty, target_branch, shard } = labels;
  const run = await nextKey(sql, "runs", "run");
  await insert(sql, "runs", [{
    run,
    id: fullIdOf(labels),
    given_id: id,
    project,
    branch,
    variant,
    commit_ref: commit,
    ran_at: at,
    dirty: Number(dirty),
    target_branch,
    shards: shard?.total ?? 0,
    complete: 0,
    summary: sealed({}),
  }]);
  return run;
}

/** A report that has no times can come out the same twice, so then only the latest attempt can be a repeat. */
function repeatedAttempt(digests: string[], { digest, run }: Delivery): number {
  const isTimed = run.started_at !== undefined || run.tests.some(({ duration_ms }) => duration_ms);
  return isTimed || digests.at(-1) === digest ? digests.lastIndexOf(digest) + 1 : 0;
}

/** `keys` are those of the delivered tests, and empty where nothing was inserted. */
export async function storeRun(
  sql: Sql,
  labels: Labels,
  delivery: Delivery,
): Promise<{ imported: Imported; keys: number[] }> {
  const id = fullIdOf(labels);
  const [existing] = await selectRuns(sql, "WHERE id = ?", [id]);
  if (existing) refuseOtherLabels(existing, labels);
  const key = existing?.key ?? await addRun(sql, labels);
  const shard = labels.shard?.index ?? 1;
  const earlier = await sql.query<{ digest: string }>(
    "SELECT digest FROM parts WHERE run = ? AND shard = ? ORDER BY attempt",
    [key, shard],
  );
  const repeated = repeatedAttempt(earlier.map(({ digest }) => digest), delivery);
  const attempt = repeated || earlier.length + 1;
  let keys: number[] = [];
  if (!repeated) {
    if (existing && !labels.shard) throw conflict(id, "different reports");
    keys = await writePart(sql, labels.project, { run: key, shard, attempt }, delivery);
    await updateTotals(sql, key, labels.shard?.total ?? 1);
  }
  const stored = await findRun(sql, id);
  const imported: Imported = {
    run: metaOf(stored),
    inserted: !repeated,
    reports: delivery.reports,
    tests: delivery.run.counts.total,
    digest: delivery.digest,
    complete: stored.complete,
    warnings: stored.warnings,
    ...(labels.shard && { shard: { ...labels.shard, attempt, missing: stored.missing_shards } }),
  };
  return { imported, keys };
}
