// Writes one import's results, and brings its run's totals up to date.
import { FINGERPRINT_RULE, fingerprintOf } from "../../analysis/fingerprint.ts";
import { didRun } from "../../analysis/history.ts";
import { moduleOf } from "../../analysis/identity.ts";
import { redactDeepWith } from "../../analysis/redact.ts";
import { countTests, isFailing, type Run, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { loadOrigins, mayHaveEvidence } from "../evidence.ts";
import { blocksOf, type Observation, observationsOf, writeObservations } from "../observations.ts";
import { headersOf, type Part, type PartHeader, partsOf, type RunTotals } from "../runs.ts";
import { insert, nextKey, type Sql, type Value } from "../storage/engine.ts";
import { sealed } from "../storage/sealed.ts";
import { loadTests } from "../tests.ts";
import { renameCarriedTests } from "./aliases.ts";
import { clean, evidenceOf } from "./clean.ts";
import { Identities } from "./identities.ts";

const NO_EVIDENCE = sealed({});

export interface Delivery {
  run: Run;
  /** The number of files that it was read from. */
  reports: number;
  digest: string;
  /** It comes from a TestLedger database. */
  isCarried?: boolean;
}

async function originKeysOf(sql: Sql, project: string, tests: TestResult[]): Promise<number[]> {
  const rows = await sql.query<{ origin: number; place: string }>(
    "SELECT origin, place FROM origins WHERE project = ?",
    [project],
  );
  const keys = new Map(rows.map(({ origin, place }) => [place, origin]));
  const added: Record<string, Value>[] = [];
  const firstFree = await nextKey(sql, "origins", "origin");
  let key = 0;
  const result = tests.map(({ report, suite, file }, index) => {
    const previous = tests[index - 1];
    if (previous && previous.report === report && previous.suite === suite && previous.file === file) return key;
    const place = sealed({
      report: report && clean(report),
      suite: suite && clean(suite),
      file: file && clean(file),
    });
    key = keys.get(place) ?? firstFree + added.push({ origin: firstFree + added.length, project, place }) - 1;
    keys.set(place, key);
    return key;
  });
  await insert(sql, "origins", added);
  return result;
}

async function modulesIn(sql: Sql, parts: Part[]): Promise<Map<number, string>> {
  const modules = new Map<number, string>();
  if (parts.length === 0) return modules;
  for await (const block of blocksOf(sql, parts.map(({ part }) => part))) {
    const observations = [...block.values()].flat();
    const origins = await loadOrigins(sql, observations);
    for (const { test, origin } of observations) modules.set(test, moduleOf(origins.get(origin)?.report));
  }
  return modules;
}

function* evidenceRows({ tests, root }: Run, part: number, keys: number[]): Generator<Record<string, Value>> {
  for (const [index, test] of tests.entries()) {
    if (!mayHaveEvidence(test)) continue;
    const body = sealed(evidenceOf(test, root));
    const fingerprint = isFailing(test) ? fingerprintOf(test, root) : null;
    if (body !== NO_EVIDENCE) yield { part, test: keys[index] ?? null, fingerprint, rule: FINGERPRINT_RULE, body };
  }
}

/** Returns the key of each test, in the order of the run. */
export async function writePart(
  sql: Sql,
  project: string,
  slot: Pick<Part, "run" | "shard" | "attempt">,
  { run, reports, digest, isCarried }: Delivery,
): Promise<number[]> {
  const { tests, ...rest } = run;
  const others = (await partsOf(sql, [{ key: slot.run }])).filter(({ counts, shard }) =>
    counts && shard !== slot.shard
  );
  if (!isCarried) await renameCarriedTests(sql, project, tests);
  const keys = await (await Identities.load(sql, project)).keysOf(tests, await modulesIn(sql, others));
  const origins = await originKeysOf(sql, project, tests);
  const part = await nextKey(sql, "parts", "part");
  const header: PartHeader = {
    ...redactDeepWith(rest, clean),
    reports,
    unnamed: Math.max(0, run.counts.total - tests.length),
    retried: tests.filter(({ retries }) => retries > 0).length,
  };
  await insert(sql, "parts", [{ part, ...slot, digest, header: sealed(header) }]);
  const observations = tests.map(({ status, retries, duration_ms, report_line }, index): Observation => {
    return {
      test: keys[index] ?? 0,
      part,
      status,
      retries,
      duration_ms,
      origin: origins[index] ?? 0,
      line: report_line ?? null,
    };
  });
  await writeObservations(sql, part, observations);
  await insert(sql, "evidence", evidenceRows(run, part, keys));
  return keys;
}

/** A warning if tests failed in a replaced attempt and have not run since: a second attempt must not just lose them. */
async function lostFailures(sql: Sql, parts: Part[]): Promise<string[]> {
  if (parts.every(({ counts }) => counts)) return [];
  const open: number[] = [];
  for await (const block of blocksOf(sql, parts.map(({ part }) => part))) {
    const inParts = (counting: boolean): Observation[] =>
      parts.flatMap(({ part, counts }) => counts === counting ? block.get(part) ?? [] : []);
    const ran = new Set(inParts(true).filter(didRun).map(({ test }) => test));
    open.push(...new Set(inParts(false).filter(isFailing).map(({ test }) => test).filter((test) => !ran.has(test))));
  }
  const [first] = open;
  if (first === undefined) return [];
  const { id } = (await loadTests(sql, [first]))(first);
  return [`${plural(open.length, "test")} failed in a shard's earlier attempt and did not run again, such as ${id}.`];
}

export async function updateTotals(sql: Sql, key: number, shards: number): Promise<void> {
  const parts = await partsOf(sql, [{ key }]);
  const headers = await headersOf(sql, parts);
  const sum = (valueOf: (header: PartHeader) => number): number => headers.reduce((all, one) => all + valueOf(one), 0);
  const arrived = new Set(headers.map(({ shard }) => shard));
  const missing = Array.from({ length: shards }, (_, index) => index + 1).filter((shard) => !arrived.has(shard));
  const unnamed = sum((header) => header.unnamed);
  // Shards can overlap, so several parts are counted again from what they add up to.
  const merged = parts.length > 1 ? await observationsOf(sql, { key }) : null;
  // A log that names no passing tests cannot show that these were among them, and is taken at its word.
  const lost = unnamed === 0 ? await lostFailures(sql, parts) : [];
  const totals: RunTotals = {
    counts: merged && unnamed === 0 ? countTests(merged) : {
      total: sum(({ counts }) => counts.total),
      passed: sum(({ counts }) => counts.passed),
      failed: sum(({ counts }) => counts.failed),
      skipped: sum(({ counts }) => counts.skipped),
    },
    unnamed,
    retried: merged?.filter(({ retries }) => retries > 0).length ?? sum(({ retried }) => retried),
    warnings: [
      ...(missing.length > 0 ? [`Of ${shards} shards, these have not arrived: ${missing.join(", ")}.`] : []),
      ...lost,
      ...headers.flatMap(({ shard, warnings }) =>
        warnings.map((text) => shards > 1 ? `Shard ${shard}: ${text}` : text)
      ),
    ],
    missing_shards: missing,
    duration_ms: headers.every((header) => header.duration_ms !== undefined)
      ? sum((one) => one.duration_ms ?? 0)
      : null,
    revision: parts.length,
  };
  const complete = missing.length + lost.length === 0 &&
    headers.every((header) => header.complete && !header.stopped_early);
  await sql.query("UPDATE runs SET complete = ?, summary = ? WHERE run = ?", [
    Number(complete),
    sealed(totals),
    key,
  ]);
}
