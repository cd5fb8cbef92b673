import postgres from "postgres";
import { REDACTED } from "../../analysis/redact.ts";
import { cancelled, codeOf, ExpectedError, isExpected, messageOf } from "../../model/errors.ts";
import type { Engine, Sql, Value } from "./engine.ts";

/** The ledger keeps to a schema of its own, so it can share a database. */
const SCHEMA = "testimony";
/** The key of the advisory lock at which writers take turns: "test" in ASCII. */
const WRITERS_LOCK = 0x74657374;

const NEEDS_RIGHTS = `The user needs rights on the schema "${SCHEMA}", or the right to create it.`;

/** By the start of the SQLSTATE, or of the system's or the client's own code. */
const ADVICE: [RegExp, string][] = [
  [/^53100/, "The server's disk is full. Nothing was stored. Free some space and try again."],
  [/^28/, "Check the user and password in the URL, or in PGPASSWORD."],
  [/^3D/, "Create that database first: the ledger only creates its tables."],
  [/^42501|^25006/, NEEDS_RIGHTS],
  [/^22P05/, "The ledger needs a database with the encoding UTF8."],
  [/^XX|^42P01|^42703/, "The ledger is corrupt. Restore it from a backup."],
  [/^E[A-Z]|^CONNECT/, "Check that the server is running and can be reached at that address."],
];

/** The parts of a URL that say where the database is. Passwords go before the last `@` or after the `?`. */
function labelOf(url: string): string {
  const rest = url.slice(url.indexOf("://") + 3).replace(/[?&]\w*password=.*/is, "");
  return `postgres://${rest.slice(rest.lastIndexOf("@") + 1).replace(/[?#].*/s, "")}`;
}

function passwordsOf(url: string): string[] {
  const written = [/^[^:]*:\/\/[^:@]*:(.+)@/s.exec(url)?.[1], /[?&]password=([^&]+)/.exec(url)?.[1]];
  return written.flatMap((text) => text ? [text, new URLSearchParams(`p=${text}`).get("p") || text] : []);
}

function explained(error: unknown, url: string): unknown {
  if (isExpected(error)) return error;
  const code = codeOf(error) ?? "";
  const reason = passwordsOf(url).reduce((text, password) => text.replaceAll(password, REDACTED), messageOf(error));
  const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? "";
  return new ExpectedError("LedgerError", `${labelOf(url)}: ${reason || code}. ${advice}`.trimEnd());
}

function connect(url: string): postgres.Sql {
  try {
    // With a raw one of these in the password, the client would take a part of it for the host and print that.
    if (/^[^:]*:\/\/[^:@/?]*:(?!\d+[/?])[^@/?#]*[/?#][^@]*@/.test(url)) throw new URIError();
    return postgres(url, {
      max: 1,
      connect_timeout: 15,
      fetch_types: false,
      onnotice: () => {},
      connection: { application_name: "testimony" },
    });
  } catch {
    throw new ExpectedError(
      "LedgerError",
      "The ledger's URL is not valid. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode the password.",
    );
  }
}

export function openPostgres(url: string, signal?: AbortSignal): Engine {
  const client = connect(url);
  const abort = (): void => void client.end({ timeout: 0 });
  signal?.addEventListener("abort", abort);

  const refusal = (error: unknown): unknown => signal?.aborted ? cancelled() : explained(error, url);

  function sqlOn(connection: postgres.TransactionSql): Sql {
    return {
      async query<Row>(text: string, parameters: Value[] = []): Promise<Row[]> {
        let position = 0;
        try {
          return [...await connection.unsafe<Row[]>(text.replaceAll("?", () => `$${++position}`), parameters)];
        } catch (error) {
          throw refusal(error);
        }
      },
    };
  }

  return {
    label: labelOf(url),
    textType: 'TEXT COLLATE "C"',
    async tables(sql) {
      const rows = await sql.query<{ tablename: string; usable: boolean }>(
        "SELECT tablename, has_schema_privilege(schemaname, 'USAGE') AS usable FROM pg_tables WHERE schemaname = ?",
        [SCHEMA],
      );
      // The search path passes over a schema that the user may not use, so its tables would seem to be lost.
      if (rows[0]?.usable === false) throw new ExpectedError("LedgerError", `${labelOf(url)}: ${NEEDS_RIGHTS}`);
      return rows.map(({ tablename }) => tablename);
    },
    async makeRoom(sql) {
      // `IF NOT EXISTS` would demand the right to create a schema even where an administrator has made it.
      const existing = await sql.query("SELECT 1 FROM pg_namespace WHERE nspname = ?", [SCHEMA]);
      if (existing.length === 0) await sql.query(`CREATE SCHEMA ${SCHEMA}`);
    },
    async transaction(access, use) {
      // A writer must see what was committed while it waited for its turn.
      const mode = access === "write" ? "isolation level read committed" : "isolation level repeatable read read only";
      let failure: { error: unknown } | undefined;
      const work = client.begin(mode, async (connection) => {
        const sql = sqlOn(connection);
        try {
          await sql.query(`SET LOCAL search_path TO ${SCHEMA}`);
          if (access === "write") await sql.query(`SELECT pg_advisory_xact_lock(${WRITERS_LOCK})`);
          return { result: await use(sql) };
        } catch (error) {
          failure = { error };
          throw error;
        }
      });
      return (await work.catch((error: unknown) => Promise.reject(failure ? failure.error : refusal(error)))).result;
    },
    // Autovacuum does this.
    compact: () => Promise.resolve(),
    async close() {
      signal?.removeEventListener("abort", abort);
      await client.end({ timeout: 5 });
    },
  };
}
