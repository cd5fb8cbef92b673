// The ids that TestLedger gave. It kept too little of a report to tell what some runners call their tests, so a test
// that was carried over takes its runner's id from the first report that has it.
import type { TestResult } from "../../model/run.ts";
import { insert, type Sql } from "../storage/engine.ts";
import type { KnownTest } from "../tests.ts";
import { cleanId, shortHash } from "./clean.ts";

export const NAMELESS_SUITE = "unnamed";

/** By TestLedger's id. */
export async function carriedTests(sql: Sql, project: string): Promise<Map<string, KnownTest>> {
  const rows = await sql.query<KnownTest & { alias: string }>(
    "SELECT aliases.hash AS alias, tests.* FROM aliases JOIN tests USING (test) WHERE aliases.project = ?",
    [project],
  );
  return new Map(rows.map((row) => [row.alias, row]));
}

export function addAliases(sql: Sql, project: string, keysByAlias: [alias: string, test: number][]): Promise<void> {
  return insert(sql, "aliases", keysByAlias.map(([hash, test]) => ({ project, hash, test })));
}

function testLedgerIdOf({ report, suite, class_name, name }: TestResult): string {
  return shortHash([report, suite ?? NAMELESS_SUITE, class_name, name].join("\0"));
}

/** A test's hash is that of its first id. */
export function wasRenamed({ hash, id, qualified }: KnownTest): boolean {
  return !qualified && hash !== shortHash(id);
}

export async function renameCarriedTests(sql: Sql, project: string, results: TestResult[]): Promise<void> {
  const carried = await carriedTests(sql, project);
  if (carried.size === 0) return;
  const rows = await sql.query<{ id: string }>("SELECT id FROM tests WHERE project = ?", [project]);
  const [known, reported] = [new Set(rows.map(({ id }) => id)), new Set(results.map(({ id }) => id))];
  for (const result of results) {
    if (known.has(result.id) || result.module !== undefined) continue;
    const [test, id] = [carried.get(testLedgerIdOf(result)), cleanId(result.id)];
    if (!test || test.qualified || wasRenamed(test) || reported.has(test.id) || known.has(id)) continue;
    test.id = id;
    await sql.query("UPDATE tests SET id = ? WHERE test = ?", [id, test.test]);
  }
}
