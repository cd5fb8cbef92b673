// The thin layer under the ledger. Everything above it writes SQL that both engines understand.

export type Value = string | number | null;

export interface Sql {
  /** Runs one statement. Its parameters are written `?`. */
  query<Row = never>(text: string, parameters?: Value[]): Promise<Row[]>;
}

export type Access = "read" | "write";

export interface Engine {
  /** How messages name the database. It holds no password. */
  label: string;
  /** The column type of text that sorts by code point. */
  textType: string;
  /** All of `use` takes effect or none of it. Writers take turns, and a reader sees one moment throughout. */
  transaction<T>(access: Access, use: (sql: Sql) => Promise<T>): Promise<T>;
  /** The tables in the place that the ledger keeps to. */
  tables(sql: Sql): Promise<string[]>;
  /** Prepares that place for the first tables. */
  makeRoom(sql: Sql): Promise<void>;
  /** Gives freed space back. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** Well below both engines' limits on one statement. */
const BATCH = { parameters: 4000, chars: 8 * 1024 * 1024 };

/** Inserts rows that have the same keys, which are the columns. */
export async function insert(sql: Sql, table: string, rows: Iterable<Record<string, Value>>): Promise<void> {
  let columns: string[] | undefined;
  let values: Value[] = [];
  let chars = 0;
  async function flush(): Promise<void> {
    if (!columns || values.length === 0) return;
    const tuples = new Array(values.length / columns.length).fill(`(${columns.map(() => "?")})`);
    await sql.query(`INSERT INTO ${table} (${columns}) VALUES ${tuples}`, values);
    values = [];
    chars = 0;
  }
  for (const row of rows) {
    for (const column of columns ??= Object.keys(row)) {
      const value = row[column] ?? null;
      values.push(value);
      if (typeof value === "string") chars += value.length;
    }
    if (values.length >= BATCH.parameters || chars >= BATCH.chars) await flush();
  }
  await flush();
}

/** Keys for `IN`. They are our own integers, so they can be part of the statement. */
export function keyList(keys: number[]): string {
  return `(${keys.length > 0 ? keys : "NULL"})`;
}

export function* batches<T>(items: T[], size = BATCH.parameters): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Writers take turns, so the next key is free until this transaction ends. */
export async function nextKey(sql: Sql, table: string, column: string): Promise<number> {
  const [row] = await sql.query<{ last: number | null }>(`SELECT MAX(${column}) AS last FROM ${table}`);
  return (row?.last ?? 0) + 1;
}
