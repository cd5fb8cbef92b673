// Stored runs: finding one, and choosing the window of runs that a question is about.
import type { Moment } from "../analysis/history.ts";
import { ExpectedError } from "../model/errors.ts";
import type { Counts, Run } from "../model/run.ts";
import { keyList, type Sql, type Value } from "./storage/engine.ts";
import { unsealed } from "./storage/sealed.ts";

/** The runs that make one history. A run without a variant has the empty one. */
export interface Scope {
  project: string;
  branch: string;
  variant: string;
}

export interface RunTotals {
  counts: Counts;
  /** Tests that are counted but not named, as the passing ones in a terse log. */
  unnamed: number;
  retried: number;
  warnings: string[];
  missing_shards: number[];
  duration_ms: number | null;
  /** The number of parts. It rises whenever a shard arrives. */
  revision: number;
}

export interface StoredRun extends Scope, Moment, RunTotals {
  key: number;
  id: string;
  /** The branch that the run's pull request was to be merged into. */
  target_branch: string | null;
  /** Zero for a run that was imported whole, to which nothing can be added. */
  shards: number;
}

export interface Part {
  part: number;
  run: number;
  shard: number;
  attempt: number;
  /** No later attempt at its shard has arrived. */
  counts: boolean;
}

export type PartHeader = Omit<Run, "tests"> & { reports: number; unnamed: number; retried: number };

interface RunRow extends Scope {
  run: number;
  id: string;
  commit_ref: string | null;
  ran_at: string;
  dirty: number;
  target_branch: string | null;
  shards: number;
  complete: number;
  summary: string;
}

export async function selectRuns(sql: Sql, clauses: string, parameters: Value[] = []): Promise<StoredRun[]> {
  const rows = await sql.query<RunRow>(`SELECT * FROM runs ${clauses}`, parameters);
  return rows.map(({ run, id, project, branch, variant, target_branch, shards, ...row }) => ({
    key: run,
    id,
    project,
    branch,
    variant,
    target_branch,
    shards,
    commit: row.commit_ref,
    at: row.ran_at,
    dirty: row.dirty === 1,
    complete: row.complete === 1,
    ...unsealed<RunTotals>(row.summary),
  }));
}

/** A run of a variant has the id `ID+VARIANT`, and answers to `ID` as long as no other variant does. */
export async function findRun(sql: Sql, id: string): Promise<StoredRun> {
  const runs = id.includes("\0") ? [] : await selectRuns(sql, "WHERE id = ? OR given_id = ? ORDER BY id", [id, id]);
  const run = runs.length === 1 ? runs[0] : runs.find((candidate) => candidate.id === id);
  if (run) return run;
  const advice = runs.length > 1
    ? `Name one of its variants: ${runs.map((candidate) => candidate.id).join(", ")}.`
    : '"testimony ledger runs" (list_runs) gives the ids.';
  throw new ExpectedError("RunNotFoundError", `Run not found in the ledger: ${id}. ${advice}`);
}

/** The ids of the variants that were imported under the id of this run, which has none itself. */
export async function variantsBeside(sql: Sql, run: StoredRun): Promise<string[]> {
  const variants = await selectRuns(sql, "WHERE given_id = ? AND run <> ? ORDER BY id", [run.id, run.key]);
  return variants.map(({ id }) => id);
}

export interface Selection {
  limit: number;
  offset?: number;
  /** Only runs strictly before this instant. */
  before?: string;
  completeOnly?: boolean;
}

/** Newest first. With no variant in the scope, every variant's. */
export function newestRuns(
  sql: Sql,
  { project, branch, variant }: Omit<Scope, "variant"> & { variant?: string },
  { limit, offset = 0, before, completeOnly }: Selection,
): Promise<StoredRun[]> {
  const filters = { "project =": project, "branch =": branch, "variant =": variant, "ran_at <": before };
  const given = Object.entries(filters).filter((filter): filter is [string, string] => filter[1] !== undefined);
  const conditions = given.map(([test]) => `${test} ?`).concat(completeOnly ? ["complete = 1"] : []);
  const clauses = `WHERE ${conditions.join(" AND ")} ORDER BY ran_at DESC, id DESC LIMIT ? OFFSET ?`;
  return selectRuns(sql, clauses, [...given.map(([, value]) => value), limit, offset]);
}

/** The run and those strictly before it, oldest first. */
export async function windowEndingAt(sql: Sql, head: StoredRun, size: number): Promise<StoredRun[]> {
  return [head, ...await newestRuns(sql, head, { limit: size - 1, before: head.at })].reverse();
}

/** Fills up a short window with the runs that another branch had before it, as a pull request's past is main's. */
export async function withPastOf(sql: Sql, trunk: Scope, window: StoredRun[], size: number): Promise<StoredRun[]> {
  if (window.length >= size || window[0]?.branch === trunk.branch) return window;
  const past = await newestRuns(sql, trunk, { limit: size - window.length, before: window[0]?.at });
  return [...past.reverse(), ...window];
}

/** The parts of these runs. Those that count come first. */
export async function partsOf(sql: Sql, runs: Pick<StoredRun, "key">[]): Promise<Part[]> {
  const rows = await sql.query<Omit<Part, "counts">>(
    `SELECT part, run, shard, attempt FROM parts WHERE run IN ${keyList(runs.map(({ key }) => key))}
     ORDER BY run, shard, attempt DESC`,
  );
  const parts = rows.map((row, index) => {
    const later = rows[index - 1];
    return { ...row, counts: later?.run !== row.run || later.shard !== row.shard };
  });
  return parts.sort((left, right) => Number(right.counts) - Number(left.counts));
}

/** Of the parts that count, in the order of their shards. */
export async function headersOf(sql: Sql, parts: Part[]): Promise<(PartHeader & { shard: number })[]> {
  const keys = keyList(parts.filter(({ counts }) => counts).map(({ part }) => part));
  const rows = await sql.query<{ shard: number; header: string }>(
    `SELECT shard, header FROM parts WHERE part IN ${keys} ORDER BY shard`,
  );
  return rows.map(({ shard, header }) => ({ ...unsealed<PartHeader>(header), shard }));
}
