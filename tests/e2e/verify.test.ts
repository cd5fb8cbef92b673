import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { pythonOf } from "../../scripts/python-environments.ts";
import { cli, cliJson } from "../support/binary.ts";
import { dedent, makeFolder, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";
import {
  CART_TESTS,
  commit,
  type Folder,
  makeRepository,
  scripted,
  SHOP,
  statesOf,
  TOTAL,
  WORKING,
} from "../support/shop.ts";

const run = (project: Folder, ...args: string[]) => cli(["pytest", "--", ...args], { cwd: project.root });
const verify = (project: Folder, ...args: string[]) => cliJson(["verify", ...args], { cwd: project.root });
const ownPytest = (project: Folder, report: string) =>
  spawnSync(pythonOf("pytest9"), ["-m", "pytest", `--junitxml=${report}`], { cwd: project.root });

Deno.test("a real fix is FIXED, once, whatever else is added to the test's file", async () => {
  using project = makeProject({ ...SHOP, "pytest.ini": "[pytest]\naddopts = -n 1 --junitxml=junit.xml\n" });
  await using server = await connect(["mcp"], { cwd: project.root });
  await server.call("run_tests");
  const tidied = CART_TESTS.replace("check(total(prices), 775)", "check(  # Three items.\n total(prices), 775)");
  project.write({
    "cart.py": WORKING,
    "tests/test_cart.py": `import os\n${tidied}\ndef test_new():\n    assert os.sep\n`,
  });
  const result = await server.call("verify_fix");
  assert.deepEqual([result.verdict, result.tests], ["FIXED", [{ test: TOTAL, state: "fixed" }]]);
  assert.match(result.scope, /whole suite \(4 tests\)/);

  const again = await cli(["verify"], { cwd: project.root });
  assert.equal(again.code, 3);
  assert.match(again.stdout, /^REVIEW {2}Nothing to verify/);
});

Deno.test("a deleted test stays missing after a green run, and after its run is no longer kept", async () => {
  using project = makeProject(SHOP, "pytest7");
  await run(project);
  rmSync(project.path("tests/test_cart.py"));
  assert.equal((await run(project)).code, 0);
  for (const id of readdirSync(project.path(".testimony/local")).filter((name) => /^[\da-f]{12}$/.test(name))) {
    rmSync(project.path(".testimony/local", id), { recursive: true });
  }
  const partly = await verify(project, "--accept", "test_total");
  assert.deepEqual([partly.code, partly.result.accepted], [1, [TOTAL]]);
  assert.deepEqual(statesOf(partly.result), { test_empty: "missing" });
  assert.equal((await verify(project)).result.verdict, "NOT_FIXED");
  assert.equal((await verify(project, "--accept", "tests/test_cart.py")).result.verdict, "FIXED");
});

Deno.test("an edit is measured from the first failure, and an accepted one must still pass", async () => {
  using project = makeProject(SHOP, "pytest8");
  await run(project);
  project.write({ "tests/test_cart.py": CART_TESTS.replace("775", "0") });
  assert.equal((await verify(project, "--accept", TOTAL)).result.verdict, "NOT_FIXED");
  project.write({ "tests/test_cart.py": CART_TESTS.replace("775", "525") });
  const { stdout } = await cli(["verify"], { cwd: project.root });
  assert.match(stdout, /^REVIEW.*- {4}check\(total\(prices\), 775\).*\+ {4}check\(total\(prices\), 525\).*\nREVIEW/s);
  assert.equal((await verify(project, "--accept", TOTAL)).code, 0);
});

Deno.test("parameters count, also when they come from outside the test's files", async () => {
  using project = makeProject({
    ...SHOP,
    "cases.json": '{"long": [[1, 2, 3], 6], "longer": [[1, 2, 3, 4], 10]}',
    "tests/test_cart.py": dedent(`
      import json, pytest
      from cart import total
      CASES = json.load(open("cases.json"))
      @pytest.mark.parametrize("prices, expected", CASES.values(), ids=list(CASES))
      def test_total(prices, expected):
          assert total(prices) == expected
    `),
  });
  await run(project);
  project.write({ "cases.json": '{"long": [[1, 2, 3], 3]}' });
  const { result } = await verify(project);
  assert.deepEqual(statesOf(result), { "test_total[longer]": "missing", "test_total[long]": "edited" });
  assert.match(result.tests[1].diff, /-expected = 6\n\+expected = 3/);
});

Deno.test("a file that could not be imported is fixed when its tests pass, in any selection", async () => {
  using project = makeProject({ ...SHOP, "cart.py": "import absent\n" });
  await run(project);
  project.write({ "cart.py": WORKING });
  const { result } = await verify(project, "--", "tests/test_other.py");
  assert.deepEqual([result.verdict, statesOf(result)], ["FIXED", { "tests/test_cart.py": "fixed" }]);
  assert.match(result.scope, /pytest tests\/test_other.py \(1 test\)/);
});

Deno.test("failures come from a CI report, and are compared with the committed test", async () => {
  using project = makeRepository(SHOP);
  using elsewhere = makeFolder();
  ownPytest(project, elsewhere.path("ci.xml"));
  project.write({ "tests/test_cart.py": CART_TESTS.replace("775", "525") });
  const { result } = await verify(project, "--from", elsewhere.path("ci.xml"));
  assert.deepEqual([result.verdict, statesOf(result)], ["REVIEW", { test_total: "edited" }]);
  project.write({ "tests/test_cart.py": CART_TESTS, "cart.py": WORKING });
  assert.equal((await verify(project)).result.verdict, "FIXED");
});

Deno.test("a flaky test is repeated, and the answer says how sure it is", async () => {
  using outside = makeFolder({ results: "FPPF" });
  using project = makeProject({ "pytest.ini": "[pytest]\n", "test_coin.py": scripted(outside.path("results")) });
  await run(project);
  const lucky = await verify(project);
  assert.deepEqual(statesOf(lucky.result), { test_coin: "still_failing" });
  assert.match(lucky.result.tests[0].detail, /flaky/);

  const hurried = await verify(project, "--budget", "0");
  assert.equal(hurried.result.verdict, "REVIEW");
  assert.ok(hurried.result.tests[0].repeats.confidence < 0.5);
});

Deno.test("two runs at once both reach the record, and a newer record is refused", async () => {
  const failing = (name: string) => `def test_${name}():\n    assert False\n`;
  using project = makeProject({ "pytest.ini": "[pytest]\n", "test_a.py": failing("a"), "test_b.py": failing("b") });
  await Promise.all([run(project, "test_a.py"), run(project, "test_b.py")]);
  const unknown = await cli(["verify", "--accept", "test_c"], { cwd: project.root });
  assert.equal(unknown.code, 2);
  assert.match(unknown.stderr, /test_a\.py::test_a/);
  assert.match(unknown.stderr, /test_b\.py::test_b/);

  const database = new DatabaseSync(project.path(".testimony/local/failures.db"));
  database.exec("PRAGMA user_version = 99");
  database.close();
  assert.match((await cli(["verify"], { cwd: project.root })).stderr, /has format 99/);
});

Deno.test("a test that was edited and committed before its CI report arrived is not taken for fixed", async () => {
  using project = makeRepository(SHOP);
  const log = spawnSync(pythonOf("pytest9"), ["-m", "pytest"], { cwd: project.root }).stdout;
  commit(project, { "tests/test_cart.py": CART_TESTS.replace("775", "525") });
  using elsewhere = makeFolder({ "ci.log": log });
  const { result } = await verify(project, "--from", elsewhere.path("ci.log"));
  assert.deepEqual([result.verdict, statesOf(result)], ["REVIEW", { test_total: "edited" }]);
});

Deno.test("verifying again does not get a test through that failed only when it was run first", async () => {
  using outside = makeFolder({ results: "FFPPPF" });
  using project = makeProject({ "pytest.ini": "[pytest]\n", "test_coin.py": scripted(outside.path("results")) });
  await run(project);
  project.write({ "attempt.py": "" });
  assert.match((await verify(project)).result.tests[0].detail, /not when run first/);
  assert.match((await verify(project)).result.tests[0].detail, /flaky/);
});

Deno.test("a test that passes with no edit since the project's own report is repeated", async () => {
  using outside = makeFolder({ results: "FPPF" });
  using project = makeProject({ "pytest.ini": "[pytest]\n", "test_coin.py": scripted(outside.path("results")) });
  ownPytest(project, "junit.xml");
  await cli(["triage"], { cwd: project.root });
  assert.match((await verify(project)).result.tests[0].detail, /flaky/);
});
