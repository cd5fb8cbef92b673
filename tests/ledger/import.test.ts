import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { groupFailures } from "../../src/analysis/groups.ts";
import { readStoredRun } from "../../src/ledger/stored-run.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { dayOf, junit, ledgerTest, namesOf } from "../support/ledger.ts";

ledgerTest("an import is idempotent, and a stored run is never overwritten", async ({ add, ask }) => {
  const at = "2026-10-30T14:00:00.5+02:00";
  const results = { a: "P", b: "F", c: "E", d: "S", e: "R" };
  const first = await add("b1", results, { at });
  const run = { id: "b1", project: "shop", branch: "main", commit: "c-b1", at: "2026-10-30T12:00:00.500000000Z" };
  assert.deepEqual([first.run, first.inserted, first.reports, first.tests], [run, true, 1, 5]);
  assert.deepEqual(await add("b1", results, { at }), { ...first, inserted: false });
  assert.equal((await add("b1", results, { at: undefined })).inserted, false);

  await assert.rejects(add("b1", { ...results, b: "P" }, { at }), {
    name: "RunConflictError",
    message: /different reports/,
  });
  for (const other of [{ commit: "x" }, { branch: "x" }, { project: "x" }, { at: dayOf(1) }, { shard: "1/1" }]) {
    await assert.rejects(add("b1", results, { at, ...other }), { name: "RunConflictError" });
  }
  assert.deepEqual(await ask("summary", { runId: "b1" }), {
    ...{ run, tests: 5, passed: 2, failed: 2, skipped: 1, retryHints: 1 },
    ...{ verdict: "FAILED", complete: true, warnings: [] },
  });
});

ledgerTest("bad labels and broken reports store nothing", async ({ add, addFiles, ask }) => {
  const branch = "feature/größe#12'; DROP TABLE runs; ?@{x}";
  await add("ok", { a: "P" }, { branch });
  for (
    const flags of [{ at: "2026-02-30T00:00:00Z" }, { at: "2026-01-01T00:00:00" }, { shard: "0/2" }, { shard: "3/2" }, {
      branch: "a\nb",
    }]
  ) {
    await assert.rejects(add("bad", { a: "P" }, flags), { name: "UsageError" });
  }
  await assert.rejects(add("no spaces", { a: "P" }), { name: "UsageError" });
  await assert.rejects(
    addFiles("bad", { "a.xml": junit({ a: "P" }), "b.xml": "<testsuite><testcase name=" }),
    /b\.xml/,
  );
  await assert.rejects(ask("summary", { runId: "bad" }), { name: "RunNotFoundError" });
  assert.equal((await ask("runs", { project: "shop", branch })).runs[0].run.branch, branch);
});

ledgerTest(
  "evidence cites the report, outlives it, keeps the tail and the output, and has no secret",
  async (ledger) => {
    const frames = "\tat shop.Deep.call(Deep.java:1)\n".repeat(2000);
    await ledger.addFiles("r1", {
      "unit/TEST-pay.xml": `<testsuite name="pay">
      <testcase classname="Pay" name="ok[token=hunter1]"><system-out>passing output</system-out></testcase>
      <testcase classname="Pay" name="ok[token=hunter2]"/>
      <testcase classname="Pay" name="charges" time="0.25"><failure type="IOException" message="DB_PASSWORD=hunter3"
        >IOException: postgres://ann:hunter4@db\n${frames}the last line</failure><system-out>Bearer hunter5 sent</system-out>
      </testcase></testsuite>`,
    });
    rmSync(ledger.folder.path("reports-1"), { recursive: true });
    const { evidence, test } = await ledger.ask("test", { runId: "r1", testId: "charges" });
    assert.equal(evidence, `testimony://ledger/runs/r1/tests/${test.testId}`);
    assert.deepEqual(
      [
        test.report,
        test.line,
        test.suite,
        test.className,
        test.outcome,
        test.seconds,
        test.failureType,
        test.truncated,
      ],
      ["unit/TEST-pay.xml", 4, "pay", "Pay", "FAILURE", 0.25, "IOException", true],
    );
    assert.deepEqual([test.message, test.stdout], ["DB_PASSWORD=[REDACTED]", "Bearer [REDACTED] sent"]);
    assert.ok(test.detail.length < 12_100 && test.detail.endsWith("the last line"));
    assert.equal((await ledger.ask("test", { runId: "r1", testId: test.testId, max_chars: 0 })).test.truncated, false);

    assert.equal((await ledger.sql("SELECT * FROM tests")).length, 3);
    for (const table of ["runs", "parts", "tests", "origins", "evidence"]) {
      assert.doesNotMatch(JSON.stringify(await ledger.sql(`SELECT * FROM ${table}`)), /hunter|passing output/);
    }
  },
);

