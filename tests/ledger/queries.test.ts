import assert from "node:assert/strict";
import { groupFailures } from "../../src/analysis/groups.ts";
import { historyOfGroups } from "../../src/ledger/group-history.ts";
import { ledgerReportData } from "../../src/operations/ledger/report-data.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { dayOf, junit, ledgerTest, namesOf } from "../support/ledger.ts";

type Row = Record<string, string>;

ledgerTest("runs are listed newest first, by branch, in pages", async ({ add, ask }) => {
  for (const [id, day] of [["b", 2], ["a", 1], ["C", 2], ["d", 3]] as const) {
    await add(id, { a: "P" }, { at: dayOf(day) });
  }
  await add("side", { a: "P" }, { branch: "side" });
  const page = async (offset: number) => {
    const { runs, nextOffset } = await ask("runs", { project: "shop", branch: "main", limit: 2, offset });
    return [...runs.map(({ run }: { run: Row }) => run.id), nextOffset];
  };
  assert.deepEqual([await page(0), await page(2), await page(9)], [["d", "b", 2], ["C", "a", null], [null]]);
  await assert.rejects(ask("runs"), /--branch.*main, side/);
  await assert.rejects(ask("runs", { limit: 51 }), { name: "UsageError" });
});

ledgerTest("every pair of outcomes is compared by the table", async ({ addHistory, ask }) => {
  const pairs = [..."PFS-"].flatMap((before) => [..."PFS-"].map((after) => before + after));
  await addHistory({ ...Object.fromEntries(pairs.map((pair) => [pair, pair])), PE: "PE", FG: "FG" });
  const result = await ask("compare", { baseId: "r1", headId: "r2" });
  assert.deepEqual(Object.fromEntries(result.changes.map(({ name, kind }: Row) => [name, kind])), {
    "SF": "failed_after_skip",
    "-F": "new_failure",
    "F-": "not_observed",
    "FS": "now_skipped",
    "FF": "persistent_failure",
    "FG": "persistent_failure",
    "FP": "recovered",
    "PF": "regression",
    "PE": "regression",
  });
  const order = result.changes.map(({ kind, testId }: Row) => `${kind} ${testId}`);
  assert.deepEqual(order, order.toSorted());
  assert.deepEqual([result.vanished, result.newly_skipped, result.cause_changed].map(namesOf), [["P-"], ["PS"], [
    "FG",
  ]]);
  const { testId, before, after, evidence } = result.changes[2];
  assert.deepEqual([before, after, evidence], ["FAILURE", null, [`testimony://ledger/runs/r1/tests/${testId}`]]);

  const page = await ask("compare", { baseId: "r1", headId: "r2", offset: 6, limit: 2 });
  assert.deepEqual([page.changes, page.counts, page.nextOffset], [result.changes.slice(6, 8), result.counts, 8]);
  await assert.rejects(ask("compare", { baseId: "r2", headId: "r1" }), /must be older/);
  await assert.rejects(ask("compare", { baseId: "r1", headId: "r1" }), /two different runs/);
});

ledgerTest("a branch compares with main, and an incomplete run recovers nothing", async ({ add, ask }) => {
  await add("pr", { a: "P", b: "P" }, { branch: "fix" });
  await add("main", { a: "F", b: "P" });
  await add("cut", { a: "P" }, { exit_code: 137 });
  await add("other", { a: "P" }, { project: "other" });
  assert.deepEqual((await ask("compare", { baseId: "main", headId: "pr" })).counts, { recovered: 1 });
  const cut = await ask("compare", { baseId: "main", headId: "cut" });
  assert.deepEqual([cut.counts, cut.vanished, cut.head_complete], [{ passed_in_incomplete_run: 1 }, [], false]);
  assert.equal((await ask("history", { project: "shop", branch: "main", testId: "a" })).assessment, "unconfirmed");
  await assert.rejects(ask("compare", { baseId: "main", headId: "other" }), /different projects/);
});

ledgerTest("fingerprints stored under an older rule are computed again", async ({ addHistory, ask, sql }) => {
  await addHistory({ a: "F" });
  const before = (await ask("test", { runId: "r1", testId: "a" })).test.fingerprint;
  await sql("UPDATE evidence SET fingerprint = 'stale', rule = 0");
  assert.equal((await ask("test", { runId: "r1", testId: "a" })).test.fingerprint, before);
});

