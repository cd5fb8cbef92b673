import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { DENO, ROOT } from "../../scripts/shell.ts";
import { BINARY, cli, cliJson } from "../support/binary.ts";
import { makeFolder, makeProject } from "../support/folder.ts";
import { junit, ledgerTest } from "../support/ledger.ts";
import { connect } from "../support/mcp.ts";

Deno.test("an import needs no flags in a repository or in CI, and repeating it changes nothing", async () => {
  using folder = makeFolder({ "src/code.txt": "one" });
  const cwd = folder.root;
  for (
    const command of ["init -b fix/größe#1", "add .", "commit -m first", "remote add origin git@git.test:acme/shop.git"]
  ) {
    folder.git(...command.split(" "));
  }
  async function importing(results: Record<string, string>, env = {}) {
    folder.write({ "junit.xml": junit(results) });
    return JSON.parse((await cli(["ledger", "import", "junit.xml"], { cwd, env })).stdout);
  }
  const first = await importing({ a: "F", b: "F" });
  assert.partialDeepStrictEqual(first.run, {
    project: "acme/shop",
    branch: "fix/größe#1",
    commit: folder.git("rev-parse", "HEAD"),
  });
  assert.deepEqual(await importing({ a: "F", b: "F" }), { ...first, inserted: false });
  assert.equal(folder.git("status", "--porcelain"), "?? junit.xml");

  await importing({ a: "P", b: "F" });
  folder.write({ "src/code.txt": "edited" });
  await importing({ a: "P", b: "P" });
  const assessment = async (test: string) =>
    (await cliJson(["ledger", "history", "--test", test], { cwd: folder.path("src") })).result.assessment;
  assert.deepEqual([await assessment("a"), await assessment("b")], ["flaky", "broke_then_fixed"]);

  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_RUN_ID: "7",
    GITHUB_REPOSITORY: "acme/site",
    GITHUB_SHA: "abc",
    GITHUB_REF_NAME: "main",
  };
  assert.partialDeepStrictEqual((await importing({ a: "P" }, env)).run, {
    id: "github-7-1",
    project: "acme/site",
    branch: "main",
    commit: "abc",
  });
  assert.equal((await importing({ a: "P" }, env)).inserted, false);
});

Deno.test("with no path, the last local pytest run is imported", async () => {
  using project = makeProject({ "test_a.py": "def test_a():\n    print('hello')\n    assert 1 == 2\n" });
  const cwd = project.root;
  const refused = await cli(["ledger", "import"], { cwd });
  assert.deepEqual([refused.code, /NoEvidenceError/.test(refused.stderr)], [1, true]);
  await cli(["pytest"], { cwd });
  const { result: { run } } = await cliJson(["ledger", "import"], { cwd });
  const { result } = await cliJson(["ledger", "test", "--run", run.id, "--test", "test_a"], { cwd });
  assert.partialDeepStrictEqual(result, { test: "test_a.py::test_a", outcome: "FAILURE", stdout: "hello\n" });
  const { result: { groups } } = await cliJson(["triage"], { cwd });
  assert.equal(groups[0].fingerprint, result.fingerprint);
  assert.equal((await cliJson(["ledger", "import"], { cwd })).result.inserted, false);
});

