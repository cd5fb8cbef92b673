import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { readStoredRun } from "../../src/ledger/stored-run.ts";
import type { TestResult } from "../../src/model/run.ts";
import { BINARY, cli, ENVIRONMENT, startCli } from "../support/binary.ts";
import { junit, type Ledger, ledgerTest } from "../support/ledger.ts";

const LABELS = ["--project", "shop", "--branch", "main", "--commit", "c1"];

function manyTests(prefix: string, count: number) {
  return junit(
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}_${index}`, index % 50 ? "P" : "F"])),
  );
}

ledgerTest("eight importers at once lose nothing, starting from no ledger", async ({ ask, db, folder }) => {
  const jobs = [1, 2, 3, 4].flatMap((
    n,
  ) => [[`own${n}`, "--id", `run${n}`], [`part${n}`, "--id", "sharded", "--shard", `${n}/4`]]);
  for (const [name] of jobs) folder.write({ [name]: manyTests(name.startsWith("own") ? "same" : name, 500) });
  const finished = await Promise.all(
    jobs.map((job) => cli(["ledger", "import", ...job, ...LABELS, "--db", db], { cwd: folder.root })),
  );
  assert.deepEqual(finished.map(({ code, stderr }) => `${code}${stderr}`), jobs.map(() => "0"));
  assert.partialDeepStrictEqual(await ask("summary", { runId: "sharded" }), {
    tests: 2000,
    failed: 40,
    complete: true,
  });
  assert.equal((await ask("history", { testId: "same_499" })).observed, 4);
});

/** Tells whether some process is inside its writing transaction. */
function watchWriters({ engine, db }: Ledger) {
  const server = engine === "PostgreSQL" ? postgres(db, { max: 1 }) : null;
  const locks =
    "pg_locks JOIN pg_database ON database = oid WHERE locktype = 'advisory' AND datname = current_database()";
  return {
    isWriting: async () =>
      server ? (await server.unsafe(`SELECT 1 FROM ${locks}`)).length > 0 : existsSync(`${db}-wal`),
    [Symbol.asyncDispose]: async () => await server?.end(),
  };
}

ledgerTest("kill -9 during an import leaves all of the run or none of it", async (ledger) => {
  const { db, folder } = ledger;
  await using writers = watchWriters(ledger);
  const outcomes = { all: 0, none: 0 };
  // The kill comes ever later after the writing starts, until one import has been cut off and one has got through.
  for (let attempt = 0; outcomes.all === 0 || outcomes.none === 0; attempt++) {
    assert.ok(attempt < 30, `The kills did not meet both cases: ${JSON.stringify(outcomes)}`);
    const delay = outcomes.none === 0 ? 0 : 5 * 3 ** outcomes.none;
    const runId = `killed-${attempt}`;
    folder.write({ "junit.xml": manyTests(runId, 4000) });
    const child = startCli(["ledger", "import", "junit.xml", "--id", runId, ...LABELS, "--db", db], {
      cwd: folder.root,
    });
    const closed = once(child, "close");
    child.stdout.resume();
    child.stderr.resume();
    while (child.exitCode === null && !await writers.isWriting()) await sleep(1);
    await Promise.race([closed, sleep(delay, null, { ref: false })]);
    child.kill("SIGKILL");
    const [code] = await closed;
    assert.ok(!code, `The import failed with ${code}`);

    const found = await readStoredRun(runId, { db, cwd: folder.root }).catch((error) => error);
    if (found instanceof Error) assert.match(found.name, /^(Run|Ledger)NotFoundError$/);
    else {assert.deepEqual([found.tests.length, found.tests.filter((test: TestResult) => test.failure).length], [
        4000,
        80,
      ]);}
    outcomes[found instanceof Error ? "none" : "all"]++;
    // The next writer meets what the kill left, and in SQLite clears the log away.
    await ledger.sql("SELECT 1");
  }
  assert.equal((await ledger.sql("SELECT test FROM tests")).length, 4000 * outcomes.all);
});

ledgerTest("an import that finds no room says so, and harms nothing", async ({ add, ask, db, folder }) => {
  await add("before", { a: "F" });
  folder.write({ "junit.xml": manyTests("t", 4000) });
  const args = ["ledger", "import", "junit.xml", "--id", "large", ...LABELS, "--db", db];
  const limited = ["-c", 'trap "" XFSZ; ulimit -f 200; exec "$0" "$@"', BINARY, ...args];
  const { status, stderr } = spawnSync("bash", limited, { cwd: folder.root, env: ENVIRONMENT, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /^error: LedgerError: .*disk (?:is|may be) full.*Nothing was stored/);
  assert.deepEqual([(await ask("runs")).runs.length, (await ask("failures", { runId: "before" })).totalGroups], [1, 1]);
  assert.equal((await cli(args, { cwd: folder.root })).code, 0);
}, process.platform === "win32" ? [] : ["SQLite"]);
