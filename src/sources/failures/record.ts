// What `verify` remembers of a project, in .testimony/local/failures.db. It is one JSON document, kept in SQLite for
// the sake of its locks, which hold between processes and end with them.
import { codeOf, ExpectedError, isExpected, messageOf } from "../../model/errors.ts";
import { isFile } from "../../system/files.ts";
import { makeStateFolder, statePath } from "../../system/state-folder.ts";

const FORMAT_VERSION = 1;
const FILE_NAME = "failures.db";
const LOCK_WAIT_MS = 30_000;

/** Values that bear on a test's result and are in no file of its own, by label. */
export type Facts = Record<string, string>;

/** The files that define a test, by root-relative path. Each is the key of a text, or null where that is unknown. */
export type CodeKeys = [file: string, text: string | null][];

export interface Tally {
  passed: number;
  failed: number;
}

export interface Remembered {
  test: string;
  /** When it last failed. */
  failed_ms: number;
  /** The arguments of the run in which it last failed. */
  args: string[];
  /** A run of the whole suite has included it. */
  in_suite: boolean;
  /** These four are from its first failure, so that failing again does not make an edit acceptable. */
  since_ms: number;
  code: CodeKeys;
  facts: Facts | null;
  skipped_subtests: number;
  /** Its results since it last failed, in runs with the same `args` on the tree with this stamp. */
  same_tree?: Tally & { tree: string };
  /** When the project's own report, of a run that we did not start, last showed it failing. */
  reported_ms?: number;
  /** It has both passed and failed on the same code. */
  flaky?: Tally & { hash_seed?: string };
  /** It fails after these. */
  polluters?: string[];
}

export interface FailureRecord {
  failures: Map<string, Remembered>;
  /** Tests that have passed, each with whether that was in a run of the whole suite. */
  passing: Map<string, boolean>;
  texts: Map<string, string>;
  /** Something has failed since the last verdict of FIXED, even if every such test has been accepted as removed. */
  open: boolean;
  /** When failures were last verified or accepted. Older reports add nothing. */
  settled_ms: number;
}

function decode(document: unknown): FailureRecord {
  const { failures = [], passing = [], texts = [], open = false, settled_ms = 0 } = JSON.parse(
    String(document ?? "{}"),
  );
  return {
    failures: new Map((failures as Remembered[]).map((failure) => [failure.test, failure])),
    passing: new Map(passing),
    texts: new Map(texts),
    open,
    settled_ms,
  };
}

function encode({ failures, passing, texts, ...rest }: FailureRecord): string {
  const used = new Set([...failures.values()].flatMap(({ code }) => code.map(([, key]) => key)));
  const kept = [...texts].filter(([key]) => used.has(key));
  return JSON.stringify({ failures: [...failures.values()], passing: [...passing], texts: kept, ...rest });
}

async function transact(file: string, change?: (record: FailureRecord) => void): Promise<FailureRecord> {
  const { DatabaseSync } = await import("node:sqlite");
  const database = new DatabaseSync(file, { timeout: LOCK_WAIT_MS });
  try {
    database.exec(change ? "BEGIN IMMEDIATE" : "BEGIN");
    const version = Number(database.prepare("PRAGMA user_version").get()?.user_version);
    if (version > FORMAT_VERSION) {
      const message = `${file} has format ${version}, and this testimony reads up to ${FORMAT_VERSION}. Upgrade it.`;
      throw new ExpectedError("NewerFormatError", message);
    }
    const record = decode(version ? database.prepare("SELECT document FROM record").get()?.document : undefined);
    if (change) {
      change(record);
      if (!version) database.exec(`CREATE TABLE record (document TEXT); PRAGMA user_version = ${FORMAT_VERSION}`);
      database.exec("DELETE FROM record");
      database.prepare("INSERT INTO record VALUES (?)").run(encode(record));
    }
    database.exec("COMMIT");
    return record;
  } finally {
    database.close();
  }
}

async function useRecord(root: string, change?: (record: FailureRecord) => void): Promise<FailureRecord> {
  const file = statePath(root, "local", FILE_NAME);
  if (change) await makeStateFolder(root, "local");
  else if (!await isFile(file)) return decode(undefined);
  try {
    return await transact(file, change);
  } catch (error) {
    if (isExpected(error) || (error instanceof TypeError && !codeOf(error))) throw error;
    throw new ExpectedError(
      change ? "WriteError" : "UnreadableReportError",
      `Could not use the record of failures, ${file} (${messageOf(error)}). If it is damaged, delete it and run again.`,
      { cause: error },
    );
  }
}

export function readRecord(root: string): Promise<FailureRecord> {
  return useRecord(root);
}

/** Applies a change to the newest record, with every other writer held off, and returns the result. */
export function changeRecord(root: string, change: (record: FailureRecord) => void): Promise<FailureRecord> {
  return useRecord(root, change);
}
