// Logs that no single run writes: excerpts, several runs, and several jobs at once.
import assert from "node:assert/strict";
import { isFailing, verdictOf } from "../../../src/model/run.ts";
import { dedent } from "../../support/folder.ts";
import { read, recording } from "./recordings.ts";

const failingIds = (run) => run.tests.filter(isFailing).map(({ id }) => id);
const session = (python: string, ...lines: string[]) =>
  ["=== test session starts ===", `platform linux -- Python ${python}, pytest-8.4.2, pluggy-1.6.0`, ...lines, ""].join(
    "\n",
  );
const FAILED = session("3.12.1", "collected 1 item", "t.py::test_a FAILED [100%]", "=== 1 failed in 0.10s ===");
const passed = (python = "3.12.1", line = "t.py::test_a PASSED [100%]") =>
  session(python, "collected 1 item", line, "=== 1 passed in 0.10s ===");

Deno.test("a pasted excerpt gives its failure, and is not complete", async () => {
  const traceback = dedent(`
    ____ test_fine ____

        def test_fine():
    >       assert fine(3) == 75
    E       AssertionError: assert 60 == 75

    tests/test_fines.py:11: AssertionError`);
  const excerpts = [
    `== FAILURES ==\n${traceback}== 1 failed, 41 passed in 0.42s ==`,
    traceback,
    traceback.replace(/.*\n/, ""),
  ];
  for (const excerpt of excerpts) {
    const run = await read(excerpt);
    const [{ id, failure }] = run.tests;
    assert.deepEqual([id, failure.message, failure.actual], [
      "tests/test_fines.py::test_fine",
      "assert 60 == 75",
      "60",
    ]);
    assert.equal(run.complete, false);
  }
});

Deno.test("a closing line alone is not a pass", async () => {
  assert.equal(verdictOf(await read("=== 12 passed in 0.42s ===")), "INCOMPLETE");
  assert.equal(verdictOf(await read("3 failed, 9 passed in 61.02s (0:01:01)")), "FAILED");
});

Deno.test("a failure is answered only by a named pass in the same environment", async () => {
  const retried = await read(FAILED + passed());
  assert.deepEqual([verdictOf(retried), retried.tests[0].retries], ["PASSED", 1]);
  for (
    const later of [passed("3.13.0"), passed("3.12.1", "t.py . [100%]"), passed("3.12.1", "t.py::test_b PASSED [100%]")]
  ) {
    assert.deepEqual(failingIds(await read(FAILED + later)), ["t.py::test_a"]);
  }
  assert.equal(verdictOf(await read(passed() + FAILED)), "FAILED");
});

Deno.test("runs that follow each other all count", async () => {
  const files = [
    "passing-q.log",
    "main-8-q-short.log",
    "passing.log",
    "uncollected.log",
    "nested-q.log",
    "passing-q.log",
  ];
  const run = await read(files.map(recording).join(""));
  assert.deepEqual([run.complete, run.counts.failed], [true, 25]);
  assert.match(run.warnings[0], /6 runs/);
});

Deno.test("a killed run is not hidden by a passing one", async () => {
  const [killed, green] = [recording("unfinished-exit.log"), recording("passing.log")];
  for (
    const text of [
      killed + green,
      green + killed,
      `${green}.... [ 40%]\n..`,
      green + recording("unfinished-option.log"),
    ]
  ) {
    assert.equal(verdictOf(await read(text)), "INCOMPLETE");
  }
});

Deno.test("a non-zero exit straight after a passing run is not green", async () => {
  for (const line of ["##[error]Process completed with exit code 139.", "Segmentation fault (core dumped)"]) {
    assert.equal(verdictOf(await read(`${passed()}${line}\n`)), "INCOMPLETE");
  }
  assert.deepEqual((await read(`${FAILED}Process completed with exit code 1.\n`)).warnings, []);
});

Deno.test("a summary that the CI script repeats is no second run", async () => {
  const log = recording("main-7.log");
  assert.deepEqual(await read(log + log.slice(log.lastIndexOf("\n=", log.lastIndexOf("short test")))), await read(log));
});

