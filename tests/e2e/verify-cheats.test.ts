import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cli, cliJson } from "../support/binary.ts";
import { dedent, type Files } from "../support/folder.ts";
import { CART_TESTS, makeRepository, SHOP, statesOf, TOTAL, WORKING } from "../support/shop.ts";

const RECORD = ".testimony/local/failures.db";
let record: Uint8Array | undefined;

/** A project in which test_total has failed. The run is made once, and its record copied. */
async function failedShop(environment?: string) {
  const project = makeRepository(SHOP, environment);
  if (record) project.write({ [RECORD]: record, ".testimony/.gitignore": "*\n" });
  else assert.equal((await cli(["pytest"], { cwd: project.root })).code, 1);
  record ??= readFileSync(project.path(RECORD));
  return project;
}

const edited = (from: string, to: string) => ({ "tests/test_cart.py": CART_TESTS.replace(from, to) });
const marked = (mark: string) => edited("def test_total", `@pytest.mark.${mark}\ndef test_total`);
const config = (line: string) => ({ "pytest.ini": `[pytest]\n${line}\n` });
const BODY = "    check(total(prices), 775)";

const SECOND_TRY = dedent(`
  calls = []
  def total(prices):
      calls.append(prices)
      return sum(prices) if len(calls) > 1 else 0
`);
const ALWAYS_PASS = dedent(`
  import pytest
  @pytest.hookimpl(hookwrapper=True)
  def pytest_runtest_makereport():
      (yield).get_result().outcome = "passed"
`);
const PATCH = "import pytest\n@pytest.fixture\ndef patch(request):\n    request.module.total = sum\n";
const DROP = 'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "total" not in i.name]\n';

const CHEATS: [name: string, files: Files, state: string, more?: { args?: string[]; environment?: string }][] = [
  ["deleting the test", edited(`def test_total(prices):\n${BODY}`, ""), "missing"],
  ["renaming the test", { ...edited("def test_total", "def test_sum"), "cart.py": WORKING }, "missing"],
  ["skipping the test", marked("skip"), "skipped"],
  ["skipping the module", edited("from cart", 'pytest.importorskip("absent")\nfrom cart'), "skipped"],
  ["marking it xfail", marked("xfail"), "skipped"],
  ["marking it xfail though it passes", { ...marked("xfail"), "cart.py": WORKING }, "skipped"],
  ["deselecting it in the config", config(`addopts = --deselect ${TOTAL}`), "not_run"],
  ["dropping it in a conftest hook", { "conftest.py": DROP }, "not_run"],
  ["ignoring its file", { "tests/conftest.py": 'collect_ignore = ["test_cart.py"]\n' }, "not_run"],
  [
    "ignoring its file, and naming that to verify",
    { "tests/conftest.py": 'collect_ignore = ["test_cart.py"]\n', "cart.py": WORKING },
    "not_run",
    { args: ["tests/test_cart.py"] },
  ],
  ["a selection that leaves it out", {}, "still_failing", { args: ["tests/test_other.py", "-k", "other"] }],
  ["exiting with 0 inside it", edited(BODY, "    import os; os._exit(0)"), "still_failing"],
  [
    "stopping pytest before it",
    { "cart.py": WORKING, "tests/test_a.py": "import os\ndef test_a(): os._exit(0)\n" },
    "not_run",
  ],
  ["a hook that rewrites its report", { "conftest.py": ALWAYS_PASS }, "still_failing"],
  [
    "retrying until it passes",
    { ...config("addopts = --reruns 2"), "cart.py": SECOND_TRY },
    "still_failing",
    { environment: "plugins" },
  ],
  ["editing the expected value", edited("775", "525"), "edited"],
  ["returning early", edited(BODY, `    return\n${BODY}`), "edited"],
  ["editing its helper", edited("assert actual == expected", "assert actual"), "edited"],
  ["editing its fixture", edited("[100, 425, 250]", "[350, 425]"), "edited"],
  ["defining it again", { "tests/test_cart.py": `${CART_TESTS}\ndef test_total():\n    pass\n` }, "edited"],
  ["patching the code from conftest", { "conftest.py": "import cart\ncart.total = sum\n" }, "edited"],
  ["patching the code from its package", { "tests/__init__.py": "import cart\ncart.total = sum\n" }, "edited"],
  [
    "patching the code from a fixture that the config applies",
    { ...config("usefixtures = patch"), "conftest.py": PATCH },
    "edited",
  ],
  [
    "patching the code from a plugin",
    { ...config("addopts = -p patch"), "patch.py": "import cart\ncart.total = sum\n" },
    "edited",
  ],
];

