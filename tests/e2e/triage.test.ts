import assert from "node:assert/strict";
import { cli, cliJson } from "../support/binary.ts";
import { dedent, makeFolder, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const FIVE_CAUSES = {
  "shop.py": dedent(`
    import json
    def price(n): return {}[f"sku-{n}"]
    def share(n): return n / 0
    def label(n): raise ValueError("no label for " + "abcdefghij"[n % 10] * (n % 7 + 1))
    def parse(n): return json.loads("[" * (n % 3 + 1))
    def double(n): return n * 3 + 1
  `),
  "test_shop.py": [
    "import pytest\nfrom shop import *",
    ...["price", "share", "label", "parse"].map((name) =>
      `@pytest.mark.parametrize("n", range(100))\ndef test_${name}(n): ${name}(n)`
    ),
    ...Array.from({ length: 100 }, (_, n) => `def test_double_${n}():\n    assert double(${n}) == ${2 * n}`),
  ].join("\n\n"),
};

Deno.test("500 failures from five causes are five groups in 8,000 characters, and the rest can be paged", async () => {
  using project = makeProject(FIVE_CAUSES);
  const options = { cwd: project.root };
  const { code, stdout } = await cli(["pytest", "--json", "--", "--tb=short", "--junitxml=out.xml"], options);
  const triage = JSON.parse(stdout);
  assert.deepEqual([code, stdout.length <= 8000], [1, true]);
  assert.deepEqual(triage.groups.map(({ count }) => count), [100, 100, 100, 100, 100]);
  const parse = triage.groups.find(({ error_type }) => error_type === "JSONDecodeError");
  assert.deepEqual(parse.location, { file: "shop.py", line: 5, function: "parse" });
  assert.match(parse.example.source, /> 5 \| def parse/);
  assert.equal(triage.omitted.tests, 500 - triage.groups.flatMap(({ tests }) => tests).length);

  const fingerprints = (result) => result.groups.map(({ fingerprint }) => fingerprint);
  assert.deepEqual(fingerprints((await cliJson(["triage", "out.xml"], options)).result), fingerprints(triage));

  const again = ["triage", "--run", triage.run_id];
  const named = [];
  for (let offset = 0; offset !== undefined;) {
    const { result } = await cliJson([
      ...again,
      "--group",
      parse.fingerprint,
      "--offset",
      `${offset}`,
      "--max-chars",
      "2000",
    ], options);
    named.push(...result.groups[0].tests);
    offset = result.omitted.next_offset;
  }
  assert.deepEqual(named, Array.from({ length: 100 }, (_, n) => `test_shop.py::test_parse[${n}]`));

  for (const max of [500, 900, 1500, 3000]) {
    for (const form of [[], ["--json"]]) {
      const { stdout } = await cli([...again, "--max-chars", `${max}`, ...form], options);
      assert.ok(stdout.length <= max, `${stdout.length} characters for a budget of ${max}`);
    }
  }
});

function junitOf(failures: string[]) {
  const cases = failures.map((text, n) =>
    `<testcase classname="test_x" name="test_${n}"><failure message="assert 1 == 2">test_x.py:${
      n + 1
    }: in test_${n}\n    assert a == b\nE   assert 1 == 2</failure><system-out>${text}</system-out></testcase>`
  );
  return `<testsuite name="pytest">${cases.join("")}</testsuite>`;
}

Deno.test("groups that do not fit are counted and reached by offset, also after standard input", async () => {
  using folder = makeFolder();
  const options = { cwd: folder.root };
  let { result } = await cliJson(["triage", "-"], { ...options, stdin: junitOf(Array(60).fill("hello")) });
  const seen = [...result.groups];
  assert.equal(result.omitted.groups, 60 - seen.length);
  while (result.omitted.next_offset) {
    ({ result } = await cliJson(
      ["triage", "--run", result.run_id, "--offset", `${result.omitted.next_offset}`],
      options,
    ));
    seen.push(...result.groups);
  }
  assert.equal(new Set(seen.flatMap(({ tests }) => tests)).size, 60);
  assert.equal((await cliJson(["show", "test_59"], options)).result.stdout, "hello");
});

Deno.test("a run id still works in the folder from which another project was triaged", async () => {
  using project = makeFolder({ "junit.xml": junitOf(["one"]), "pytest.ini": "" });
  using elsewhere = makeFolder();
  const { result } = await cliJson(["triage", project.root], { cwd: elsewhere.root });
  project.write({ "junit.xml": junitOf(["two"]) });
  const shown = await cliJson(["show", "test_0", "--run", result.run_id], { cwd: elsewhere.root });
  assert.deepEqual([shown.result.stdout, shown.result.stale], ["one", true]);
});

Deno.test("an exit code that no failure explains makes a green report incomplete", async () => {
  using folder = makeFolder({ "a.xml": '<testsuite><testcase classname="a" name="b"/></testsuite>' });
  assert.equal((await cli(["triage", "a.xml", "--exit-code", "0"], { cwd: folder.root })).code, 0);
  const { code, result } = await cliJson(["triage", "a.xml", "--exit-code", "2"], { cwd: folder.root });
  assert.deepEqual([code, result.verdict], [3, "INCOMPLETE"]);
  assert.equal((await cli(["triage", "--run", result.run_id], { cwd: folder.root })).code, 3);
});

Deno.test("test output cannot steer the terminal or a CI runner, and --redact removes its secrets", async () => {
  using folder = makeFolder({ "a.xml": junitOf(["a\n::error::fake\n\u202eDB_PASSWORD=hunter2hunter2"]) });
  const { stdout } = await cli(["triage", "a.xml"], { cwd: folder.root });
  assert.doesNotMatch(stdout, /^\s*::error|\u202e/m);
  assert.match(stdout, /hunter2/);
  for (
    const command of [["triage", "a.xml"], ["show", "test_0", "--max-output-chars", "10"], [
      "read",
      "a.xml",
      "--to",
      "junit",
    ]]
  ) {
    assert.doesNotMatch((await cli([...command, "--redact"], { cwd: folder.root })).stdout, /hunter2/);
  }
});

const PASTED = dedent(`
  =================================== FAILURES ===================================
  ______________________________ TestTax.test_rate _______________________________

      def test_rate(self):
  >       assert rate("NL") == 21
  E       AssertionError: assert 19 == 21

  tests/test_tax.py:8: AssertionError
  ----------------------------- Captured stdout call -----------------------------
  looking up NL
  ========================= 1 failed, 6 passed in 0.11s ==========================
`);

Deno.test("parse_pytest_output gives each failure, and never an empty list for a run that did not pass", async () => {
  await using server = await connect();
  const { confidence, failures: [failure] } = await server.call("parse_pytest_output", { raw_text: PASTED });
  assert.equal(confidence, "low");
  assert.deepEqual({ ...failure, traceback: "" }, {
    test_name: "TestTax.test_rate",
    nodeid: "tests/test_tax.py::TestTax::test_rate",
    outcome: "failed",
    error_type: "AssertionError",
    message: "assert 19 == 21",
    traceback: "",
    actual: "19",
    expected: "21",
    captured_stdout: "looking up NL",
    captured_stderr: null,
    captured_log: null,
    duration_ms: null,
  });
  assert.deepEqual(
    (await server.call("parse_pytest_output", { raw_text: "===== 3 passed in 0.10s =====" })).failures,
    [],
  );
  for (
    const raw_text of [
      "hello",
      "===== 2 failed in 0.10s =====",
      "===== test session starts =====\ncollected 3 items\n\ntest_x.py ..",
    ]
  ) {
    assert.match(await server.error("parse_pytest_output", { raw_text }), /^UnrecognizedOutputFormatError/);
  }
});

Deno.test("with a ledger, each group is marked new or known, and a broken ledger hides no failure", async () => {
  using folder = makeFolder({ "old.xml": junitOf([""]), "new.xml": junitOf(["", ""]) });
  const options = { cwd: folder.root };
  const labels = ["--id", "build-1", "--project", "shop", "--branch", "main", "--commit", "abc1234"];
  assert.equal((await cli(["ledger", "import", "old.xml", ...labels], options)).code, 0);
  const { result } = await cliJson(["triage", "new.xml"], options);
  const marks = Object.fromEntries(
    result.groups.map(({ tests, history }) => [tests[0], [history.status, history.since?.run]]),
  );
  assert.deepEqual(marks, { "test_x.py::test_0": ["known", "build-1"], "test_x.py::test_1": ["new", undefined] });
  assert.equal((await cliJson(["triage", "ledger:build-1"], options)).result.groups[0].history?.status ?? "new", "new");

  folder.write({ ".testimony/ledger.db": "not a database".repeat(20) });
  const broken = await cliJson(["triage", "new.xml"], options);
  assert.deepEqual([broken.code, broken.result.groups.length], [1, 2]);
  assert.match(broken.result.warnings[0], /no history/);
});

Deno.test("--redact also covers an error that quotes the input", async () => {
  using folder = makeFolder({ "a.json": '{"a": "pass", "login[DB_PASSWORD=hunter2hunter2]": "odd"}' });
  const { stderr } = await cli(["triage", "a.json", "--redact"], { cwd: folder.root });
  assert.match(stderr, /^error: .*login/);
  assert.doesNotMatch(stderr, /hunter2/);
});