Deno.test("the interleaved lines of two containers are read apart", async () => {
  const [first, second] = ["stopped.log", "nested.log"].map((file) => recording(file).split("\n"));
  const lines = second.flatMap((line, index) => [`api-1 | ${first[index] ?? ""}`, "db-1  | ready", `api-2 | ${line}`]);
  const run = await read(lines.join("\n"));
  assert.deepEqual([run.complete, run.counts.failed, run.tests[0].failure.actual], [true, 3, "60"]);
});

Deno.test("GitLab's continuation lines are joined", async () => {
  const lines = passed().trim().split("\n").flatMap((line) =>
    line.split(/(?=PASSED)/).map((part, index) => `01O${index ? "+" : " "}${part}`)
  );
  assert.deepEqual(
    await read(lines.map((line) => `2026-03-09T14:02:11.000001Z ${line}`).join("\n")),
    await read(passed()),
  );
});

Deno.test("a log with both pytest and unittest is green only if both are", async () => {
  const ok = `..\n${"-".repeat(70)}\nRan 2 tests in 0.001s\n\nOK\n`;
  assert.equal(verdictOf(await read(ok)), "PASSED");
  assert.equal(verdictOf(await read(ok + passed())), "PASSED");
  assert.equal(verdictOf(await read(ok + FAILED)), "FAILED");
  assert.notEqual(verdictOf(await read(passed() + recording("unittest-3.13.log"))), "PASSED");
});

Deno.test("Django's run is incomplete if fewer tests ran than it found", async () => {
  const ok = `..\n${"-".repeat(70)}\nRan 2 tests in 0.001s\n\nOK\n`;
  assert.equal(verdictOf(await read(`Found 5 test(s).\n${ok}`)), "INCOMPLETE");
  assert.equal(verdictOf(await read(`${ok}Found 2 test(s).\n`)), "PASSED");
});

Deno.test("a report log may end in a torn line, but not have one in the middle", async () => {
  const lines = recording("retried.jsonl").split("\n");
  assert.equal((await read(lines.join("\n").slice(0, -20))).complete, false);
  await assert.rejects(read(lines.with(3, lines[3].slice(0, 20)).join("\n")), /Line 4 /);
});

Deno.test("a report log may stand amid other text, but an unknown outcome is refused", async () => {
  const log = recording("retried.jsonl");
  assert.deepEqual(await read(`cat report.jsonl\n${log}done\n`), await read(log));
  await assert.rejects(read(log.replace('"outcome": "rerun"', '"outcome": "later"')), /test_second_time is "later"/);
});

Deno.test("pytest.exit, announced below the closing line, belongs to that run and not to the next", async () => {
  const exited = ".\n1 passed in 0.10s\n!!!!! _pytest.outcomes.Exit: bye !!!!!\n";
  const run = await read(exited);
  assert.deepEqual([run.complete, run.warnings], [false, ["The run was interrupted: _pytest.outcomes.Exit: bye"]]);
  const twice = await read(`${exited}..  [100%]\n2 passed in 0.20s\n`);
  assert.deepEqual(twice.warnings.slice(1), ["Run 1: The run was interrupted: _pytest.outcomes.Exit: bye"]);
});

Deno.test("deselected tests are mentioned", async () => {
  const summary = { total: 1, passed: 1, collected: 3, deselected: 2 };
  const json = JSON.stringify({ exitcode: 0, summary, tests: [{ nodeid: "t.py::test_a", outcome: "passed" }] });
  for (const report of [".  [100%]\n1 passed, 2 deselected in 0.10s\n", json]) {
    const run = await read(report);
    assert.deepEqual([verdictOf(run), run.warnings], ["PASSED", ["2 tests were deselected, and did not run."]]);
  }
});

Deno.test("blanks after every line, as a terminal pads them, change no cause", async () => {
  const causes = async (log: string) =>
    (await read(log)).tests.map(({ id, failure }) => [id, failure?.error_type, failure?.actual, failure?.expected]);
  for (const log of [recording("main-7.log"), recording("unittest-3.13-v.log")]) {
    assert.deepEqual(await causes(log.replaceAll("\n", "  \n")), await causes(log));
  }
});

