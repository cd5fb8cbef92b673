import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { gzipSync, zipSync } from "fflate";
import { BINARY, cli, cliJson, startCli } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const BASE = '{"login":"pass","search":"fail","gone":"pass","muted":"fail","__proto__":"pass"}';
const HEAD = '{"login":"FAIL","search":"pass","new":"fail","muted":"skip","__proto__":"pass"}';
const PAIR = `{"base":${BASE},"head":${HEAD}}`;

const junit = (cases: string) => `<testsuite name="shop">${cases}</testsuite>`;
const passes = (name: string) => `<testcase classname="Cart" name="${name}"/>`;
const fails = (name: string, type: string, message: string) =>
  `<testcase classname="Cart" name="${name}"><failure type="${type}" message="${message}"/></testcase>`;

function manyRegressions(count: number) {
  const all = (status: string) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`test-${n}`, status]));
  return JSON.stringify({ base: all("pass"), head: all("fail") });
}

Deno.test("a folder, a pair file, standard input and two files give one result", async () => {
  using folder = makeFolder({
    "base.json": `\ufeff${BASE}`,
    "head.json": Buffer.from(`\ufeff${HEAD}`, "utf16le"),
    "pair.json": PAIR,
    "pair.gz": gzipSync(Buffer.from(PAIR)),
  });
  const { code, result } = await cliJson(["diff"], { cwd: folder.root });
  assert.deepEqual([code, result.verdict], [1, "REGRESSED"]);
  assert.deepEqual(result.findings, [
    { rule: "REGRESSION", severity: "high", test: "login", evidence: "base=pass head=fail" },
    { rule: "FIXED", severity: "info", test: "search", evidence: "base=fail head=pass" },
    { rule: "REMOVED-PASSING", severity: "medium", test: "gone", evidence: "base=pass head=absent" },
    { rule: "ADDED-FAILING", severity: "low", test: "new", evidence: "base=absent head=fail" },
  ]);
  assert.deepEqual(result.tests, {
    regressions: ["login"],
    fixes: ["search"],
    added: ["new"],
    removed: ["gone"],
    still_failing: [],
    unchanged: ["__proto__"],
    other_changes: ["muted"],
  });
  assert.deepEqual(result.silenced, [{ test: "muted", how: "skipped" }]);
  assert.match(result.summary, /^REGRESSED: 1 regression, 1 fix, .*Regressed: login\./);
  for (const inputs of [["pair.json"], ["pair.gz"], ["-"], ["base.json", "head.json"]]) {
    assert.deepEqual((await cliJson(["diff", ...inputs], { cwd: folder.root, stdin: PAIR })).result, result);
  }
});

Deno.test("accents match however they are composed, and other near misses get a warning", async () => {
  const stdin = JSON.stringify({
    base: { "caf\u00e9": "pass", a: "pass" },
    head: { "cafe\u0301": "fail", "A ": "pass" },
  });
  const { result } = await cliJson(["diff", "-"], { stdin });
  assert.deepEqual([result.counts.regressions, result.tests.added], [1, ["A "]]);
  assert.match(result.warnings.join(), /only in spacing or letter case, such as "a" and "A "/);
});

