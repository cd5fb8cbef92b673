// The tables, and how a database comes to have them. Their JSON is stored as sealed.ts writes it.
import { ExpectedError } from "../../model/errors.ts";
import type { Access, Engine, Sql } from "./engine.ts";

/** Takes a ledger from one version to the next, inside the transaction of the import that found it old. */
export type Migration = (sql: Sql, engine: Engine) => Promise<void>;

const FIRST_TABLES = [
  // `summary` is JSON, worked out from the parts whenever one arrives.
  `CREATE TABLE runs (
    run INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, given_id TEXT NOT NULL, project TEXT NOT NULL,
    branch TEXT NOT NULL, variant TEXT NOT NULL, commit_ref TEXT, ran_at TEXT NOT NULL, dirty INTEGER NOT NULL,
    target_branch TEXT, shards INTEGER NOT NULL, complete INTEGER NOT NULL, summary TEXT NOT NULL)`,
  "CREATE INDEX runs_by_branch ON runs (project, branch, ran_at, id)",
  "CREATE INDEX runs_by_given_id ON runs (given_id)",
  // One import: a whole run, or one attempt at one shard. `header` is the JSON of the `Run` without its tests.
  `CREATE TABLE parts (
    part INTEGER PRIMARY KEY, run INTEGER NOT NULL, shard INTEGER NOT NULL, attempt INTEGER NOT NULL,
    digest TEXT NOT NULL, header TEXT NOT NULL, UNIQUE (run, shard, attempt))`,
  `CREATE TABLE tests (
    test INTEGER PRIMARY KEY, project TEXT NOT NULL, hash TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL,
    class_name TEXT, module TEXT NOT NULL, qualified INTEGER NOT NULL)`,
  // An index on the hash would cost a first import more than it saves any question.
  "CREATE INDEX tests_by_project ON tests (project, qualified)",
  // The ids that TestLedger gave.
  "CREATE TABLE aliases (project TEXT NOT NULL, hash TEXT NOT NULL, test INTEGER NOT NULL, PRIMARY KEY (project, hash))",
  // The report, suite and file of a result, as JSON. Many results share one.
  "CREATE TABLE origins (origin INTEGER PRIMARY KEY, project TEXT NOT NULL, place TEXT NOT NULL)",
  "CREATE INDEX origins_by_project ON origins (project)",
  // The results of one part for a range of test keys, as JSON columns.
  "CREATE TABLE blocks (part INTEGER NOT NULL, block INTEGER NOT NULL, results TEXT NOT NULL, PRIMARY KEY (part, block))",
  // Only results with something to tell have a row. `rule` is the version of the rule that gave the fingerprint.
  `CREATE TABLE evidence (
    part INTEGER NOT NULL, test INTEGER NOT NULL, fingerprint TEXT, rule INTEGER NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (part, test))`,
];

async function createFirstTables(sql: Sql, engine: Engine): Promise<void> {
  for (const statement of FIRST_TABLES) await sql.query(statement.replaceAll("TEXT", engine.textType));
}

/** Only ever append: a ledger's version is the number of these that it has been through. */
export const MIGRATIONS: Migration[] = [createFirstTables];

const VERSION_TABLE = "testimony_version";

export function isTestLedger(tables: string[]): boolean {
  return tables.includes("runs") && tables.includes("observations") && !tables.includes(VERSION_TABLE);
}

function foreign({ label }: Engine, tables: string[]): ExpectedError {
  const message = isTestLedger(tables)
    ? `${label} is a TestLedger database. Carry its runs over with: testimony ledger import ${label}`
    : `${label} is not a testimony ledger: it holds other tables (${tables.slice(0, 5).join(", ")}) and was left as ` +
      "it is. Name another database with --db.";
  return new ExpectedError("LedgerError", message);
}

export function noLedger(label: string): ExpectedError {
  return new ExpectedError(
    "LedgerNotFoundError",
    `There is no ledger at ${label}. Start one with "testimony ledger import PATH", or name one with --db.`,
  );
}

async function versionOf(sql: Sql, engine: Engine): Promise<number> {
  const tables = await engine.tables(sql);
  if (tables.length === 0) return 0;
  if (!tables.includes(VERSION_TABLE)) throw foreign(engine, tables);
  const [row] = await sql.query<{ version: number }>(`SELECT version FROM ${VERSION_TABLE}`);
  if (row && row.version > 0) return row.version;
  throw new ExpectedError("LedgerError", `${engine.label} is corrupt: it has no version. Restore it from a backup.`);
}

/** Refuses what this version cannot use. A writer creates or upgrades the tables; a reader never changes them. */
export async function ensureSchema(sql: Sql, engine: Engine, access: Access, migrations = MIGRATIONS): Promise<void> {
  const version = await versionOf(sql, engine);
  if (version === migrations.length) return;
  const versions = `${engine.label} has schema version ${version}, and this testimony uses ${migrations.length}.`;
  if (version > migrations.length) {
    throw new ExpectedError("NewerFormatError", `${versions} It was written by a newer one: upgrade testimony.`);
  }
  if (access === "read") {
    throw version === 0
      ? noLedger(engine.label)
      : new ExpectedError("LedgerError", `${versions} Any import upgrades it.`);
  }
  if (version === 0) {
    await engine.makeRoom(sql);
    await sql.query(`CREATE TABLE ${VERSION_TABLE} (version INTEGER NOT NULL)`);
    await sql.query(`INSERT INTO ${VERSION_TABLE} VALUES (0)`);
  }
  for (const migrate of migrations.slice(version)) await migrate(sql, engine);
  await sql.query(`UPDATE ${VERSION_TABLE} SET version = ?`, [migrations.length]);
}

export function damaged(what: string): ExpectedError {
  return new ExpectedError("LedgerError", `The ledger is corrupt: it has lost ${what}. Restore it from a backup.`);
}