ledgerTest("a stored run reads back as it was read, with triage's groups", async ({ add, ask, db, folder }) => {
  const many = Object.fromEntries(Array.from({ length: 2500 }, (_, index) => [`t${index}`, index / 1000]));
  await add("r1", { a: "G", b: "G", c: "F", d: "S", ...many });
  const { run } = await readReports(["reports-1"], { cwd: folder.root });
  const stored = await readStoredRun("r1", { db, cwd: folder.root });
  assert.deepEqual(
    JSON.parse(JSON.stringify([stored.counts, stored.tests])),
    JSON.parse(JSON.stringify([run.counts, run.tests])),
  );

  const { groups, totalGroups, nextOffset } = await ask("failures", { runId: "r1", limit: 1 });
  assert.deepEqual([groups[0].fingerprint, groups[0].count, totalGroups, nextOffset], [
    groupFailures(run)[0].fingerprint,
    2,
    2,
    1,
  ]);
  assert.deepEqual(namesOf(groups[0].examples), ["a", "b"]);
});

ledgerTest("a pytest test has the className of its JUnit file, whichever format it came in", async (ledger) => {
  await ledger.addFiles("r1", { "results.json": `{"tests/test_a.py::TestB::test_c[x.py::y]": "pass"}` });
  const { tests } = await ledger.ask("find", { query: "test_c" });
  assert.equal(tests[0].className, "tests.test_a.TestB");
});

ledgerTest("odd names survive, and repeats stay apart", async ({ addFiles, ask }) => {
  const statuses = `{"a\\u0000b":"pass","ab":"fail","__proto__":"pass","\\ud800":"pass","${"x".repeat(9000)}":"pass"}`;
  await addFiles("r1", { "results.json": statuses });
  await addFiles("r2", { "results.json": statuses });
  assert.deepEqual((await ask("compare", { baseId: "r1", headId: "r2" })).other_counts.vanished, 0);
  assert.equal((await ask("stability", { runId: "r2" })).totalTests, 5);
  await addFiles("r3", {
    "a.xml": `<testsuite><testcase name="same"/><testcase name="same"><failure/></testcase></testsuite>`,
  });
  await assert.rejects(ask("test", { runId: "r3", testId: "nothing" }), { name: "TestNotFoundError" });
  assert.equal((await ask("find", { query: "same" })).total_tests, 2);
  const suite = (repeats: number) =>
    `<testsuite>${'<testcase name="twin"><failure/></testcase>'.repeat(repeats)}</testsuite>`;
  for (const id of ["r4", "r5"]) await addFiles(id, { "a/1.xml": suite(2), "a/2.xml": suite(1), "b/1.xml": suite(1) });
  assert.deepEqual((await ask("compare", { baseId: "r4", headId: "r5" })).counts, { persistent_failure: 4 });
});

ledgerTest(
  "a test keeps its id when it moves, and equal names in two modules stay two tests",
  async ({ addFiles, ask }) => {
    const idOf = async (runId: string, testId: string) => (await ask("test", { runId, testId })).test.testId;
    const [api, web] = ["api", "web"].map((module) => `${module}/build/test-results/TEST-shop.xml`);
    await addFiles("r1", { [api]: junit({ works: "F" }), "shard-1/a.xml": junit({ moves: "P" }) });
    const [works, moves] = [await idOf("r1", "works"), await idOf("r1", "moves")];
    await addFiles("r2", {
      [api]: junit({ works: "F" }),
      [web]: junit({ works: "P" }),
      "shard-2/b.xml": junit({ moves: "P" }),
    });
    await addFiles("r3", { [web]: junit({ works: "P" }), "shard-1/c.xml": junit({ moves: "P" }) });

    assert.deepEqual([await idOf("r2", "api:Shop.works"), await idOf("r3", "moves")], [works, moves]);
    await assert.rejects(idOf("r2", "works"), {
      name: "AmbiguousTestNameError",
      message: /api:Shop.works.*web:Shop.works/,
    });
    assert.equal((await ask("test", { runId: "r3", testId: "works" })).test.test, "web:Shop.works");
    assert.deepEqual((await ask("compare", { baseId: "r1", headId: "r2" })).counts, { persistent_failure: 1 });
    assert.deepEqual((await ask("compare", { baseId: "r2", headId: "r3" })).counts, { not_observed: 1 });
  },
);

