// Finds the ledger that the user means, and lends it for one transaction.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { productVariable } from "../../model/old-names.ts";
import { confine } from "../../system/confinement.ts";
import { isFolder } from "../../system/files.ts";
import { makeStateFolder, STATE_FOLDER } from "../../system/state-folder.ts";
import { findInRepository } from "../surroundings.ts";
import type { Access, Engine, Sql } from "./engine.ts";
import { ensureSchema, noLedger } from "./schema.ts";

export interface LedgerPlace {
  /** A file or a URL. By default `TESTIMONY_DB`, else `.testimony/ledger.db`. */
  db?: string;
  cwd: string;
  /** The folder outside which no default ledger is looked for. */
  confinedTo?: string;
  signal?: AbortSignal;
}

const DEFAULT_FILE = path.join(STATE_FOLDER, "ledger.db");

async function defaultFile({ cwd, confinedTo }: LedgerPlace): Promise<string> {
  const file = confinedTo ? path.join(cwd, DEFAULT_FILE) : findInRepository(cwd, DEFAULT_FILE);
  await confine(file, confinedTo);
  return file;
}

async function makeFolderOf(file: string): Promise<void> {
  const folder = path.dirname(file);
  if (path.basename(folder) === STATE_FOLDER) await makeStateFolder(path.dirname(folder));
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new ExpectedError("WriteError", `Could not create ${folder} for the ledger: ${messageOf(error)}`);
  });
}

/** Only an import may `create`. */
async function openEngine(place: LedgerPlace, mode: Access | "create"): Promise<Engine> {
  const named = place.db || productVariable(process.env, "DB");
  if (named && /^postgres(?:ql)?:\/\//i.test(named)) {
    return (await import("./postgres.ts")).openPostgres(named, place.signal);
  }
  // Taken for a file name, a mistyped URL would put its password into messages and onto the disk.
  if (named && /^[\w+:.-]{2,}:\/|^postgres(?:ql)?:|\bpassword=/i.test(named.trim())) {
    throw new ExpectedError("UsageError", "The ledger must be a SQLite file or a URL that starts with postgres://.");
  }
  const file = named ? path.resolve(place.cwd, named) : await defaultFile(place);
  if (await isFolder(file)) {
    throw new ExpectedError("UsageError", `${file} is a folder. The ledger is a file, such as ledger.db.`);
  }
  if (mode === "create") await makeFolderOf(file);
  else if (!existsSync(file)) throw noLedger(file);
  return (await import("./sqlite.ts")).openSqlite(file, mode === "read" ? "read" : "write", place.signal);
}

export function inLedger<T>(engine: Engine, access: Access, use: (sql: Sql) => Promise<T>): Promise<T> {
  return engine.transaction(access, async (sql) => {
    await ensureSchema(sql, engine, access);
    return await use(sql);
  });
}

export async function withEngine<T>(
  place: LedgerPlace,
  mode: Access | "create",
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = await openEngine(place, mode);
  try {
    return await use(engine);
  } finally {
    await engine.close();
  }
}

/** Each call opens the ledger anew and read-only, so a server sees the imports made while it runs. */
export function readLedger<T>(place: LedgerPlace, use: (sql: Sql) => Promise<T>): Promise<T> {
  return withEngine(place, "read", (engine) => inLedger(engine, "read", use));
}

export function writeLedger<T>(place: LedgerPlace, use: (sql: Sql) => Promise<T>): Promise<T> {
  return withEngine(place, "create", (engine) => inLedger(engine, "write", use));
}
