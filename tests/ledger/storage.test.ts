import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ROOT } from "../../scripts/shell.ts";
import { inLedger, withEngine } from "../../src/ledger/storage/open.ts";
import { ensureSchema, type Migration, MIGRATIONS } from "../../src/ledger/storage/schema.ts";
import { junit, ledgerTest } from "../support/ledger.ts";

const RECORDED = path.join(ROOT, "fixtures", "recorded", "ledger");

ledgerTest("only an import creates the ledger", async ({ ask, folder }) => {
  await assert.rejects(ask("runs"), { name: "LedgerNotFoundError", message: /ledger import/ });
  await assert.rejects(ask("gate", { run: "r1" }), { name: "LedgerNotFoundError" });
  await assert.rejects(ask("prune", { keep: 1 }), { name: "LedgerNotFoundError" });
  assert.deepEqual(readdirSync(folder.root), []);
});

ledgerTest("a reader cannot write", async ({ add, db, folder }) => {
  await add("r1", { a: "P" });
  const attempt = withEngine(
    { db, cwd: folder.root },
    "read",
    (engine) => inLedger(engine, "read", (sql) => sql.query("DELETE FROM runs")),
  );
  await assert.rejects(attempt, /read-?only/);
});

ledgerTest(
  "a migration runs once, wholly or not at all, and then this version refuses the ledger",
  async ({ add, ask, db, folder, sql }) => {
    await add("r1", { a: "P" });
    const migrate = (access: "read" | "write", next: Migration) =>
      withEngine(
        { db, cwd: folder.root },
        access,
        (engine) => engine.transaction(access, (s) => ensureSchema(s, engine, access, [...MIGRATIONS, next])),
      );
    const addColumn: Migration = async (s) => void await s.query("ALTER TABLE runs ADD COLUMN note TEXT");

    await assert.rejects(
      migrate("write", (s, engine) => addColumn(s, engine).then(() => Promise.reject(new Error("halfway")))),
      /halfway/,
    );
    assert.equal((await ask("summary", { runId: "r1" })).tests, 1);
    await assert.rejects(migrate("read", addColumn), /Any import upgrades it/);
    await migrate("write", addColumn);
    await migrate("write", addColumn);
    assert.deepEqual((await sql("SELECT id, note FROM runs")).map(Object.values), [["r1", null]]);
    for (const attempt of [() => ask("summary", { runId: "r1" }), () => add("r2", { a: "P" })]) {
      await assert.rejects(attempt, { name: "NewerFormatError", message: /upgrade testimony/ });
    }
  },
);

ledgerTest("a foreign database is refused and left as it was", async ({ add, ask, engine, sql }) => {
  if (engine === "PostgreSQL") await sql("CREATE SCHEMA testimony");
  await sql("CREATE TABLE customers (name TEXT)");
  await assert.rejects(add("r1", { a: "P" }), { name: "LedgerError", message: /not a testimony ledger.*customers/ });
  await assert.rejects(ask("runs"), /not a testimony ledger/);
  await assert.rejects(sql("SELECT * FROM runs"), /runs/);
});

ledgerTest("damage inside the ledger is an error, never a pass", async ({ add, ask, sql }) => {
  await add("r1", { a: "F" });
  for (
    const damage of [
      `UPDATE blocks SET results = replace(results, '"outcomes":[1]', '"outcomes":[0]')`,
      `UPDATE blocks SET results = replace(results, '"outcomes":[0]', '"outcomes":[1]'); DELETE FROM evidence`,
      "UPDATE blocks SET results = '{'",
      "DELETE FROM blocks",
      "DROP TABLE parts",
    ]
  ) {
    for (const statement of damage.split("; ")) await sql(statement);
    await assert.rejects(ask("failures", { runId: "r1" }), { name: "LedgerError", message: /corrupt/ }, damage);
  }
});

ledgerTest("a corrupt file gives a clear error and is not replaced", async ({ add, ask, db }) => {
  await add("r1", { a: "P" });
  const whole = readFileSync(db);
  for (
    const bytes of [
      new TextEncoder().encode("not a database ".repeat(99)),
      whole.subarray(0, 6000),
      new Uint8Array(whole).fill(7, 4096),
    ]
  ) {
    writeFileSync(db, bytes);
    await assert.rejects(ask("runs"), { name: "LedgerError", message: /ledger\.db is corrupt/ });
    await assert.rejects(add("r2", { a: "P" }), { name: "LedgerError", message: /ledger\.db is corrupt/ });
    assert.equal(readFileSync(db).compare(bytes), 0);
  }
}, ["SQLite"]);

