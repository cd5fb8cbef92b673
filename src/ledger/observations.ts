// How results are stored. One row holds a part's results for a range of test keys, as columns of numbers: an import
// writes a few rows rather than one a test, and a question about many runs holds one range in memory at a time.
import type { Sighting, Timeline } from "../analysis/history.ts";
import { isFailing, type Status } from "../model/run.ts";
import { type Part, partsOf, type RunTotals, type StoredRun } from "./runs.ts";
import { insert, keyList, type Sql } from "./storage/engine.ts";
import { damaged } from "./storage/schema.ts";
import { sealed, unsealed } from "./storage/sealed.ts";

export interface Observation extends Sighting {
  test: number;
  part: number;
  origin: number;
  /** In the report. */
  line: number | null;
}

// These two are part of the stored format.
const BLOCK_SIZE = 1024;
const STATUS_CODES: Status[] = ["passed", "failed", "error", "skipped"];

interface Columns {
  /** The test's key within the block. */
  tests: number[];
  /** The status code, plus four for each retry. */
  outcomes: number[];
  ms: (number | null)[];
  origins: number[];
  lines: (number | null)[];
}

function blockOf(test: number): number {
  return Math.floor(test / BLOCK_SIZE);
}

/** To the nanosecond, which drops the long tails that binary fractions print with. */
function rounded(ms: number | null): number | null {
  if (ms === null || !Number.isFinite(ms) || ms < 0) return null;
  return ms < 1e9 ? Math.round(ms * 1e6) / 1e6 : ms;
}

export async function writeObservations(sql: Sql, part: number, observations: Observation[]): Promise<void> {
  const blocks = new Map<number, Columns>();
  for (const { test, status, retries, duration_ms, origin, line } of observations) {
    let columns = blocks.get(blockOf(test));
    if (!columns) blocks.set(blockOf(test), columns = { tests: [], outcomes: [], ms: [], origins: [], lines: [] });
    columns.tests.push(test % BLOCK_SIZE);
    columns.outcomes.push(STATUS_CODES.indexOf(status) + STATUS_CODES.length * retries);
    columns.ms.push(rounded(duration_ms));
    columns.origins.push(origin);
    columns.lines.push(line);
  }
  await insert(
    sql,
    "blocks",
    blocks.entries().map(([block, columns]) => ({ part, block, results: sealed(columns) })),
  );
}

function decode(part: number, block: number, results: string, wanted?: Set<number>): Observation[] {
  const { tests, outcomes, ms, origins, lines } = unsealed<Columns>(results);
  const observations: Observation[] = [];
  for (let index = 0; index < tests.length; index++) {
    const test = block * BLOCK_SIZE + (tests[index] ?? 0);
    if (wanted && !wanted.has(test)) continue;
    const outcome = outcomes[index] ?? NaN;
    observations.push({
      test,
      part,
      status: STATUS_CODES[outcome % STATUS_CODES.length] ?? "error",
      retries: Math.floor(outcome / STATUS_CODES.length) || 0,
      duration_ms: ms[index] ?? null,
      origin: origins[index] ?? 0,
      line: lines[index] ?? null,
    });
  }
  return observations;
}

/** The observations of each of these parts, a block at a time. */
export async function* blocksOf(
  sql: Sql,
  parts: number[],
  tests?: number[],
): AsyncGenerator<Map<number, Observation[]>> {
  const ofParts = `FROM blocks WHERE part IN ${keyList(parts)}`;
  const wanted = tests && new Set(tests);
  const blocks = tests?.map(blockOf) ??
    (await sql.query<{ block: number }>(`SELECT DISTINCT block ${ofParts}`)).map(({ block }) => block);
  for (const block of [...new Set(blocks)].sort((left, right) => left - right)) {
    const rows = await sql.query<{ part: number; results: string }>(`SELECT part, results ${ofParts} AND block = ?`, [
      block,
    ]);
    yield new Map(rows.map(({ part, results }) => [part, decode(part, block, results, wanted)]));
  }
}

const SEVERITY: Record<Status, number> = { skipped: 0, passed: 1, failed: 2, error: 2 };

/** Where two shards ran one test, the worse result stands. A failure in an attempt that was replaced is a retry. */
function merged(known: Observation | undefined, next: Observation, part: Part): Observation | undefined {
  if (part.counts) return known && SEVERITY[known.status] >= SEVERITY[next.status] ? known : next;
  return known && isFailing(next) ? { ...known, retries: known.retries + next.retries + 1 } : known;
}

/** Each test's results in these runs, a block of tests at a time. With `tests`, only theirs. */
export async function* timelineBlocks(
  sql: Sql,
  runs: Pick<StoredRun, "key">[],
  tests?: number[],
): AsyncGenerator<Map<number, Timeline<Observation>>> {
  const parts = await partsOf(sql, runs);
  for await (const observationsByPart of blocksOf(sql, parts.map(({ part }) => part), tests)) {
    const timelines = new Map<number, Timeline<Observation>>();
    for (const part of parts) {
      const position = runs.findIndex(({ key }) => key === part.run);
      for (const observation of observationsByPart.get(part.part) ?? []) {
        let timeline = timelines.get(observation.test);
        if (!timeline && !part.counts) continue;
        if (!timeline) timelines.set(observation.test, timeline = new Array(runs.length).fill(undefined));
        timeline[position] = merged(timeline[position], observation, part);
      }
    }
    yield timelines;
  }
}

export async function timelinesOf(
  sql: Sql,
  runs: Pick<StoredRun, "key">[],
  tests: number[],
): Promise<Map<number, Timeline<Observation>>> {
  const all = new Map<number, Timeline<Observation>>();
  for await (const timelines of timelineBlocks(sql, runs, tests)) {
    timelines.forEach((line, test) => all.set(test, line));
  }
  return all;
}

export async function observationsOf(
  sql: Sql,
  run: Pick<StoredRun, "key"> & Partial<RunTotals>,
): Promise<Observation[]> {
  const observations: Observation[] = [];
  for await (const timelines of timelineBlocks(sql, [run])) {
    for (const [observation] of timelines.values()) if (observation) observations.push(observation);
  }
  if (run.unnamed === 0 && observations.length < (run.counts?.total ?? 0)) throw damaged("some results of a run");
  return observations;
}