Deno.test("bad input exits 2 and names the file and the cause", async () => {
  using folder = makeFolder({
    "half/base.json": BASE,
    "odd/base.json": BASE,
    "odd/head.json": '{"a":"green"}',
    "broken.json": '{"base":{},\n"head":{,}}',
    "headless.json": '{"base":{}}',
    "wrong.json": '{"base":{},"head":{"a":true}}',
  });
  const cases: [string[], RegExp][] = [
    [["absent"], /absent does not exist/],
    [["half"], /no head\.json/],
    [["odd"], /odd\/head\.json.*"a" is "green".*"pass", "fail" or "skip"/],
    [["odd/base.json", "odd/head.json"], /odd\/head\.json.*"a" is "green"/],
    [["broken.json"], /broken\.json.*line 2/],
    [["headless.json"], /no "head" object/],
    [["wrong.json"], /wrong\.json.*"a" is true/],
    [["-", "-"], /not both/],
  ];
  for (const [inputs, message] of cases) {
    const { code, stdout, stderr } = await cli(["diff", ...inputs], { cwd: folder.root });
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

Deno.test("the text shows causes, and the verdict first and last", async () => {
  using folder = makeFolder({
    "base.xml": junit(passes("adds") + fails("totals", "TimeoutError", "too slow")),
    "head.zip": zipSync({
      "r.xml": Buffer.from(junit(fails("adds", "KeyError", "no item") + fails("totals", "TypeError", "not a number"))),
    }),
  });
  const { stdout } = await cli(["diff", "base.xml", "head.zip"], { cwd: folder.root });
  assert.match(stdout, /^REGRESSED\n[^]*\nREGRESSED: .*\n$/);
  assert.match(stdout, /adds .*\n +KeyError: no item\n/);
  assert.match(stdout, /totals {2}cause changed\n +was: TimeoutError: too slow\n +now: TypeError: not a number\n/);
});

Deno.test("--strict, --exit-code and an empty head decide the exit code", async () => {
  using folder = makeFolder({
    "both.xml": junit(passes("adds") + fails("totals", "Error", "wrong")),
    "one.xml": junit(passes("adds")),
    "none.xml": junit(""),
  });
  const cases: [string, number][] = [
    ["both.xml one.xml", 0],
    ["both.xml one.xml --strict", 1],
    ["one.xml both.xml", 0],
    ["one.xml both.xml --strict", 1],
    ["both.xml both.xml --strict --exit-code 1", 0],
    ["one.xml one.xml --exit-code 1", 3],
    ["one.xml none.xml", 3],
  ];
  for (const [line, code] of cases) {
    assert.equal((await cli(["diff", ...line.split(" ")], { cwd: folder.root })).code, code, line);
  }
});

Deno.test("a stored run can be the base", async () => {
  using folder = makeFolder({
    "base.xml": junit(passes("adds") + fails("totals", "TypeError", "not a number")),
    "head.xml": junit(fails("adds", "KeyError", "no item") + fails("totals", "TypeError", "not a number")),
  });
  const options = { cwd: folder.root };
  const stored = "ledger import base.xml --id one --project shop --branch main --commit abcdef1 --db runs.db";
  assert.equal((await cli(stored.split(" "), options)).code, 0);
  assert.deepEqual(
    await cliJson(["diff", "ledger:one", "head.xml", "--db", "runs.db"], options),
    await cliJson(["diff", "base.xml", "head.xml"], options),
  );
});

Deno.test("the text lists 50 names, the JSON every finding, and a closed pipe exits 141", async () => {
  using folder = makeFolder({ "pair.json": manyRegressions(20_000) });
  const options = { cwd: folder.root };
  const { stdout } = await cli(["diff", "pair.json"], options);
  assert.equal(stdout.match(/^ {2}test-/gm)?.length, 50);
  assert.match(stdout, /^ {2}and 19950 more$/m);
  assert.equal((await cliJson(["diff", "pair.json"], options)).result.findings.length, 20_000);
  const child = startCli(["diff", "pair.json", "--json"], options);
  child.stdout.once("data", () => child.stdout.destroy());
  assert.equal((await once(child, "close"))[0], 141);
});

Deno.test("a shell's pipes can be the base and the head", { ignore: process.platform === "win32" }, () => {
  const script = '"$0" diff <(echo "$1") <(echo "$1") --json';
  const result = JSON.parse(execFileSync("bash", ["-c", script, BINARY, BASE], { encoding: "utf8" }));
  assert.deepEqual(result.tests.still_failing, ["muted", "search"]);
});

Deno.test("over MCP the names come on request, a page at a time", async () => {
  using folder = makeFolder({ "pair.json": manyRegressions(250), "base.json": BASE, "head.json": HEAD });
  await using server = await connect(["mcp"], { cwd: folder.root });
  const brief = await server.call("diff_test_results", { path: "pair.json" });
  assert.deepEqual([brief.counts.regressions, brief.findings.length, brief.tests], [250, 250, undefined]);
  const first = await server.call("diff_test_results", { path: "pair.json", include_tests: true });
  const rest = await server.call("diff_test_results", { path: "pair.json", include_tests: true, offset: 200 });
  assert.deepEqual([first.next_offset, rest.next_offset], [200, undefined]);
  assert.equal(new Set([...first.tests.regressions, ...rest.tests.regressions]).size, 250);
  assert.equal((await server.call("diff_test_results", { base: "base.json", head: "head.json" })).counts.fixes, 1);
  assert.match(await server.error("diff_test_results", { base: "base.json" }), /^UsageError/);
  assert.match(await server.error("diff_test_results", { path: "-" }), /^UsageError/);
});