ledgerTest("gaps, skips and equal times break a history's transitions", async ({ addHistory, ask }) => {
  await addHistory(
    { flips: "PFPPP", gaps: "P-FSP", tied: "PPPFP", early: "P----" },
    (run) => ({ at: dayOf(Math.min(run, 4)) }),
  );
  const history = (testId: string, window?: number) => ask("history", { testId, window });
  assert.partialDeepStrictEqual(await history("flips"), { scope: "shop / main", transitions: 2, intermittent: true });
  assert.partialDeepStrictEqual(await history("flips", 4), { observed: 4, transitions: 1, intermittent: false });
  assert.equal((await history("tied")).transitions, 1);
  const gaps = await history("Shop.gaps");
  assert.deepEqual([gaps.transitions, gaps.missing], [0, 1]);
  assert.deepEqual(gaps.history.map(({ outcome }: Row) => outcome), ["PASSED", null, "FAILURE", "SKIPPED", "PASSED"]);
  await assert.rejects(history("early", 4), { name: "TestNotFoundError" });
});

ledgerTest("stability tells strong signs from a test that broke and was fixed", async ({ add, addHistory, ask }) => {
  await addHistory(
    {
      often: "PFPFPP",
      fixed: "PFFPPP",
      retried: "PPRPPP",
      rerun: "FFFFFP",
      broke: "PPPFFF",
      steady: "PPPPPP",
      young: "----PP",
    },
    (run) => ({ commit: `c${Math.min(run, 5)}` }),
  );
  const result = await ask("stability", { runId: "r6" });
  assert.partialDeepStrictEqual(result, {
    totalTests: 7,
    intermittentTests: 2,
    retryRecoveryTests: 1,
    shortHistoryTests: 1,
  });
  assert.deepEqual(result.candidates.map(({ name, signals, assessment }: Row) => [name, ...signals, assessment]), [
    ["often", "INTERMITTENT_OUTCOMES", "intermittent"],
    ["fixed", "INTERMITTENT_OUTCOMES", "broke_then_fixed"],
    ["retried", "PASSED_AFTER_RETRY", "flaky"],
  ]);
  assert.deepEqual(
    result.flaky.map((
      { test, strong_signs, outcomes, failure_rate }: Row,
    ) => [test, ...strong_signs, outcomes, failure_rate]),
    [
      ["Shop.rerun", "passed_and_failed_on_one_commit", "FFFFFP", 0.8333],
      ["Shop.retried", "passed_on_retry", "PPRPPP", 0.1667],
      ["Shop.often", "PFPFPP", 0.3333],
    ],
  );
  assert.deepEqual(result.candidates[0].failure_rate_interval, { low: 0.0967, high: 0.7001 });
  assert.deepEqual(namesOf((await ask("stability", { runId: "r6", minTransitions: 4 })).candidates), [
    "often",
    "retried",
  ]);
  await assert.rejects(ask("stability", { runId: "r6", window: 3, minTransitions: 3 }), { name: "UsageError" });

  const again = () => ask("stability", { runId: "r6", offset: 2, snapshot: result.snapshot });
  await add("newer", { often: "F" });
  assert.deepEqual(namesOf((await again()).candidates), ["retried"]);
  await add("backfill", { often: "F" }, { at: dayOf(0) });
  await assert.rejects(again(), { name: "SnapshotChangedError" });
});

ledgerTest("timings follow the median rule to its boundaries", async ({ addHistory, ask }) => {
  await addHistory({
    exactly: [0.2, 0.2, 0.2, 0.2, 0.3],
    justUnder: [0.2, 0.2, 0.2, 0.2, 0.299999],
    evenMedian: [1, 2, 4, 90, 4.5],
    smallShare: [1, 1, 1, 1, 1.499],
    smallStep: [0.01, 0.01, 0.01, 0.01, 0.109],
    fewSamples: ["F", "R", 0, 0.1, 9],
    failsNow: [0.001, 0.001, 0.001, 0.001, "F"],
  });
  const result = await ask("timings", { runId: "r5" });
  assert.partialDeepStrictEqual(result, {
    ...{
      status: "REGRESSIONS",
      totalTests: 7,
      eligibleTests: 6,
      evaluatedTests: 5,
      insufficientSamples: 1,
      ignoredTests: 1,
    },
  });
  assert.deepEqual(
    result.regressions.map((row: Row) => [row.name, row.headSeconds, row.medianSeconds, row.increaseSeconds]),
    [
      ["evenMedian", 4.5, 3, 1.5],
      ["exactly", 0.3, 0.2, 0.1],
    ],
  );
  assert.deepEqual(result.regressions[0].samples.map(({ runId, seconds }: Row) => `${runId} ${seconds}`), [
    "r4 90",
    "r3 4",
    "r2 2",
    "r1 1",
  ]);
  assert.deepEqual(namesOf((await ask("timings", { runId: "r5", window: 3 })).regressions), ["exactly"]);
  assert.equal((await ask("timings", { runId: "r5", minIncreaseMs: 5000 })).status, "INSUFFICIENT_DATA");
  await assert.rejects(ask("timings", { runId: "r5", minIncreaseMs: 1, snapshot: result.snapshot }), {
    name: "SnapshotChangedError",
  });
  await assert.rejects(ask("timings", { runId: "r5", window: 3, minSamples: 4 }), { name: "UsageError" });
});