ledgerTest("commands keep their exit codes, and test names stay text", async ({ add, addHistory, db, folder }) => {
  const odd = "a|b`&lt;i&gt;&#10;::error::x";
  await addHistory({ slow: [1, 1, 1, 1, 2] });
  await add("pr", { slow: "P", [odd]: "F" }, { branch: "fix" });
  await add("cut", { slow: "P" }, { branch: "fix", shard: "1/2" });
  const run = (line: string) => cli(line.split(" "), { cwd: folder.root, env: { TESTIMONY_DB: db } });
  const expected = {
    "ledger timing-check --run r4": 0,
    "ledger timing-check --run r5": 2,
    "ledger timing-check --run r2": 3,
    "ledger timings --run r5": 0,
    "ledger summary --run nothing": 1,
    "ledger runs --limit 0": 1,
    "gate --run r5": 0,
    "gate --run cut": 3,
    "gate --run nothing": 2,
  };
  for (const [line, code] of Object.entries(expected)) assert.equal((await run(line)).code, code, line);

  const gate = await run("gate --run pr");
  const lines = gate.stdout.trim().split("\n");
  assert.deepEqual([gate.code, lines.at(-1)], [1, lines[0]]);
  assert.match(lines[0], /^BLOCKED pr: 1 blocking finding against r5/);
  assert.doesNotMatch(gate.stdout, /^\s*::error/m);
  const { stdout } = await run("ledger report --base r5 --head pr");
  assert.match(stdout, /^\| new_failure \| `` Shop\.a\\\|b`<i>.*x `` \| `testimony:\S+` \|$/m);
});

ledgerTest(
  "the server has nine read-only tools, the prompt and the resources, and sees new imports",
  async ({ add, db }) => {
    await using server = await connect(["ledger", "serve", "--db", db]);
    const { tools } = await server.client.listTools();
    assert.deepEqual([tools.length, tools.every(({ annotations }) => annotations?.readOnlyHint)], [9, true]);
    assert.match(await server.error("find_tests"), /^LedgerNotFoundError/);

    await add("ci/7+1", { a: "F" }, { variant: "node 24" });
    const { runs: [{ run }] } = await server.call("list_runs", { project: "shop", branch: "main" });
    const { groups: [{ examples: [{ testId, evidence }] }] } = await server.call("failure_groups", { runId: run.id });
    const expected = await server.call("test_evidence", { runId: run.id, testId });
    const read = async (uri: string) =>
      JSON.parse(((await server.client.readResource({ uri })).contents[0] as { text: string }).text);
    assert.deepEqual(await read(evidence), expected);
    assert.deepEqual(await read(evidence.replace("testimony://ledger/", "testledger://")), expected);
    assert.equal((await read(evidence.replace(/\/tests\/.*/, ""))).failed, 1);
    await assert.rejects(read(`${evidence}0`), /TestNotFoundError/);
    assert.match(await server.error("run_summary", { runId: run.id, extra: 1 }), /^UsageError/);

    const { messages } = await server.client.getPrompt({
      name: "triage-tests",
      arguments: { project: "shop", branch: "main" },
    });
    const unmentioned = tools.map(({ name }) => name).filter((name) => !JSON.stringify(messages).includes(name));
    assert.deepEqual(unmentioned, ["run_summary", "find_tests"]);
  },
);

Deno.test("a database URL in the wrong place is not quoted with its password", async () => {
  using folder = makeFolder();
  const url = "postgres://ann:hunter2@db.invalid/tests";
  for (const args of [["runs", url], ["runs", `--bd=${url}`], ["import", url]]) {
    const { code, stderr } = await cli(["ledger", ...args], { cwd: folder.root });
    assert.deepEqual([code, stderr.includes("postgres://..."), stderr.includes("hunter2")], [1, true, false], stderr);
  }
});

Deno.test("the demo finds what the docs say it finds", () => {
  using folder = makeFolder();
  const env = { ...process.env, TESTIMONY_BINARY: BINARY };
  const output = execFileSync(DENO, ["run", "-A", "scripts/demo-ledger.ts", folder.root], {
    cwd: ROOT,
    env,
    encoding: "utf8",
  });
  const findings = output.slice(0, output.indexOf("Wrote ")).trim();
  for (
    const finding of ["recovered: renewsOnce", "not_observed: returnsByPost", "intermittent: ", "findsByAuthor: 0.64"]
  ) {
    assert.ok(findings.includes(finding), finding);
  }
  const page = readFileSync(path.join(ROOT, "docs", "ledger-demo.md"), "utf8");
  for (const text of [findings, folder.read("report.md").trim()]) assert.ok(page.includes(text), text);
});
