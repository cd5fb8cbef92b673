import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { cancelled, ExpectedError, messageOf } from "../../model/errors.ts";
import { isFile } from "../../system/files.ts";
import type { Access, Engine, Sql, Value } from "./engine.ts";

const SQLITE_SIGNATURE = "SQLite format 3\0";
const LOCK_PATIENCE_MS = 300_000;
/** SQLite's own waiting blocks the process, so it is kept short and repeated. */
const BLOCKING_WAIT_MS = 100;

// Under Deno these errors carry no code, so they are told apart by SQLite's own words.
const BUSY = /database is locked|locking protocol/;
const CANNOT_WRITE = /readonly database|unable to open database/;
const ADVICE: [RegExp, string][] = [
  [/disk is full/, "cannot grow, because the disk is full. Nothing was stored. Free some space and try again."],
  [/disk I\/O error/, "could not be read or written. The disk may be full or failing. Nothing was stored."],
  [/not a database/, "is corrupt, or is no SQLite database. Restore it from a backup, or name another file with --db."],
  [/malformed|corrupt|no such (?:table|column)/, "is corrupt. Restore it from a backup, or import into a new file."],
  [BUSY, "stayed locked by another process for five minutes. End that process and try again."],
  [CANNOT_WRITE, "cannot be opened. Check that it is a file, and the permissions of it and its folder."],
];

export async function isSqliteFile(file: string): Promise<boolean> {
  const handle = await isFile(file) ? await open(file).catch(() => null) : null;
  if (!handle) return false;
  const { buffer } = await handle.read(Buffer.alloc(SQLITE_SIGNATURE.length)).finally(() => handle.close());
  return buffer.toString("latin1") === SQLITE_SIGNATURE;
}

function explained(error: unknown, file: string): unknown {
  const reason = messageOf(error);
  const advice = ADVICE.find(([pattern]) => pattern.test(reason))?.[1];
  return advice ? new ExpectedError("LedgerError", `${file} ${advice} (SQLite: ${reason})`, { cause: error }) : error;
}

/** A reader of a write-ahead log needs to create a file beside it. Where it may not, nobody is writing either. */
function connectToRead(file: string): DatabaseSync {
  const database = new DatabaseSync(file, { readOnly: true, timeout: BLOCKING_WAIT_MS });
  try {
    database.exec("PRAGMA schema_version");
  } catch (error) {
    if (!CANNOT_WRITE.test(messageOf(error)) || existsSync(`${file}-wal`)) return database;
    database.close();
    return new DatabaseSync(`${pathToFileURL(file).href}?immutable=1`, { readOnly: true });
  }
  return database;
}

function connect(file: string, access: Access): DatabaseSync {
  try {
    return access === "read" ? connectToRead(file) : new DatabaseSync(file, { timeout: BLOCKING_WAIT_MS });
  } catch (error) {
    throw explained(error, file);
  }
}

export function openSqlite(file: string, access: Access, signal?: AbortSignal): Engine {
  const database = connect(file, access);

  // The batches of one insert repeat a long statement.
  let last: { text: string; statement: StatementSync } | undefined;

  async function query<Row>(text: string, parameters: Value[] = []): Promise<Row[]> {
    const giveUpAt = Date.now() + LOCK_PATIENCE_MS;
    for (;;) {
      if (signal?.aborted) throw cancelled();
      try {
        if (last?.text !== text) last = { text, statement: database.prepare(text) };
        return last.statement.all(...parameters) as Row[];
      } catch (error) {
        last = undefined;
        if (!BUSY.test(messageOf(error)) || Date.now() > giveUpAt) throw explained(error, file);
        await sleep(Math.random() * 20);
      }
    }
  }
  const sql: Sql = { query };

  async function tables(): Promise<string[]> {
    const rows = await query<{ name: string }>("SELECT name FROM sqlite_master WHERE type = 'table'");
    return rows.map(({ name }) => name);
  }

  /**
   * With a write-ahead log, readers never wait for an import and can read past one that was killed. The switch itself
   * must leave no rollback journal behind, since a read-only connection could not recover from that.
   */
  async function useWriteAheadLog(): Promise<void> {
    const [size] = await query<{ page_count: number }>("PRAGMA page_count");
    if (size?.page_count !== 0) return;
    await query("PRAGMA journal_mode = MEMORY");
    await query("PRAGMA journal_mode = WAL");
  }

  return {
    label: file,
    textType: "TEXT",
    tables,
    makeRoom: () => Promise.resolve(),
    async transaction(kind, use) {
      if (kind === "write") await useWriteAheadLog();
      await query(kind === "write" ? "BEGIN IMMEDIATE" : "BEGIN");
      try {
        const result = await use(sql);
        await query("COMMIT");
        return result;
      } catch (error) {
        // After some errors SQLite has rolled back by itself.
        if (database.isTransaction) database.exec("ROLLBACK");
        throw error;
      }
    },
    async compact() {
      await query("VACUUM");
    },
    close: () => Promise.resolve(database.close()),
  };
}
