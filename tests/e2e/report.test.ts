import assert from "node:assert/strict";
import { existsSync, lstatSync, symlinkSync, utimesSync } from "node:fs";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";
import { SECRET } from "../report/samples.ts";

function junit(...cases: string[]) {
  return `<testsuites><testsuite name="pytest" tests="${cases.length}">${cases.join("")}</testsuite></testsuites>`;
}

const PASSING = '<testcase classname="tests.test_cart" name="test_total" time="0.1"/>';
const FAILING = `<testcase classname="tests.test_cart" name="test_total"><failure message="assert 525 == 775">
def test_total():
&gt;       assert total() == 775
E       assert 525 == 775

tests/test_cart.py:2: AssertionError</failure><system-out>using ${SECRET}</system-out></testcase>`;

Deno.test("report writes all three forms from a subfolder, without secrets, and exits 0", async () => {
  using folder = makeFolder({
    "api/head.xml": junit(FAILING),
    "api/base.xml": junit(PASSING),
    "api/tests/test_cart.py": "def test_total():\n    assert total() == 775\n    after_the_failure()\n",
    "summary.md": "An earlier step",
  });
  folder.git("init", "-q");
  const args = ["report", "head.xml", "--base", "base.xml", "--html", "out/r.html", "--markdown", "r.md", "--github"];
  const env = { GITHUB_STEP_SUMMARY: folder.path("summary.md") };
  const { code, stdout, stderr } = await cli(args, { cwd: folder.path("api"), env });
  assert.deepEqual([code, stderr], [0, ""]);
  assert.match(stdout, /^::error file=api\/tests\/test_cart.py,line=2,title=tests\/test_cart.py%3A%3Atest_total::/m);
  assert.match(stdout, /FAILED: 1 failed, 0 passed of 1 test\n$/);

  const [html, markdown] = [folder.read("api/out/r.html"), folder.read("api/r.md")];
  assert.ok(html.includes("after_the_failure()") && html.includes("using [REDACTED]"));
  assert.match(markdown, /Regressions \(1\)/);
  assert.equal(folder.read("summary.md"), `An earlier step\n${markdown}`);
  assert.ok(![html, markdown, stdout].join().includes(SECRET));
});

Deno.test("with no destination, report writes its page into the state folder", async () => {
  using folder = makeFolder();
  const { result } = await cliJson(["report", "-"], { cwd: folder.root, stdin: junit(PASSING) });
  assert.deepEqual([result.verdict, result.html], ["PASSED", folder.path(".testimony", "report.html")]);
  assert.match(folder.read(".testimony/report.html"), /1 test passed/);
  const killed = await cliJson(["report", "-", "--exit-code", "137"], { cwd: folder.root, stdin: junit(PASSING) });
  assert.equal(killed.result.verdict, "INCOMPLETE");
});

