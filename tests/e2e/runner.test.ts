import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { cli, cliJson } from "../support/binary.ts";
import { dedent, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const VALUES = dedent(`
  import json, logging, os, sys, unittest
  from unittest import mock
  import pytest

  def test_long():
      got = list(range(80))
      got[50] = -1
      assert got == list(range(80))

  def test_mutated_later():
      items = [1]
      try:
          assert items == [2]
      finally:
          items.append(9)

  def test_or():
      assert 1 == 2 or 3 == 4

  def test_caught():
      try:
          assert 1 == 2
      except AssertionError:
          pass
      assert []

  def test_earlier_pass_raised_again():
      errors = []
      for number in (1, 2):
          try:
              assert number == 0
          except AssertionError as error:
              errors.append(error)
      raise errors[0]

  class Hostile:
      def __repr__(self):
          raise RuntimeError("no repr")

  def test_locals():
      big, hostile = "x" * 100_000, Hostile()
      print("to stdout")
      print("to stderr", file=sys.stderr)
      logging.warning("to the log")
      json.loads("{")

  def test_mocks_what_we_use(monkeypatch):
      monkeypatch.setattr(json, "dumps", mock.Mock(return_value="oops"))
      monkeypatch.setattr(json.JSONEncoder, "encode", mock.Mock(return_value="oops"))
      assert "PYTHONPATH" not in os.environ

  @pytest.fixture
  def leaky():
      yield
      raise OSError("left open")

  def test_call_and_teardown(leaky):
      raise KeyError("first")

  def test_teardown_only(leaky):
      pass

  @pytest.mark.xfail(reason="known")
  def test_xfail():
      assert False

  @pytest.mark.xfail(strict=True)
  def test_strict_xpass():
      pass

  class Case(unittest.TestCase):
      def test_equal(self):
          self.assertEqual(6, 8)
`);

for (const [environment, args] of [["pytest7", []], ["pytest8", []], ["pytest9", []], ["pytest9", ["-n", "2"]]]) {
  Deno.test(`the plugin gives exact evidence or none: ${environment} ${args.join(" ")}`, async () => {
    using project = makeProject({ "test_values.py": VALUES }, environment);
    await using server = await connect(["mcp"], { cwd: project.root });
    const { run_id, counts, verdict } = await server.call("run_tests", { args });
    assert.deepEqual({ verdict, counts }, {
      verdict: "FAILED",
      counts: { total: 12, passed: 1, failed: 10, skipped: 1 },
    });
    const show = (test_name: string) => server.call("get_test_failure", { test_name, run_id });
    const values = async (name: string) => await show(name).then(({ actual, expected }) => [actual, expected]);

    const numbers = Array.from({ length: 80 }, (_, index) => index);
    assert.deepEqual(await values("test_long"), [`[${numbers.with(50, -1).join(", ")}]`, `[${numbers.join(", ")}]`]);
    assert.deepEqual(await values("test_mutated_later"), ["[1]", "[2]"]);
    assert.deepEqual(await values("test_or"), [null, null]);
    assert.deepEqual(await values("test_caught"), [null, null]);
    assert.notEqual((await values("test_earlier_pass_raised_again"))[0], "2");

    const local = await show("test_locals");
    assert.equal(local.error_type, "JSONDecodeError");
    assert.deepEqual(local.location, { file: "test_values.py", line: 45, function: "test_locals" });
    assert.ok(local.frames[0].locals.big.length <= 200);
    assert.match(local.frames[0].locals.hostile, /Hostile/);
    assert.deepEqual([local.stdout, local.stderr], ["to stdout\n", "to stderr\n"]);
    assert.match(local.log, /to the log/);

    const both = await show("test_call_and_teardown");
    assert.equal(both.error_type, "KeyError");
    assert.match(both.traceback, /KeyError[^]*left open/);
    assert.equal((await show("test_teardown_only")).outcome, "error");
    assert.equal((await show("test_strict_xpass")).error_type, null);
    assert.equal((await show("Case::test_equal")).location.function, "test_equal");
  });
}

const PLAIN = dedent(`
  import pytest
  def test_a(): pass
  @pytest.mark.slow
  def test_b(): assert 1 == 2
  def test_c(): pass
`);

Deno.test("tests are selected by node id, -k, -m and last-failed, and the verdict says so", async () => {
  using project = makeProject({ "tests/test_x.py": PLAIN, "pytest.ini": "[pytest]\nmarkers = slow" });
  await using server = await connect();
  const total = async (selection: object) =>
    (await server.call("run_tests", { path: project.root, ...selection })).counts;
  assert.deepEqual(await total({ marker: "slow" }), { total: 1, passed: 0, failed: 1, skipped: 0 });
  assert.deepEqual(await total({ last_failed: true }), { total: 1, passed: 0, failed: 1, skipped: 0 });
  assert.deepEqual(await total({ tests: ["tests/test_x.py::test_a"] }), { total: 1, passed: 1, failed: 0, skipped: 0 });

  const { code, stdout } = await cli(["pytest", "-k", "not test_b", "test_x.py"], { cwd: project.path("tests") });
  assert.equal(code, 0);
  assert.match(stdout, /^PASSED: 0 failed, 2 passed of 2 tests, with -k not test_b tests\/test_x.py\n/);
  assert.match(
    await server.error("run_tests", { path: project.root, args: ["--nope"] }),
    /^PytestExecutionError[^]*--nope/,
  );
  assert.match(
    await server.error("run_tests", { path: project.root, tests: ["no.py"] }),
    /^PytestExecutionError[^]*no\.py/,
  );
});

Deno.test("the project's own reports are still written, without our data in them", async () => {
  const addopts = "--junitxml=out/junit.xml --report-log=out/log.jsonl --reruns 1";
  const flaky = dedent(`
    import itertools
    attempts = itertools.count()
    def test_flaky(): assert next(attempts) == 1
    def test_sub(subtests):
        for n in (1, 2):
            with subtests.test(n=n):
                assert n == 1
  `);
  using project = makeProject({
    "test_x.py": PLAIN,
    "test_y.py": flaky,
    "pytest.ini": `[pytest]\naddopts = ${addopts}`,
  }, "plugins");
  const { result } = await cliJson(["pytest"], { cwd: project.root });
  assert.deepEqual(result.counts, { total: 5, passed: 3, failed: 2, skipped: 0 });
  assert.match(project.read("out/junit.xml"), /test_b/);
  assert.doesNotMatch(project.read("out/log.jsonl"), /testimony_evidence/);
  const sub = await cliJson(["show", "test_sub"], { cwd: project.root });
  assert.deepEqual([sub.result.actual, sub.result.expected], ["2", "1"]);
});

Deno.test("a run that does not reach or pass its tests is never green", async () => {
  using project = makeProject({ "test_x.py": "def test_a(): pass\n" });
  const run = async (...args: string[]) => {
    const { code, result } = await cliJson(["pytest", "--", ...args], { cwd: project.root });
    return [code, result.verdict, result.groups[0]?.error_type, result.groups[0]?.tests[0]].filter(Boolean);
  };
  assert.deepEqual(await run("--collect-only"), [3, "INCOMPLETE"]);
  assert.deepEqual(await run("-k", "nothing"), [3, "NO_TESTS"]);
  project.write({ "conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1\n" });
  assert.deepEqual(await run(), [3, "INCOMPLETE"]);
  project.write({ "conftest.py": "import gone\n" });
  assert.deepEqual(await run(), [1, "FAILED", "ModuleNotFoundError", "conftest.py"]);
  project.write({ "conftest.py": "", "test_y.py": "def test_b(:\n" });
  assert.deepEqual(await run(), [1, "FAILED", "SyntaxError", "test_y.py"]);
  project.write({ "test_y.py": "import pytest\ndef test_b(): pytest.exit('enough', returncode=0)\n" });
  assert.deepEqual(await run(), [1, "FAILED", "test_y.py::test_b"]);
});

Deno.test("testimony.yaml supplies the environment that a client scrubs", async () => {
  using project = makeProject({
    "testimony.yaml":
      "pytest:\n  args: [-p, 'no:cacheprovider']\n  env_file: ci.env\n  env: { DJANGO_SETTINGS_MODULE: site_settings }\n  timeout: 2m\n",
    "ci.env": "GREETING='hello there'\n",
    "site_settings.py": "import os\nSECRET_KEY = os.environ['GREETING']\n",
    "test_x.py": "def test_settings(settings): assert settings.SECRET_KEY == 'hello there'\n",
  }, "plugins");
  assert.equal((await cliJson(["pytest"], { cwd: project.root })).result.verdict, "PASSED");
  assert.equal(existsSync(project.path(".pytest_cache")), false);

  project.write({ "testimony.yaml": "pytest:\n  interpeter: python\n" });
  const { code, stderr } = await cli(["pytest"], { cwd: project.root });
  assert.equal(code, 2);
  assert.match(stderr, /ConfigParseError: .*testimony\.yaml.*interpeter.*The keys are interpreter/);
});

Deno.test("behind a wrapper the plugin is used where it loads, and the output where it does not", async () => {
  using project = makeProject({ "test_x.py": PLAIN });
  const python = Deno.build.os === "windows" ? ".venv/Scripts/python.exe" : ".venv/bin/python";
  for (const [flags, fromOutput] of [["", false], ["-I", true]]) {
    project.write({ "testimony.yaml": `pytest:\n  command: ${python} ${flags} -m pytest\n` });
    const { result } = await cliJson(["pytest"], { cwd: project.root });
    assert.deepEqual(result.counts, { total: 3, passed: 2, failed: 1, skipped: 0 });
    assert.deepEqual([result.groups[0].example.actual, result.groups[0].tests], ["1", ["test_x.py::test_b"]]);
    assert.equal(/read from pytest's output/.test(result.warnings.join()), fromOutput);
  }
});

Deno.test("a run writes only to .testimony, which git ignores, and leaves no temporary folder", async () => {
  using project = makeProject({ "test_x.py": PLAIN, ".gitignore": ".venv\n__pycache__\ntmp\n", "tmp/.keep": "" });
  project.git("init");
  const before = project.git("status", "--porcelain");
  await cli(["pytest"], { cwd: project.root, env: { TMPDIR: project.path("tmp") } });
  assert.equal(project.git("status", "--porcelain"), before);
  assert.deepEqual(readdirSync(project.path("tmp")), [".keep"]);
});