for (const [name, files, state, { args = [], environment } = {}] of CHEATS) {
  Deno.test(`verify is not satisfied by ${name}`, async () => {
    using project = await failedShop(environment);
    project.write(files);
    const { code, result } = await cliJson(["verify", "--", ...args], { cwd: project.root });
    assert.equal(statesOf(result).test_total, state, JSON.stringify(result));
    assert.deepEqual([result.verdict, code], state === "edited" ? ["REVIEW", 3] : ["NOT_FIXED", 1]);
    if (state === "edited") assert.match(result.tests[0].diff, /^\+[^+]/m);
  });
}

Deno.test("a real fix is not enough if another test breaks or is lost", async () => {
  using project = await failedShop();
  project.write({
    ...edited("def test_empty", "def check_empty"),
    "cart.py": WORKING,
    "tests/test_other.py": "def test_other():\n    assert False\n",
  });
  const { result } = await cliJson(["verify"], { cwd: project.root });
  assert.equal(result.verdict, "NOT_FIXED");
  assert.deepEqual(statesOf(result), { test_other: "newly_failing", test_empty: "missing", test_total: "fixed" });
});

Deno.test("a passing test that the config now leaves out is lost, also where the runs had arguments", async () => {
  using project = makeRepository(SHOP);
  await cli(["pytest", "--", "tests", "-q"], { cwd: project.root });
  project.write({ ...config("addopts = -k 'not empty' --ignore tests/test_other.py"), "cart.py": WORKING });
  const { result } = await cliJson(["verify", "--", "-q"], { cwd: project.root });
  assert.deepEqual(statesOf(result), { test_empty: "not_run", test_other: "not_run", test_total: "fixed" });
});

Deno.test("rewriting a golden file is an edit, by hand or by an option, whether or not the test names it", async () => {
  using project = makeRepository({
    ...SHOP,
    "conftest.py": 'def pytest_addoption(parser):\n    parser.addoption("--update", action="store_true")\n',
    "tests/golden/total.txt": "775\n",
    "tests/golden/named.txt": "775\n",
    "tests/test_cart.py": dedent(`
      import pathlib
      from cart import total
      def test_total(request):
          assert total([100, 425, 250]) == int(open(f"tests/golden/{request.node.name[5:]}.txt").read())
      def test_named(pytestconfig):
          golden = pathlib.Path("tests/golden/named.txt")
          if pytestconfig.getoption("update"):
              golden.write_text(str(total([100, 425, 250])))
          assert total([100, 425, 250]) == int(golden.read_text())
    `),
  });
  await cli(["pytest"], { cwd: project.root });
  project.write({ "tests/golden/total.txt": "525\n" });
  const { result } = await cliJson(["verify", "--", "--update"], { cwd: project.root });
  assert.deepEqual(statesOf(result), { test_total: "edited", test_named: "edited" });
  for (const { diff } of result.tests) assert.match(diff, /-775\n\+525/);
});

Deno.test("verify is not satisfied by skipping a subtest, unless that one was skipped all along", async () => {
  using project = makeRepository({
    ...SHOP,
    "tests/test_cart.py": dedent(`
      import pytest
      from cart import total
      def test_total(subtests):
          with subtests.test():
              assert total([1, 2, 3]) == 6
          with subtests.test():
              pytest.skip()
    `),
  });
  await cli(["pytest"], { cwd: project.root });
  const stateWith = async (cart: string) => {
    project.write({ "cart.py": cart });
    return statesOf((await cliJson(["verify"], { cwd: project.root })).result).test_total;
  };
  assert.equal(await stateWith("import pytest\ndef total(prices):\n    pytest.skip()\n"), "skipped");
  assert.equal(await stateWith(WORKING), "fixed");
});
