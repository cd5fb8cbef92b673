import assert from "node:assert/strict";
import { junit, type Ledger, ledgerTest, type Results } from "../support/ledger.ts";

const PR = { branch: "fix" };
const QUARANTINE = "testimony-quarantine.yaml";

/** The exit code, then each decision's kind and test. Every decision must cite something. */
async function judge({ ask }: Ledger, run: string, input = {}) {
  const { exit_code, decisions } = await ask("gate", { run, ...input });
  for (const { evidence } of decisions) assert.match(evidence[0], /^testimony:\/\/ledger\/runs\//);
  return [exit_code, ...decisions.map(({ kind, test }: Record<string, string>) => `${kind} ${test ?? ""}`.trim())];
}

ledgerTest("only what is the run's own fault blocks it", async (ledger) => {
  const base = { ok: "P", spare: "P", old: "F", off: "S" };
  await ledger.add("base", base);
  const cases: [Results, object, ...(string | number)[]][] = [
    [{}, {}, 0, "known_failure Shop.old"],
    [{ old: "P", spare: "-" }, {}, 0],
    [{ old: "P", ok: "R" }, {}, 0],
    [{ old: "P", ok: "F" }, {}, 1, "regression Shop.ok"],
    [{ old: "P", off: "E", added: "F" }, {}, 1, "new_failure Shop.off", "new_failure Shop.added"],
    [{ old: "G" }, {}, 1, "cause_changed Shop.old"],
    [{ old: "-" }, {}, 1, "failing_test_removed Shop.old"],
    [{ old: "S" }, {}, 1, "failing_test_skipped Shop.old"],
    [{ old: "P" }, { exit_code: 2 }, 3, "incomplete"],
    [{}, { exit_code: 1 }, 0, "known_failure Shop.old"],
    [{}, { exit_code: 137 }, 3, "incomplete", "known_failure Shop.old"],
    [{ old: "-" }, { shard: "1/2" }, 3, "incomplete"],
    [{ old: "-", ok: "F" }, { shard: "1/2" }, 1, "regression Shop.ok", "incomplete"],
    [{ ok: "-", spare: "-", old: "-", off: "-" }, {}, 3, "empty"],
  ];
  for (const [index, [changes, flags, ...expected]] of cases.entries()) {
    await ledger.add(`pr${index}`, { ...base, ...changes }, { ...PR, ...flags });
    assert.deepEqual(await judge(ledger, `pr${index}`), expected, JSON.stringify([changes, flags]));
  }
  assert.deepEqual(await judge(ledger, "pr0", { baseline_branch: "develop" }), [1, "new_failure Shop.old"]);
});

ledgerTest("pytest's exit code shows an interruption that its JUnit file does not", async (ledger) => {
  const files = { "junit.xml": junit({ "test_a.test_x": "F" }).replace('name="shop"', 'name="pytest"') };
  await ledger.addFiles("base", files);
  for (const exit_code of [1, 2]) await ledger.addFiles(`pr${exit_code}`, files, { ...PR, exit_code });
  assert.deepEqual([(await judge(ledger, "pr1"))[0], (await judge(ledger, "pr2"))[0]], [0, 3]);
});

ledgerTest("deleting a failing test does not pass for a fix when another test takes its place", async (ledger) => {
  const twins = (...bodies: string[]) => ({
    "a.xml": `<testsuite>${bodies.map((body) => `<testcase name="adds">${body}</testcase>`).join("")}</testsuite>`,
  });
  await ledger.addFiles("twins", twins("<failure/>", ""));
  await ledger.addFiles("deleted", twins(""), PR);
  await ledger.addFiles("fixed", twins("", ""), PR);
  assert.deepEqual(await judge(ledger, "deleted"), [1, "failing_test_removed adds"]);
  assert.deepEqual(await judge(ledger, "fixed"), [0]);
  const countsOf = async (headId: string) => (await ledger.ask("compare", { baseId: "twins", headId })).counts;
  assert.deepEqual([await countsOf("deleted"), await countsOf("fixed")], [{ not_observed: 1 }, { recovered: 1 }]);

  await ledger.add("errors", { "Pay.charges": "E", "Stock.initializationError": "E" });
  await ledger.add("replaced", { "Pay.other": "P", "Stock.counts": "P" }, PR);
  assert.deepEqual(await judge(ledger, "replaced"), [1, "failing_test_removed Pay.charges"]);
});

ledgerTest("a shard that is run again without its failing test leaves the verdict open", async (ledger) => {
  await ledger.add("base", { a: "P", b: "P", c: "P" });
  await ledger.add("pr", { a: "P" }, { ...PR, shard: "1/2" });
  for (const [b, code] of [["F", 1], ["-", 3], ["S", 3], ["P", 0]] as const) {
    await ledger.add("pr", { b, c: "P" }, { ...PR, shard: "2/2" });
    assert.equal((await judge(ledger, "pr"))[0], code, b);
  }
});

ledgerTest("a run that stopped at an excused failure leaves the verdict open", async (ledger) => {
  await ledger.add("base", { a: "P", old: "F", y: "P", z: "P" });
  await ledger.add("stopped", { a: "P", old: "F" }, PR);
  assert.deepEqual(await judge(ledger, "stopped"), [3, "incomplete Shop.y", "known_failure Shop.old"]);
  ledger.folder.write({ [QUARANTINE]: "- { test: y, reason: Removed with z, until: 2999-01-01 }" });
  assert.equal((await judge(ledger, "stopped"))[0], 0);
});

ledgerTest("a pass warns of the tests that were lost and the variants that were not judged", async ({ add, ask }) => {
  await add("base", { a: "P", b: "P", c: "P" });
  await add("pr", { a: "P", c: "S" }, PR);
  await add("pr", { a: "F" }, { ...PR, variant: "arm" });
  const { exit_code, warnings } = await ask("gate", { run: "pr" });
  assert.match(`${exit_code} ${warnings}`, /^0 .*pr\+arm.*gone: 1 test, such as Shop\.b.*skipped: 1 test.*Shop\.c/);
});

ledgerTest("a module that is gone leaves the verdict open, and one that moved does not", async (ledger) => {
  const api = junit({ "Api.gets": "P", "Api.puts": "P" });
  const web = junit({ "Web.draws": "P", "Web.clicks": "P" });
  await ledger.addFiles("base", { "api/target/a.xml": api, "web/target/a.xml": web });
  await ledger.addFiles("gone", { "api/target/a.xml": api }, PR);
  await ledger.addFiles("moved", { "one/a.xml": api, "two/a.xml": web.replaceAll("Web", "Site") }, PR);
  assert.deepEqual([await judge(ledger, "gone"), await judge(ledger, "moved")], [[3, "module_gone"], [0]]);
  ledger.folder.write({ [QUARANTINE]: "- { test: web, reason: Retired, until: 2999-01-01 }" });
  assert.deepEqual(await judge(ledger, "gone"), [0, "quarantined"]);
});

ledgerTest("pytest files: a mended collection error passes; a lost file or a terse log does not", async (ledger) => {
  const log = (lines: string[], closing: string) => ({
    "pytest.log": ["=== test session starts ===", "collected 2 items", "", ...lines, `=== ${closing} in 0.10s ===`, ""]
      .join("\n"),
  });
  const [a, b, c] = ["test_a.py::test_x", "test_b.py::test_y", "test_a.py::test_z"].map((id) => `${id} PASSED [ 50%]`);
  const errors = ["=== ERRORS ===", "___ ERROR collecting test_b.py ___", "E   ImportError: no"];
  const summary = ["=== short test summary info ===", "ERROR test_b.py - ImportError: no"];
  await ledger.addFiles("broken", log([a, ...errors, ...summary], "1 passed, 1 error"));
  await ledger.addFiles("mended", log([a, b], "2 passed"));
  await ledger.addFiles("lost", log([a, c], "2 passed"), PR);
  await ledger.add("failing", { old: "F" }, { branch: "red" });
  await ledger.addFiles("terse", log([".. [100%]"], "2 passed"), PR);
  assert.deepEqual([await judge(ledger, "mended"), await judge(ledger, "lost")], [[0], [3, "module_gone"]]);
  assert.deepEqual(await judge(ledger, "terse", { baseline_branch: "red" }), [3, "unnamed_tests Shop.old"]);
});

ledgerTest("the baseline is the complete run at the nearest ancestor, else the newest earlier one", async (ledger) => {
  const { folder, add, ask } = ledger;
  folder.git("init", "-b", "main");
  function commit(message: string) {
    folder.git("commit", "--allow-empty", "-m", message);
    return folder.git("rev-parse", "HEAD");
  }
  const [first, fork, later] = ["first", "fork", "later"].map(commit);
  folder.git("checkout", "-b", "fix", fork);
  await add("first", { a: "P" }, { commit: first.slice(0, 8) });
  await add("fork", { a: "P" }, { commit: fork, exit_code: 1 });
  await add("later", { a: "F" }, { commit: later });
  await add("pr", { a: "F" }, { ...PR, commit: commit("change") });
  await add("elsewhere", { a: "F" }, { ...PR, commit: "f".repeat(40) });
  await add("again", { a: "F" }, { commit: later });
  async function baselineOf(run: string) {
    const { baseline, exit_code, summary } = await ask("gate", { run });
    assert.ok(summary.includes(baseline.id));
    return [baseline.id, baseline.chosen_by, exit_code];
  }
  assert.deepEqual(await baselineOf("pr"), ["first", "nearest_ancestor", 1]);
  assert.deepEqual(await baselineOf("elsewhere"), ["later", "newest_earlier", 0]);
  assert.deepEqual(await baselineOf("again"), ["first", "nearest_ancestor", 1]);
});

ledgerTest("flakiness excuses nothing, but its suggested quarantine does until it expires", async (ledger) => {
  await ledger.addHistory({ flaky: "FPFP", "Other.flaky": "PPPP" });
  await ledger.add("pr", { flaky: "F", "Other.flaky": "P" }, PR);
  const { exit_code, decisions: [{ suggested_quarantine }] } = await ledger.ask("gate", { run: "pr" });
  assert.deepEqual([exit_code, suggested_quarantine.reason], [1, "intermittent: failed in 2 of 4 earlier runs"]);

  async function withEntry(changes: object) {
    ledger.folder.write({ [QUARANTINE]: JSON.stringify([{ ...suggested_quarantine, ...changes }]) });
    const { exit_code, decisions, warnings } = await ledger.ask("gate", { run: "pr" });
    return `${exit_code} ${decisions[0].reason} ${warnings}`;
  }
  assert.match(await withEntry({}), /^0 .*Quarantined until .*testimony-quarantine\.yaml:1/);
  assert.match(await withEntry({ until: "2020-01-01" }), /^1 .*quarantine ended on 2020-01-01/);
  assert.match(await withEntry({ test: "flaky" }), /^1 .*2 tests are called flaky/);
  for (const changes of [{ until: undefined }, { until: "soon" }, { reason: " " }, { untill: "2999-01-01" }]) {
    await assert.rejects(withEntry(changes), { name: "ConfigParseError", message: /^testimony-quarantine\.yaml:1: / });
  }
  for (const empty of ["", "# none\n", "quarantine: []", "quarantine:\n"]) {
    ledger.folder.write({ [QUARANTINE]: empty });
    assert.equal((await judge(ledger, "pr"))[0], 1);
  }
});