ledgerTest(
  "a branch borrows a timing baseline, and an incomplete run is never clear",
  async ({ add, addHistory, ask }) => {
    await addHistory({ a: [1, 1, 1, 1] });
    await add("pr", { a: 2 }, { branch: "fix" });
    await add("cut", { a: 1 }, { shard: "1/2" });
    const status = async (runId: string, baseline_branch?: string) =>
      (await ask("timings", { runId, baseline_branch })).status;
    assert.deepEqual(
      [await status("r3"), await status("r4"), await status("pr"), await status("pr", "main"), await status("cut")],
      ["INSUFFICIENT_DATA", "CLEAR", "INSUFFICIENT_DATA", "REGRESSIONS", "INSUFFICIENT_DATA"],
    );
  },
);

ledgerTest("find lists branches, and searches names and failures as plain text", async ({ add, ask }) => {
  await add("r1", { Größe: "P", pays: "G" });
  await add("r2", { Größe: "S", pays: "P" }, { branch: "side" });
  const { projects } = await ask("find");
  assert.deepEqual(projects[0].branches.map(({ branch, runs, latest_run }: Row) => [branch, runs, latest_run]), [[
    "side",
    1,
    "r2",
  ], ["main", 1, "r1"]]);
  assert.partialDeepStrictEqual((await ask("find", { query: "GRÖß" })).tests, [{
    matched: "name",
    last_seen: { runId: "r2", outcome: "SKIPPED" },
  }]);
  assert.partialDeepStrictEqual((await ask("find", { query: "no answer" })).tests, [
    { name: "pays", matched: "failure", excerpt: "TimeoutException: no answer", last_seen: { runId: "r1" } },
  ]);
  for (const question of [{ query: "%" }, { query: "no answer", branch: "side" }]) {
    assert.equal((await ask("find", question)).total_tests, 0);
  }
});

ledgerTest("failure groups are marked new, known or flaky", async ({ addHistory, db, folder }) => {
  folder.write({ "now.xml": junit({ fresh: "F", old: "F", flaky: "F", back: "F", flakyOtherwise: "G", unseen: "F" }) });
  const groups = groupFailures((await readReports(["now.xml"], { cwd: folder.root })).run);
  async function marks(runId?: string) {
    const found = await historyOfGroups(groups, { db, cwd: folder.root, runId });
    return found && Object.fromEntries(found.map(({ status, since, last_seen }, index) => {
      return [
        groups[index].tests[0].name,
        [status, since?.run, since?.commit, last_seen?.run].filter(Boolean).join(" "),
      ];
    }));
  }
  assert.equal(await marks(), null);
  await addHistory({ fresh: "PPPPP", old: "PFF-F", flaky: "FPFPP", back: "PFPPP", flakyOtherwise: "FPFPP" });
  assert.deepEqual(await marks(), {
    fresh: "new",
    old: "known r2 c-r2",
    flaky: "flaky r3",
    back: "new r2",
    flakyOtherwise: "new",
    unseen: "new",
  });
  assert.equal((await marks("r2"))?.old, "new");
});

ledgerTest(
  "a report gets the runs, flaky tests, slower tests and verdict",
  async ({ add, addHistory, context, folder }) => {
    await addHistory({ flaky: "PRFP", slow: [1, 1, 1, 1] });
    await add("pr", { flaky: "F", slow: 3 }, { branch: "fix" });
    const { run } = await readReports(["reports-5"], { cwd: folder.root });
    const { history, gate, base } = await ledgerReportData({ run, runId: "pr" }, context);
    assert.deepEqual(history?.runs.map(({ id }) => id), ["r1", "r2", "r3", "r4", "pr"]);
    assert.deepEqual(history?.flaky, [{
      test: "Shop.flaky",
      outcomes: ["passed", "retried", "failed", "passed", "failed"],
    }]);
    assert.deepEqual(history?.slower, [{
      test: "Shop.slow",
      duration_ms: 3000,
      median_ms: 1000,
      samples_ms: [1000, 1000, 1000, 1000],
    }]);
    assert.deepEqual([gate?.exit_code, base?.label], [1, "r4 on main"]);
    const unstored = await ledgerReportData({ run }, context);
    assert.deepEqual([unstored.history?.slower, unstored.gate], [history?.slower, undefined]);
  },
);
