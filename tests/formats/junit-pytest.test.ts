// The JUnit that real pytest writes, held against the node ids that it prints.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { pythonOf } from "../../scripts/python-environments.ts";
import { verdictOf } from "../../src/model/run.ts";
import { dedent, type Files, makeFolder } from "../support/folder.ts";
import { read, statuses, testCalled } from "./reading.ts";

function junitOf(files: Files, args: string[] = [], environment = "pytest9") {
  using folder = makeFolder({ "pytest.ini": "", ...files });
  const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  spawnSync(pythonOf(environment), ["-m", "pytest", "--junitxml=junit.xml", ...args], { cwd: folder.root, env });
  return read(folder.read("junit.xml"));
}

const SHOP = {
  "docs/guide.txt": ">>> 1 + 1\n2\n",
  "shop/money.py": 'def cents():\n    """\n    >>> cents()\n    2\n    """\n    return 1\n',
  "tests/v1.2/TestLegacy.py": "class TestOld:\n    def test_total(self):\n        assert 1 == 2\n",
  "tests/TestTill.py": "class TestDrawer:\n    def test_opens(self): pass\n",
  "tests/test_cart.py": dedent(`
    import logging, sys, unittest, pytest

    @pytest.fixture
    def till():
        yield
        raise OSError("the till is open")

    @pytest.mark.parametrize("code", ["a.b::c[d]"])
    def test_code(code): pass

    def test_total(till):
        print("adding up")
        print("careful", file=sys.stderr)
        logging.warning("no tax")
        assert 525 == 775

    def test_change(till): pass

    @pytest.mark.xfail(reason="off by a cent")
    def test_rounding(): assert False

    @pytest.mark.skip(reason="not built")
    def test_wishes(): pass

    class TestLines:
        class TestWrap:
            def test_listed(self): pass

    class labels(unittest.TestCase):
        def test_width(self): pass
  `),
};
const SHOP_ARGS = ["--doctest-modules", "--doctest-glob=*.txt", "-o", "python_files=test_*.py Test*.py"];

for (
  const [environment, ...args] of [
    ["pytest7", "-o", "junit_suite_name=shop"],
    ["pytest8", "-o", "junit_family=xunit1", "--junit-prefix=nightly.linux"],
    ["pytest9", "--junit-prefix=nightly"],
  ]
) {
  Deno.test(`node ids are runnable with ${environment} ${args.join(" ")}`, async () => {
    const run = await junitOf(SHOP, [...SHOP_ARGS, "-o", "junit_logging=all", ...args], environment);
    assert.deepEqual([run.runner, run.complete, run.warnings], ["pytest", true, []]);
    assert.deepEqual(statuses(run), {
      "docs/guide.txt::guide.txt": "passed",
      "shop/money.py::money.cents": "failed",
      "tests/v1.2/TestLegacy.py::TestOld::test_total": "failed",
      "tests/test_cart.py::test_code[a.b::c[d]]": "passed",
      "tests/TestTill.py::TestDrawer::test_opens": "passed",
      "tests/test_cart.py::test_total": "failed",
      "tests/test_cart.py::test_change": "error",
      "tests/test_cart.py::test_rounding": "skipped",
      "tests/test_cart.py::test_wishes": "skipped",
      "tests/test_cart.py::TestLines::TestWrap::test_listed": "passed",
      "tests/test_cart.py::labels::test_width": "passed",
    });
    const { failure, stdout, stderr, log, retries, file, line } = testCalled(run, "tests/test_cart.py::test_total");
    assert.deepEqual([failure?.error_type, failure?.actual, failure?.expected], ["AssertionError", "525", "775"]);
    assert.match(failure?.traceback ?? "", /525 == 775.*the till is open/s);
    assert.deepEqual([stdout, stderr, retries, file], ["adding up\n", "careful\n", 0, "tests/test_cart.py"]);
    assert.match(log ?? "", /^WARNING .* no tax$/);
    assert.equal(line, args.includes("junit_family=xunit1") ? 11 : undefined);
    assert.equal(testCalled(run, "tests/test_cart.py::test_rounding").expected_failure, true);
    assert.equal(testCalled(run, "tests/test_cart.py::test_wishes").skip_reason, "not built");
    assert.equal(testCalled(run, "tests/test_cart.py::test_code[a.b::c[d]]").stdout, null);
  });
}

Deno.test("what cannot be collected is one entry, named by its path", async () => {
  const run = await junitOf({
    "tests/test_import.py": "import loyalty",
    "tests/test_optional.py": "import pytest\npytest.importorskip('loyalty')",
    "tests/api/conftest.py": "import loyalty",
    "tests/api/test_api.py": "def test_get(): pass",
  }, ["--junit-prefix=nightly"]);
  assert.deepEqual(statuses(run), {
    "tests/api": "error",
    "tests/test_import.py": "error",
    "tests/test_optional.py": "skipped",
  });
  assert.equal(run.stopped_early, true);
  assert.equal(testCalled(run, "tests/test_import.py").failure?.error_type, "ModuleNotFoundError");
});

Deno.test("reruns are attempts of one test", async () => {
  const tests =
    "seen = []\ndef test_flaky():\n    seen.append(1)\n    assert len(seen) > 1\ndef test_broken(): assert 0\n";
  const run = await junitOf({ "test_a.py": tests }, ["-p", "rerunfailures", "--reruns=2"], "plugins");
  assert.deepEqual(run.tests.map(({ id, status, retries }) => [id, status, retries]), [
    ["test_a.py::test_flaky", "passed", 1],
    ["test_a.py::test_broken", "failed", 2],
  ]);
});

Deno.test("a test that is asked for twice is not a rerun", async () => {
  const run = await junitOf({ "test_a.py": "def test_a(): pass" }, ["--keep-duplicates", "test_a.py", "test_a.py"]);
  assert.deepEqual(statuses(run), { "test_a.py::test_a": "passed", "test_a.py::test_a #2": "passed" });
});

Deno.test("failed subtests are one failed test", async () => {
  const tests =
    "def test_sizes(subtests):\n    for n in 1, 2, 3:\n        with subtests.test(n=n):\n            assert n == 1\n";
  const run = await junitOf({ "test_a.py": tests });
  assert.deepEqual(statuses(run), { "test_a.py::test_sizes": "failed" });
  assert.match(run.tests[0].failure?.traceback ?? "", /2 == 1.*3 == 1/s);
});

Deno.test("an interrupted run is incomplete", async () => {
  for (const environment of ["pytest7", "pytest9"]) {
    const tests = "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt\ndef test_c(): pass";
    const run = await junitOf({ "test_a.py": tests }, [], environment);
    assert.deepEqual([verdictOf(run), statuses(run)], ["INCOMPLETE", { "test_a.py::test_a": "passed" }]);
  }
});