Deno.test("report sets a file against the history in a ledger", async () => {
  using folder = makeFolder({ "steady.xml": junit(PASSING), "slow.xml": junit(PASSING.replace("0.1", "9")) });
  const run = (...args: string[]) => cli([...args, "--db", "history.db"], { cwd: folder.root });
  for (const id of ["a", "b", "c", "d", "e"]) await run("ledger", "import", "steady.xml", "--id", id);
  const { code, stderr } = await run("report", "slow.xml", "--base", "ledger:e", "--markdown", "r.md");
  assert.equal(code, 0, stderr);
  assert.match(folder.read("r.md"), /No test changed[^]*test_total`: 9 s against a median of 100 ms/);
});

Deno.test("report shows the gate's verdict under the quarantine file that it is given", async () => {
  const quarantine = "- { test: 'tests/test_cart.py::test_total', reason: being rewritten, until: 2999-01-01 }";
  using folder = makeFolder({ "a.xml": junit(FAILING), "q.yaml": quarantine });
  const run = (...args: string[]) => cliJson(args, { cwd: folder.root });
  await run("ledger", "import", "a.xml", "--id", "one");
  assert.equal((await run("report", "ledger:one")).result.gate.exit_code, 1);
  const { result } = await run("report", "ledger:one", "--quarantine", "q.yaml");
  assert.deepEqual([result.verdict, result.gate.exit_code], ["FAILED", 0]);
});

Deno.test("a log that stops early is reported as incomplete, also outside GitHub", async () => {
  using folder = makeFolder({ "run.tap": "TAP version 13\n1..3\nok 1 - first\n" });
  const { code, stdout, stderr } = await cli(["report", "run.tap", "--github"], { cwd: folder.root });
  assert.equal(code, 0);
  assert.match(stdout, /^::error title=Incomplete::/m);
  assert.match(stderr, /GITHUB_STEP_SUMMARY is not set/);
});

Deno.test("report writes through a link, and refuses what would lose data", async () => {
  using folder = makeFolder({ "a.xml": junit(PASSING), "real.md": "", "folder/kept": "" });
  const report = (...args: string[]) => cli(["report", ...args], { cwd: folder.root });
  symlinkSync(folder.path("real.md"), folder.path("link.md"));
  await report("a.xml", "--markdown", "link.md");
  assert.ok(lstatSync(folder.path("link.md")).isSymbolicLink() && folder.read("real.md").includes("Passed"));

  for (
    const [args, message] of [
      [["a.xml", "--html", "./a.xml"], /would be overwritten/],
      [["a.xml", "--html", "r", "--markdown", "r"], /would be overwritten/],
      [["a.xml", "--html", "folder"], /WriteError: Could not write/],
      [["a.xml", "--markdown", "-"], /name of a file/],
      [["a.xml", "--baseline-branch", "main"], /use --base/],
      [["ledger:one", "--exit-code", "1"], /to ledger import/],
      [["a.xml", "--db", "none.db"], /LedgerNotFoundError/],
      [["-", "--base", "-"], /not both/],
      [["missing.xml", "--html", "r"], /missing.xml/],
    ]
  ) {
    const { code, stderr } = await report(...args);
    assert.equal(code, 2, args.join(" "));
    assert.match(stderr, message);
  }
  assert.equal(folder.read("a.xml"), junit(PASSING));
  assert.ok(!existsSync(folder.path("r")));
});

Deno.test("a pass that came from silencing a failure, or from losing a module, is not green in any form", async () => {
  const other = PASSING.replace("test_cart", "test_tax");
  const skipped = PASSING.replace("/>", "><skipped/></testcase>");
  using folder = makeFolder({
    "base.xml": junit(FAILING, other),
    "silenced.xml": junit(skipped, other),
    "lost.xml": junit(PASSING),
    "fixed.xml": junit(PASSING, other),
  });
  const run = (...args: string[]) => cli(args, { cwd: folder.root });
  const forms = ["--html", "r.html", "--markdown", "r.md", "--github"];
  for (const [head, doubt] of [["silenced.xml", "removed or skipped, not fixed"], ["lost.xml", "are gone since"]]) {
    const { stdout } = await run("report", head, "--base", "base.xml", ...forms);
    assert.match(stdout, /^::warning title=Doubtful results::[^]*\nPASSED, WITH DOUBTS: .*\n$/);
    assert.match(folder.read("r.md"), /^## ⚠️ Passed, with doubts/);
    assert.match(folder.read("r.html"), /<header id="verdict" class="warn">/);
    assert.ok([stdout, folder.read("r.md"), folder.read("r.html")].every((text) => text.includes(doubt)), head);
  }
  assert.match((await run("report", "fixed.xml", "--base", "base.xml")).stdout, /^PASSED: /);

  await run("ledger", "import", "base.xml", "--id", "one", "--branch", "main");
  await run("ledger", "import", "silenced.xml", "--id", "two", "--branch", "topic");
  assert.match((await run("report", "ledger:two")).stdout, /^PASSED, BUT NOT THE GATE: /);
});

Deno.test("a report that is older than the code says so, unless a pipeline's checkout dated the code", async () => {
  using folder = makeFolder({ "conftest.py": "", "junit.xml": junit(PASSING) });
  const report = async (env = {}) => (await cliJson(["report", "junit.xml"], { cwd: folder.root, env })).result;
  assert.equal((await report()).clean, true);
  utimesSync(folder.path("junit.xml"), new Date(0), new Date(0));
  const { verdict, clean, warnings } = await report();
  assert.deepEqual([verdict, clean], ["PASSED", false]);
  assert.match(warnings.join(), /out of date.*conftest.py/);
  assert.equal((await report({ CI: "true" })).clean, true);
});