ledgerTest("SQLite's own report of a full disk is explained", async ({ add, db, folder }) => {
  await add("r1", { a: "P" });
  const attempt = withEngine({ db, cwd: folder.root }, "write", (engine) =>
    inLedger(engine, "write", async (sql) => {
      await sql.query("PRAGMA max_page_count = 1");
      await sql.query("INSERT INTO origins VALUES (99, 'shop', ?)", ["x".repeat(100_000)]);
    }));
  await assert.rejects(attempt, { name: "LedgerError", message: /disk is full\. Nothing was stored/ });
}, ["SQLite"]);

ledgerTest(
  "a server whose disk fills up during an import says so, and keeps nothing of it",
  async ({ add, ask, sql }) => {
    await add("r1", { a: "P" });
    await sql("CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'");
    await sql("CREATE TRIGGER no_room BEFORE INSERT ON evidence EXECUTE FUNCTION no_room()");
    await assert.rejects(add("r2", { a: "F" }), { name: "LedgerError", message: /disk is full\. Nothing was stored/ });
    assert.equal((await ask("runs")).runs.length, 1);
  },
  ["PostgreSQL"],
);

ledgerTest("no message has the password", async ({ ask, context, db }) => {
  const { host, username, password } = new URL(db);
  const urls = {
    [`postgres://${username}:hunter2@${host}/postgres`]: /Check the user and password/,
    [`postgresql://${username}@${host}/postgres?password=hunter2`]: /Check the user and password/,
    [`postgres://${username}:${password}@${host}/missing`]: /Create that database/,
    [`postgres://${username}:hunter2/hunter2@${host}/postgres`]: /percent-encode/,
    [`postgres://${username}:hunter2%zz@${host}/postgres`]: /password/,
    [`mysql://${username}:hunter2@${host}/postgres`]: /starts with postgres/,
  };
  for (const [url, advice] of Object.entries(urls)) {
    context.settings.db = url;
    const { message } = await ask("runs").then(() => assert.fail(url), (error) => error);
    assert.match(message, advice);
    assert.ok(!message.includes("hunter2") && !message.includes(password), message);
  }
}, ["PostgreSQL"]);

for (const file of readdirSync(RECORDED)) {
  ledgerTest(`the recorded ledger ${file} takes an import and still answers`, async ({ addFiles, ask, db }) => {
    copyFileSync(path.join(RECORDED, file), db);
    const report = readFileSync(path.join(ROOT, "fixtures/ledger/build-4/TEST-library.xml"));
    await addFiles("new", { "moved.xml": report }, { project: "library", at: "2026-04-01T00:00:00Z" });
    assert.partialDeepStrictEqual(await ask("compare", { baseId: "build-4", headId: "new" }), {
      counts: { persistent_failure: 3 },
      other_counts: { vanished: 0, cause_changed: 0 },
    });
    assert.partialDeepStrictEqual((await ask("test", { runId: "build-4", testId: "00f4756a9f060d448262f63b" })).test, {
      name: "capsTheFine",
      line: 9,
      seconds: 0.015,
      message: "member has no tariff",
    });
    assert.equal((await ask("timings", { runId: "build-4" })).regressions[0].name, "findsByAuthor");
    assert.partialDeepStrictEqual(await ask("summary", { runId: "build-5+arm" }), {
      tests: 2,
      verdict: "PASSED",
      retryHints: 1,
    });
    assert.equal((await ask("test", { runId: "build-5", testId: "api:Smoke.starts" })).test.retryFailures, 1);
  }, ["SQLite"]);
}

ledgerTest("a new ledger has the tables of the recorded one of its version", async ({ add, db, sql }) => {
  const schema = async () => JSON.stringify(await sql("SELECT sql FROM sqlite_master ORDER BY name"));
  await add("r1", { a: "P" });
  const fresh = await schema();
  copyFileSync(path.join(RECORDED, `version-${MIGRATIONS.length}.db`), db);
  assert.equal(await schema(), fresh, "Append a migration instead of changing one.");
}, ["SQLite"]);