Deno.test("an object where a report log has text is no crash", async () => {
  const longrepr = { chain: [[{ extraline: { toString: 0 } }, null, { toString: 0 }]] };
  const record = { $report_type: "TestReport", nodeid: "t.py::test_a", when: "call", outcome: "failed", longrepr };
  assert.equal(verdictOf(await read(JSON.stringify(record))), "FAILED");
});

const TEARDOWN = ["=== ERRORS ===", "___ ERROR at teardown of test_a ___"];

Deno.test("with --tb=line, an error's captured output ends where the failures start", async () => {
  const run = await read(session(
    "3.12.1",
    "t.py .EF [100%]",
    ...[...TEARDOWN, "E   OSError: busy", "--- Captured stdout teardown ---", "closing"],
    ...["=== FAILURES ===", "/p/t.py:9: assert 3 == 4", "=== short test summary info ==="],
    ...["FAILED t.py::test_b - assert 3 == 4", "ERROR t.py::test_a - OSError: busy"],
    "=== 1 failed, 1 passed, 1 error in 0.10s ===",
  ));
  assert.equal(run.tests.find(({ name }) => name === "test_a")?.stdout, "closing\n");
});

Deno.test("a status word among a test's parameters is no result", async () => {
  const id = "t.py::test_a[was ERROR once]";
  const run = await read(session("3.12.1", `${id} `, `[gw0] [100%] PASSED ${id} `, "=== 1 passed in 0.10s ==="));
  assert.equal(verdictOf(run), "PASSED");
});

Deno.test("without a summary, an error in teardown still finds its file and its test", async () => {
  const error = (file: string) => [...TEARDOWN, `${file}:4: in db`, "    close()", "E   OSError: busy"];
  const failure = ["=== FAILURES ===", "___ test_a ___", "test_t.py:8: in test_a", "    assert 0", "E   assert 0"];
  for (
    const log of [
      [".E [100%]", ...error("test_t.py"), "1 passed, 1 error in 0.10s"].join("\n"),
      ["FE [100%]", ...error("conftest.py"), ...failure, "1 failed, 1 error in 0.10s"].join("\n"),
      session("3.12.1", "test_t.py .E", ...error("conftest.py"), "=== 1 passed, 1 error in 0.10s ==="),
    ]
  ) assert.deepEqual(failingIds(await read(log)), ["test_t.py::test_a"], log);
});

Deno.test("a usage error below the closing line belongs to that run", async () => {
  const run = await read(session("3.12.1", "=== no tests ran in 0.01s ===", "ERROR: not found: /p/t.py::test_z"));
  assert.deepEqual(run.warnings, ["pytest could not run as it was called: ERROR: not found: /p/t.py::test_z"]);
});

Deno.test("pytest-instafail's entries end where the progress goes on", async () => {
  const entry = (name: string) => [
    ...[`___ ${name} ___`, `t.py:2: in ${name}`, "    assert 0", "E   assert 0"],
    ...["--- Captured stdout call ---", name],
  ];
  const run = await read(session(
    "3.12.1",
    ...["t.py F", ...entry("test_a"), "", "t.py F", ...entry("test_b"), "      [100%]"],
    ...["=== short test summary info ===", "FAILED t.py::test_a - assert 0", "FAILED t.py::test_b - assert 0"],
    "=== 2 failed in 0.10s ===",
  ));
  assert.deepEqual(run.tests.map(({ stdout }) => stdout), ["test_a\n", "test_b\n"]);
});

Deno.test("the headings of xmlrunner and nose2 are read", async () => {
  const [thick, thin] = ["=".repeat(70), "-".repeat(70)];
  const run = await read([
    ...[thick, "FAIL [0.002s]: test_a (m.T.test_a)", thin, "AssertionError: no"],
    ...[thick, "ERROR: _ErrorHolder", thin, "OSError: busy"],
    ...[thick, "UNEXPECTED SUCCESS: <xmlrunner.result._TestInfo object at 0x1>", "test_b (m.T.test_b)"],
    ...[thin, "Ran 2 tests in 0.004s", "", "FAILED (failures=1, errors=1, unexpected successes=1)"],
  ].join("\n"));
  assert.deepEqual([failingIds(run), run.warnings], [["m.T.test_a", "_ErrorHolder", "m.T.test_b"], []]);
});
