// The tests that a project has ever had, and finding the one that a caller names.
import { unqualifiedId } from "../analysis/identity.ts";
import type { Timeline } from "../analysis/history.ts";
import { ExpectedError } from "../model/errors.ts";
import { type Observation, timelinesOf } from "./observations.ts";
import type { StoredRun } from "./runs.ts";
import { batches, keyList, type Sql } from "./storage/engine.ts";
import { damaged } from "./storage/schema.ts";

export interface KnownTest {
  test: number;
  /** The public `testId`. Unlike `id`, it never changes. */
  hash: string;
  id: string;
  name: string;
  class_name: string | null;
  /** Where the test was first seen. It is part of the id once the test is `qualified`. */
  module: string;
  qualified: number;
}

export function bareIdOf(test: Pick<KnownTest, "id" | "module" | "qualified">): string {
  return test.qualified ? unqualifiedId(test) : test.id;
}

/** Loads these tests, and gives a function from key to test. */
export async function loadTests(sql: Sql, keys: number[]): Promise<(key: number) => KnownTest> {
  const tests = new Map<number, KnownTest>();
  for (const batch of batches([...new Set(keys)])) {
    const rows = await sql.query<KnownTest>(`SELECT * FROM tests WHERE test IN ${keyList(batch)}`);
    for (const row of rows) tests.set(row.test, row);
  }
  return (key) => {
    const test = tests.get(key);
    if (!test) throw damaged("a test's name");
    return test;
  };
}

export function testsOfProject(sql: Sql, project: string): Promise<KnownTest[]> {
  return sql.query("SELECT * FROM tests WHERE project = ?", [project]);
}

function byHash(sql: Sql, project: string, hash: string): Promise<KnownTest[]> {
  return sql.query(
    `SELECT * FROM tests WHERE project = ? AND hash = ?
     UNION SELECT * FROM tests WHERE test IN (SELECT test FROM aliases WHERE project = ? AND hash = ?)`,
    [project, hash, project, hash],
  );
}

/** Best match first: the id, then the id without its module or the name, then the end of the id. */
async function* matchesOf(sql: Sql, project: string, given: string): AsyncGenerator<KnownTest[]> {
  if (/^[0-9a-f]{24}$/.test(given)) yield await byHash(sql, project, given);
  const tests = await sql.query<KnownTest>(
    `SELECT * FROM tests WHERE project = ? AND (name = ? OR substr(id, length(id) + 1 - ${[...given].length}) = ?)`,
    [project, given, given],
  );
  yield tests.filter(({ id }) => id === given);
  yield tests.filter((test) => test.name === given || bareIdOf(test) === given);
  yield tests.filter(({ id }) => id.endsWith(given) && /[:./ >#]/.test(id.charAt(id.length - given.length - 1)));
}

const CANDIDATES_SHOWN = 10;

/** Finds the test among those that these runs have. `where` describes them for a message. */
export async function resolveTest(
  sql: Sql,
  runs: StoredRun[],
  given: string,
  where: string,
): Promise<{ test: KnownTest; timeline: Timeline<Observation> }> {
  for await (const matches of matchesOf(sql, runs[0]?.project ?? "", given)) {
    const timelines = await timelinesOf(sql, runs, matches.map(({ test }) => test));
    const seen = matches.filter(({ test }) => timelines.has(test));
    if (seen.length > 1) {
      const names = seen.map(({ id, hash }) => `${id} (${hash})`).sort().slice(0, CANDIDATES_SHOWN).join(", ");
      const message = `${seen.length} tests in ${where} are called ${given}. Give the id of one: ${names}.`;
      throw new ExpectedError("AmbiguousTestNameError", message);
    }
    if (seen[0]) return { test: seen[0], timeline: timelines.get(seen[0].test) ?? [] };
  }
  throw new ExpectedError(
    "TestNotFoundError",
    `Test ${given} is not present in ${where}. "testimony ledger find" (find_tests) searches the names.`,
  );
}
