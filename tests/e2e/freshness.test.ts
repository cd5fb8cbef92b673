// Ways in which a pass could outlive what it was about.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync, symlinkSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { environmentFolder, pythonOf } from "../../scripts/python-environments.ts";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder, makeProject } from "../support/folder.ts";

const MIXED = { "test_x.py": "def test_good(): pass\ndef test_bad(): assert False\n" };
const READS = (file: string) => `def test_a(): assert open("${file}").read() == "1"\n`;

async function triage({ root }: { root: string }, env = {}) {
  return (await cliJson(["triage"], { cwd: root, env })).result;
}

function ownPytest({ root }: { root: string }, ...args: string[]) {
  execFileSync(pythonOf("pytest9"), ["-m", "pytest", "--junitxml=junit.xml", ...args], { cwd: root });
}

for (const workers of ["0", "1"]) {
  Deno.test(`an edit to code imported from outside the project ends reuse, with ${workers} workers`, async () => {
    using sibling = makeFolder({ "rates.py": "VAT = 1\n" });
    using project = makeProject({
      "test_x.py": "def test_a():\n    import rates\n    assert rates.VAT == 1\n",
      "testimony.yaml": JSON.stringify({ pytest: { args: ["-n", workers], env: { PYTHONPATH: sibling.root } } }),
    }, "plugins");
    const first = await triage(project);
    assert.deepEqual([first.verdict, first.stale, (await triage(project)).run_id], ["PASSED", false, first.run_id]);
    sibling.write({ "rates.py": "VAT = 22\n" });
    assert.equal((await triage(project)).verdict, "FAILED");
  });
}

Deno.test("a selection in PYTEST_ADDOPTS is shown, and its pass is not reused without it", async () => {
  using project = makeProject(MIXED);
  const env = { PYTEST_ADDOPTS: "-k good" };
  const narrow = await triage(project, env);
  assert.deepEqual([narrow.verdict, narrow.selection], ["PASSED", "-k good"]);
  assert.equal((await triage(project, env)).run_id, narrow.run_id);
  assert.equal((await triage(project)).verdict, "FAILED");
});

Deno.test("a pass is not reused once settings appear above the project", async () => {
  using repository = makeProject({
    "app/pytest.ini": "",
    "app/test_x.py": "import os\ndef test_a(): assert 'STRICT' not in os.environ\n",
  });
  repository.git("init");
  const app = { root: repository.path("app") };
  const first = await triage(app);
  assert.deepEqual([first.verdict, (await triage(app)).run_id], ["PASSED", first.run_id]);
  repository.write({ "testimony.yaml": "pytest: { env: { STRICT: 1 } }\n" });
  assert.equal((await triage(app)).verdict, "FAILED");
});

Deno.test("a pass is not reused once the project gets an environment of its own", async () => {
  using project = makeFolder({ "test_x.py": "import pytest\ndef test_a(): assert pytest.version_tuple[0] == 8\n" });
  const env = { VIRTUAL_ENV: environmentFolder("pytest8") };
  assert.equal((await triage(project, env)).verdict, "PASSED");
  symlinkSync(environmentFolder("pytest9"), project.path(".venv"), "junction");
  assert.equal((await triage(project, env)).verdict, "FAILED");
});

Deno.test("a pass under another interpreter is not the project's", async () => {
  using project = makeProject({ "test_x.py": "import pytest\ndef test_a(): assert pytest.version_tuple[0] == 8\n" });
  assert.equal((await cli(["pytest", "--interpreter", pythonOf("pytest8")], { cwd: project.root })).code, 0);
  assert.equal((await triage(project)).verdict, "FAILED");
});

Deno.test("a report of some tests does not hide the failures of the last whole run", async () => {
  using project = makeProject(MIXED);
  await triage(project);
  ownPytest(project, "-k", "good");
  const { code, result } = await cliJson(["triage"], { cwd: project.root });
  assert.equal(code, 3);
  assert.match(result.stale_reasons[0], /lacks tests that failed.*test_x\.py::test_bad/);
});

Deno.test("a report is stale after a file is replaced by an older one, or its data is edited at once", async () => {
  using project = makeProject({ "test_x.py": READS("data/n.txt"), "data/n.txt": "1", "old.tmp": "" });
  ownPytest(project);
  assert.equal((await triage(project)).stale, false);
  project.write({ "data/n.txt": "2" });
  // Deno dates such a change only to the second.
  await sleep(1000);
  utimesSync(project.path("old.tmp"), 1000, 1000);
  renameSync(project.path("old.tmp"), project.path("test_x.py"));
  assert.match((await triage(project)).stale_reasons[0], /test_x\.py, data\/n\.txt/);
});

Deno.test("an old report that was copied into the project is dated by its own time", async () => {
  using project = makeProject(MIXED);
  project.write({
    "junit.xml": '<testsuite name="pytest" tests="1" timestamp="2020-01-01T00:00:00+00:00">' +
      '<testcase classname="test_x" name="test_bad"/></testsuite>',
  });
  assert.equal((await triage(project)).stale, true);
});

Deno.test("a log that git tracks is a project file", async () => {
  using project = makeProject({ "test_x.py": READS("input.log"), "input.log": "1" });
  project.git("init");
  project.git("add", "input.log");
  assert.equal((await triage(project)).verdict, "PASSED");
  project.write({ "input.log": "22" });
  assert.equal((await triage(project)).verdict, "FAILED");
});

Deno.test("a pass names the files that it takes for its own output", async () => {
  using project = makeProject({ "test_x.py": "def test_a(): open('n.json', 'w').write('2')\n", "n.json": "1" });
  assert.match((await triage(project)).warnings[0], /taken for its output: n\.json/);
});

Deno.test("a report among a project's data does not answer for a project without tests", async () => {
  using project = makeFolder({
    "app.py": "",
    "samples/x.xml": '<testsuite name="s" tests="1"><testcase name="a"/></testsuite>',
  });
  for (const command of [["failed"], ["show", "a"]]) {
    const { stderr } = await cli([...command, "--interpreter", pythonOf("pytest9")], { cwd: project.root });
    assert.match(stderr, /NoTestsCollectedError/);
  }
});

Deno.test("a pass of an installed copy that lags behind the source is no pass", async () => {
  using wheel = makeFolder({
    "shop/__init__.py": "VAT = 1\n",
    "shop-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: shop\nVersion: 1\n",
    "shop-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "shop-1.dist-info/RECORD": "",
  });
  const python = (...args: string[]) => execFileSync(pythonOf("pytest9"), ["-m", ...args], { cwd: wheel.root });
  python("zipfile", "-c", "shop-1-py3-none-any.whl", "shop", "shop-1.dist-info");
  python("pip", "install", "--quiet", "--no-index", "--target", "site-packages", "shop-1-py3-none-any.whl");
  using project = makeProject({
    "src/shop/__init__.py": "VAT = 1\n",
    "src/pluggy/__init__.py": "# Only named like a library.\n",
    "test_x.py": "import shop\ndef test_a(): assert shop.VAT == 1\n",
    "testimony.yaml": JSON.stringify({ pytest: { env: { PYTHONPATH: wheel.path("site-packages") } } }),
  });
  assert.equal((await triage(project)).verdict, "PASSED");
  project.write({ "src/shop/__init__.py": "VAT = 22\n" });
  const { verdict, warnings } = await triage(project);
  assert.equal(verdict, "INCOMPLETE");
  assert.match(warnings[0], /installed copy that differs from src\/shop\/__init__\.py/);
});
