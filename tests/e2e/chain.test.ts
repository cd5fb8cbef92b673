import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, utimesSync } from "node:fs";
import { pythonOf } from "../../scripts/python-environments.ts";
import { cli, cliJson } from "../support/binary.ts";
import { dedent, makeFolder, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const SHOP = {
  "shop.py": "def total(prices):\n    return sum(prices[1:])\n",
  "conftest.py": "def pytest_sessionstart():\n    open('starts.log', 'a').write('x')\n",
  "v1.2/test_cart.py": dedent(`
    import pytest, shop
    class TestTotal:
        @pytest.mark.parametrize("n", range(10))
        def test_sum(self, n):
            print("é" * 20 + "😀")
            assert shop.total([5, n]) == n + 5
    def test_twin(): assert 0
    def test_fine(): pass
    @pytest.mark.skip
    def test_off(): pass
  `),
  "v1.2/test_more.py": "def test_twin(): pass\n",
};

function runOwnPytest(project: { root: string }, ...args: string[]) {
  assert.throws(() => execFileSync(pythonOf("plugins"), ["-m", "pytest", ...args], { cwd: project.root }), {
    status: 1,
  });
}

function age(file: string, seconds: number) {
  const then = new Date(Date.now() - seconds * 1000);
  utimesSync(file, then, then);
}

Deno.test("listing the failures and reading ten runs pytest once, until the project changes", async () => {
  using project = makeProject(SHOP);
  await using server = await connect();
  const path = project.root;
  const names = Array.from({ length: 10 }, (_, n) => `test_sum[${n}]`);
  const [list, ...failures] = await Promise.all([
    server.call("list_failed_tests", { path }),
    ...names.map((test_name) => server.call("get_test_failure", { path, test_name })),
  ]);
  assert.deepEqual([list.source, list.stale, list.total, list.passed, list.failed, list.skipped], [
    "junitxml_subprocess",
    false,
    14,
    2,
    11,
    1,
  ]);
  assert.deepEqual(list.failed_tests[0], {
    nodeid: "v1.2/test_cart.py::TestTotal::test_sum[0]",
    name: "test_sum[0]",
    error_type: "AssertionError",
  });
  assert.deepEqual(failures.map(({ actual }) => actual), names.map((_, n) => String(n)));
  assert.equal((await cliJson(["failed", path])).result.run_id, list.run_id);
  assert.equal(project.read("starts.log"), "x");

  const cut = await server.call("get_test_failure", { path, test_name: names[0], max_output_chars: 3 });
  assert.deepEqual([cut.stdout, cut.message.split("\n")[0]], [
    "...[19 chars omitted]...\né😀\n",
    "assert 0 == (0 + 5)",
  ]);
  assert.match(
    await server.error("get_test_failure", { path, test_name: "test_twin" }),
    /^AmbiguousTestNameError[^]*test_cart.py::test_twin\n.*test_more.py::test_twin/,
  );
  assert.match(
    await server.error("get_test_failure", { path, test_name: "test_fine" }),
    /^TestDidNotFailError: .* passed/,
  );
  assert.match(
    await server.error("get_test_failure", { path, test_name: "test_off" }),
    /^TestDidNotFailError: .* was skipped/,
  );
  assert.match(
    await server.error("get_test_failure", { path, test_name: "test_sum" }),
    /^TestNotFoundError[^]*test_sum\[0\]/,
  );

  project.write({ "shop.py": "def total(prices):\n    return sum(prices)\n" });
  const old = await server.call("list_failed_tests", { path, run_id: list.run_id });
  assert.deepEqual([old.failed, old.stale], [11, true]);
  assert.match(old.stale_reasons[0], /shop\.py/);
  assert.equal((await server.call("list_failed_tests", { path })).failed, 1);
  rmSync(project.path("v1.2/test_more.py"));
  assert.equal((await server.call("list_failed_tests", { path })).total, 13);
  assert.equal(project.read("starts.log"), "xxx");
});

Deno.test("the chain keeps its order and says when that gives old news", async () => {
  using project = makeProject(
    { ...SHOP, "tox.ini": '[pytest]\naddopts = --junit-xml "out/100% of it.xml"\n' },
    "plugins",
  );
  await using server = await connect(["mcp"], { cwd: project.root });
  const list = (more = {}) => server.call("list_failed_tests", more);

  runOwnPytest(project, "--json-report");
  const json = await list();
  assert.deepEqual([json.source, json.stale_reasons, json.failed], ["json_report", [], 11]);
  assert.match(json.generated_at, /^\d{4}-\d\d-\d\dT[\d:.]+$/);

  runOwnPytest(project, "-k", "twin");
  assert.deepEqual((await list()).stale_reasons, ["The report out/100% of it.xml is newer."]);
  assert.equal((await server.call("triage_failures")).counts.total, 2);

  project.write({ ".report.json": '{"created": 1, "exitcode": 0, "tests": [{"nodeid": ' });
  const junit = await list();
  assert.deepEqual([junit.source, junit.failed_tests[0].nodeid], ["junitxml", "v1.2/test_cart.py::test_twin"]);
  assert.match(junit.warnings[0], /UnreadableReportError.*\.report\.json/);

  rmSync(project.path(".report.json"));
  age(project.path("out/100% of it.xml"), 600);
  assert.match((await list()).stale_reasons[0], /changed after this run started: .*\.py/);
  const fresh = await list({ refresh: true });
  assert.deepEqual([fresh.source, fresh.stale, fresh.failed], ["junitxml_subprocess", false, 11]);
  assert.deepEqual([(await list()).stale, (await server.call("triage_failures")).run_id], [false, fresh.run_id]);

  await server.call("run_tests", { keyword: "fine" });
  const partial = await list();
  assert.deepEqual([partial.failed, partial.stale], [0, true]);
  assert.equal((await server.call("triage_failures")).run_id, fresh.run_id);
});

const GREEN = '<testsuite name="pytest" tests="1"><testcase classname="test_x" name="test_a" time="0.1"/></testsuite>';

Deno.test("a green report that is older than the code does not exit 0", async () => {
  using project = makeProject({ "test_x.py": "def test_a(): assert False\n", "junit.xml": GREEN });
  age(project.path("junit.xml"), 600);
  const { code, stdout } = await cli(["triage"], { cwd: project.root });
  assert.equal(code, 3);
  assert.match(stdout, /^PASSED \(STALE\)[^]*test_x\.py[^]*--refresh\nPASSED \(STALE\).*\n$/);
  assert.equal((await cli(["triage", "--refresh"], { cwd: project.root })).code, 1);
});

Deno.test("a read-only server reads reports, but starts no pytest and writes nothing", async () => {
  using project = makeProject(SHOP);
  await using server = await connect(["mcp", "--read-only", "--cwd", project.root]);
  assert.match(await server.error("triage_failures"), /^NoEvidenceError: .*read-only/);
  project.write({ "junit.xml": GREEN });
  const { run_id } = await server.call("triage_failures");
  assert.equal((await server.call("list_failed_tests", { run_id })).passed, 1);
  assert.deepEqual(readdirSync(project.root).sort(), [".venv", "conftest.py", "junit.xml", "shop.py", "v1.2"]);
});

Deno.test("each way of having nothing to read is a named error that says what to do", async () => {
  using empty = makeProject({});
  using bare = makeFolder({ "test_x.py": "def test_a(): pass\n", "cut.xml": GREEN.slice(0, 60) });
  await using server = await connect();
  const error = (path: string, more = {}) => server.error("list_failed_tests", { path, ...more });
  assert.match(await error(bare.path("nowhere")), /^ProjectPathNotFoundError: .*nowhere/);
  assert.match(await error(empty.root), /^NoTestsCollectedError: .*test_\*\.py/);
  assert.match(await error(bare.root), /^InterpreterNotFoundError: .*Create a \.venv/);
  assert.match(await error(bare.root, { interpreter: "/no/python" }), /^InterpreterNotFoundError/);
  assert.match(await error(bare.path("cut.xml")), /^UnreadableReportError: .*cut\.xml/);
  assert.match(await error(bare.root, { run_id: "0123456789ab" }), /^RunNotFoundError/);
  execFileSync(pythonOf("pytest9"), ["-m", "venv", "--without-pip", bare.path(".venv")]);
  assert.match(await error(bare.root), /^PytestNotFoundError: .*pip install pytest/);
  bare.write({ "junit.xml": GREEN.replace('time="0.1"/>', "><failure/></testcase>") });
  assert.match(
    await server.error("get_test_failure", { path: bare.root, test_name: "test_a" }),
    /^IncompleteEvidenceError/,
  );
});

Deno.test("the last twenty runs are kept, and one in a newer format is refused", async () => {
  using folder = makeFolder();
  await using server = await connect(["mcp"], { cwd: folder.root });
  const ids = [];
  for (let n = 0; n < 23; n++) {
    ids.push((await server.call("triage_failures", { raw_text: GREEN.replace("test_a", `test_${n}`) })).run_id);
  }
  assert.deepEqual(readdirSync(folder.path(".testimony/local")).sort(), [...ids.slice(3), "recent.json"].sort());

  const header = `.testimony/local/${ids.at(-1)}/run.json`;
  folder.write({ [header]: JSON.stringify({ ...JSON.parse(folder.read(header)), version: 99 }) });
  const { code, stderr } = await cli(["triage", "--run", ids.at(-1)], { cwd: folder.root });
  assert.deepEqual([code, /NewerFormatError: .*format 99/.test(stderr)], [2, true]);
});

Deno.test("a report that was passed over is mentioned once, and only while it is there", async () => {
  using project = makeFolder({
    "pytest.ini": "",
    ".report.json": '{"tests": [',
    "junit.xml": '<testsuite><testcase name="a"/></testsuite>',
  });
  await using server = await connect();
  const mentions = async () =>
    (await server.call("list_failed_tests", { path: project.root })).warnings
      .filter((warning: string) => warning.startsWith("Passed over")).length;
  assert.deepEqual([await mentions(), await mentions()], [1, 1]);
  rmSync(project.path(".report.json"));
  assert.equal(await mentions(), 0);
});