/** A database with TestLedger's two tables, whose one failing test has the id that TestLedger gives it. */
function writeTestLedger(file: string, days = [1, 2]) {
  using old = new DatabaseSync(file);
  old.exec(`PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
    CREATE TABLE runs (id, project, branch, at, meta, digest, reports);
    CREATE TABLE observations (run_id, test_id, outcome, retries, payload)`);
  const blank = {
    report: "TEST-shop.xml",
    suite: "shop",
    className: "shop.PaymentTest",
    failureType: "",
    message: "",
    detail: "",
  };
  const failure = {
    failureType: "AssertionError",
    message: "a < b, DB_PASSWORD=hunter2",
    detail: "AssertionError\n\tat shop.Orders.total(Orders.kt:9)",
  };
  for (const day of days) {
    const meta = {
      id: `old-${day}`,
      project: "shop",
      branch: "main",
      commit: `c${day}`,
      at: `2025-01-0${day}T00:00:00.000000000Z`,
    };
    old.prepare("INSERT INTO runs VALUES (?, 'shop', 'main', ?, ?, 'digest', 1)").run(
      meta.id,
      meta.at,
      JSON.stringify(meta),
    );
    const results = [
      {
        ...blank,
        testId: "12e1bca22e5077c7f7be1fb7",
        name: "rejectsDuplicate",
        line: 7,
        seconds: 0.3,
        outcome: "FAILURE",
        ...failure,
      },
      {
        ...blank,
        testId: "a".repeat(24),
        name: "retries",
        line: 3,
        seconds: 1e-4,
        outcome: "PASSED",
        ...failure,
        retryFailures: 2,
      },
    ];
    for (const result of results) {
      old.prepare("INSERT INTO observations VALUES (?, ?, ?, 0, ?)").run(
        meta.id,
        result.testId,
        result.outcome,
        JSON.stringify(result),
      );
    }
  }
}

ledgerTest(
  "a TestLedger database is carried over, and its ids resolve and go on",
  async ({ addFiles, ask, context, folder }) => {
    writeTestLedger(folder.path("old.db"));
    const carry = () => ask("import", { reports: ["old.db"] });
    assert.deepEqual([(await carry()).runs.length, (await carry()).inserted], [2, false]);
    const testId = "12e1bca22e5077c7f7be1fb7";
    assert.partialDeepStrictEqual((await ask("test", { runId: "old-1", testId })).test, {
      ...{
        report: "TEST-shop.xml",
        line: 7,
        seconds: 0.3,
        outcome: "FAILURE",
        message: "a < b, DB_PASSWORD=[REDACTED]",
      },
      location: "shop/Orders.kt:9",
    });
    assert.partialDeepStrictEqual(await ask("summary", { runId: "old-2" }), { tests: 2, failed: 1, retryHints: 1 });

    await addFiles("new", {
      "elsewhere.xml": junit({ "C.rejectsDuplicate": "P" }).replace('"C"', '"shop.PaymentTest"'),
    });
    const { history } = await ask("history", { testId });
    assert.deepEqual(history.map(({ outcome }: { outcome: string }) => outcome), ["FAILURE", "FAILURE", "PASSED"]);
    context.settings.db = "old.db";
    await assert.rejects(ask("runs"), /is a TestLedger database.*ledger import/);
  },
);

ledgerTest("a carried test takes its runner's id from the first report that has it", async (ledger) => {
  const { addFiles, ask, folder } = ledger;
  writeTestLedger(folder.path("old.db"));
  await ask("import", { reports: ["old.db"] });
  const suite = junit({ "C.rejectsDuplicate": "P" }).replace('"C"', '"shop.PaymentTest"');
  await addFiles("new", { "TEST-shop.xml": `<testsuites name="jest tests">${suite}</testsuites>` });
  rmSync(folder.path("old.db"));
  writeTestLedger(folder.path("old.db"), [1, 2, 3]);
  await ask("import", { reports: ["old.db"] });
  assert.partialDeepStrictEqual(await ask("history", { testId: "12e1bca22e5077c7f7be1fb7" }), {
    test: "shop.PaymentTest rejectsDuplicate",
    observed: 4,
  });
});

ledgerTest("a reader needs USAGE and SELECT, and is told so", async ({ add, ask, context, db, sql }) => {
  await add("r1", { a: "P" });
  const url = new URL(db);
  const role = url.pathname.slice(1);
  await sql(`CREATE ROLE ${role} LOGIN PASSWORD 'reader-pw'`);
  context.settings.db = Object.assign(url, { username: role, password: "reader-pw" }).href;
  try {
    for (const right of ["USAGE ON SCHEMA", "SELECT ON ALL TABLES IN SCHEMA"]) {
      await assert.rejects(ask("runs"), /needs rights on the schema/);
      await sql(`GRANT ${right} testimony TO ${role}`);
    }
    assert.equal((await ask("runs")).runs.length, 1);
  } finally {
    for (const statement of ["DROP OWNED BY", "DROP ROLE"]) await sql(`${statement} ${role}`);
  }
}, ["PostgreSQL"]);