ledgerTest(
  "a run is incomplete until all shards arrive, and a shard's latest attempt counts",
  async ({ add, addFiles, ask }) => {
    const summary = () => ask("summary", { runId: "r" });
    assert.deepEqual((await add("r", { a: "P" }, { shard: "1/3" })).shard, {
      index: 1,
      total: 3,
      attempt: 1,
      missing: [2, 3],
    });
    assert.equal((await summary()).verdict, "INCOMPLETE");
    await add("r", { b: "F", dropped: "P" }, { shard: "2/3" });
    await add("r", { c: "P", a: "P" }, { shard: "3/3" });
    assert.partialDeepStrictEqual(await summary(), { verdict: "FAILED", complete: true, tests: 4 });

    assert.equal((await add("r", { b: "P" }, { shard: "2/3" })).shard.attempt, 2);
    assert.equal((await add("r", { b: "F", dropped: "P" }, { shard: "2/3" })).inserted, false);
    assert.partialDeepStrictEqual(await summary(), { verdict: "PASSED", tests: 3, retryHints: 1 });
    const { test } = await ask("test", { runId: "r", testId: "b" });
    assert.deepEqual(test.earlier_attempts, [{ attempt: 1, outcome: "FAILURE", cause: "AssertionError: wrong total" }]);
    await assert.rejects(add("r", { d: "P" }, { shard: "1/4" }), { name: "RunConflictError" });

    await addFiles("m", { "api/target/a.xml": junit({ works: "F" }) }, { shard: "1/2" });
    await addFiles("m", { "web/target/a.xml": junit({ works: "P" }) }, { shard: "2/2" });
    assert.partialDeepStrictEqual(await ask("summary", { runId: "m" }), { tests: 2, failed: 1 });
  },
);

ledgerTest("variants keep the legs of a matrix apart", async ({ add, ask }) => {
  await add("b1", { a: "P" }, { variant: "linux" });
  assert.equal((await ask("summary", { runId: "b1" })).run.id, "b1+linux");
  await add("b1", { a: "F" }, { variant: "windows, 3.12" });
  await add("b2", { a: "P" }, { variant: "linux" });
  await assert.rejects(ask("summary", { runId: "b1" }), /b1\+linux, b1\+windows/);
  await assert.rejects(ask("history", { testId: "a" }), /--variant/);
  await assert.rejects(ask("compare", { baseId: "b1+windows, 3.12", headId: "b2" }), /different variants/);
  assert.partialDeepStrictEqual(await ask("history", { testId: "a", variant: "linux" }), {
    observed: 2,
    transitions: 0,
  });
  assert.equal((await ask("runs")).runs.length, 3);
});

ledgerTest(
  "prune applies both rules to each branch, and what stays is whole",
  async ({ add, addHistory, ask, sql }) => {
    await addHistory({ a: "FPFP", old: "PP--" });
    await add("side", { a: "P" }, { branch: "side" });
    await add("today", { a: "P" }, { at: undefined });
    await assert.rejects(ask("prune"), { name: "UsageError" });
    assert.deepEqual((await ask("prune", { keep: 0, older_than: "1d", branch: "main", dry_run: true })).removed_runs, [
      "r4",
      "r3",
      "r2",
      "r1",
    ]);
    assert.deepEqual(await ask("prune", { keep: 3 }), {
      dry_run: false,
      removed: 2,
      kept: 4,
      removed_runs: ["r2", "r1"],
    });
    assert.deepEqual(namesOf(await sql("SELECT name FROM tests")), ["a"]);
    assert.equal((await sql("SELECT * FROM evidence")).length, 1);
    assert.equal((await ask("test", { runId: "r3", testId: "a" })).test.message, "wrong total");
  },
);
