import { createHash } from "node:crypto";
import { ExpectedError } from "../../model/errors.ts";
import { metaOf } from "../citations.ts";
import type { StoredRun } from "../runs.ts";

export interface Paging {
  offset: number;
  limit: number;
}

export const EVERYTHING: Paging = { offset: 0, limit: Number.MAX_SAFE_INTEGER };

export function pageOf<T>(items: T[], { offset, limit }: Paging): T[] {
  return items.slice(offset, offset + limit);
}

export function nextOffsetOf(total: number, { offset, limit }: Paging): number | null {
  return offset + limit < total ? offset + limit : null;
}

/** Pins the pages of one answer to the same settings and runs. A backfill or a late shard changes it. */
export function snapshotOf(settings: unknown, runs: StoredRun[], expected: string | undefined): string {
  const state = JSON.stringify([settings, runs.map((run) => [metaOf(run), run.revision])]);
  const snapshot = createHash("sha256").update(state).digest("hex");
  if (expected === undefined || expected === snapshot) return snapshot;
  throw new ExpectedError(
    "SnapshotChangedError",
    "The snapshot changed: the settings or the runs in the window are not the same. Restart at offset 0 without it.",
  );
}
