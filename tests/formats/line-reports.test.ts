import assert from "node:assert/strict";
import { readReportText } from "../../src/formats/read.ts";
import { verdictOf } from "../../src/model/run.ts";
import { recording } from "./reading.ts";

const read = (...lines) => readReportText(lines.join("\n"), "output");
const outcomes = ({ tests }) => tests.map(({ id, status }) => `${id}: ${status}`);
const event = (Action, Test?, Output?) => JSON.stringify({ Action, Package: "shop", Test, Output });
const PASSING = [event("run", "TestA"), event("pass", "TestA")];

Deno.test("go: only a package that ends, and ends well, is green", async () => {
  const cases = [
    [[event("pass")], "PASSED"],
    [[], "INCOMPLETE"],
    [[event("pass"), '{"Time":"2025-03'], "INCOMPLETE"],
    [[event("start"), ...PASSING, event("pass")], "INCOMPLETE"],
    [[event("run", "TestB"), event("pass")], "INCOMPLETE"],
    [[event("pass"), '{"ImportPath":"till","Action":"build-fail"}'], "INCOMPLETE"],
    [[event("fail")], "FAILED"],
    [[event("pass"), '{"FailedBuild":"till","Package":"till","Action":"fail"}'], "FAILED"],
    [[event("run", "TestB"), event("output", "TestB", "--- FAIL: TestB (0.00s)\n")], "FAILED"],
  ];
  for (const [rest, verdict] of cases) assert.equal(verdictOf(await read(...PASSING, ...rest)), verdict, rest.join());
});

Deno.test("go: an old version's plain build failure is an error with the compiler's words", async () => {
  const plain = ["# till [till.test]", "till/till.go:4:2: undefined: x", "FAIL\ttill [build failed]"];
  const run = await read(...plain, ...PASSING, event("pass"));
  assert.deepEqual(outcomes(run), ["till: error", "shop.TestA: passed"]);
  assert.equal(run.tests[0].failure.message, "undefined: x");
});

Deno.test("go: a benchmark needs no closing event, a repeat is no retry, and a line may have a prefix", async () => {
  const benchmark = [event("run", "BenchmarkA"), event("output", "BenchmarkA", "BenchmarkA 9 \t1 ns/op\n")];
  const lines = [event("run", "TestA"), event("fail", "TestA"), ...PASSING, ...benchmark, event("fail")];
  const run = await read(...lines.map((line) => `2025-03-01T10:00:00Z ${line}`));
  assert.deepEqual(outcomes(run), ["shop.TestA: failed", "shop.TestA #2: passed", "shop.BenchmarkA: passed"]);
  assert.ok(run.complete);
});

Deno.test("go: a parent's log is taken back from the subtest that it was given to", async () => {
  const run = await read(
    event("run", "TestA"),
    event("run", "TestA/b"),
    event("output", "TestA/b", "    --- PASS: TestA/b (0.00s)\n"),
    event("output", "TestA/b", "    a_test.go:9: no price\n"),
    event("pass", "TestA/b"),
    event("fail", "TestA"),
  );
  assert.equal(run.tests[1].failure.message, "no price");
});

Deno.test("TAP: only a plan that is met is green", async () => {
  const cases = [
    ["1..1|ok", "PASSED"],
    ["ok 1|1..1|TAP version 14|1..1|ok 1", "PASSED"],
    ["1..0 # SKIP no database", "NO_TESTS"],
    ["# Subtest: a {|ok 1 - a {|1..1", "PASSED"],
    ["ok 1", "INCOMPLETE"],
    ["1..2|ok 1", "INCOMPLETE"],
    ["1..1|ok 1|ok 2", "INCOMPLETE"],
    ["1..2|ok 1|ok 3", "INCOMPLETE"],
    ["1..1|ok 1|Bail out! no database", "INCOMPLETE"],
    ["1..1|ok 1|TAP version 13", "INCOMPLETE"],
    ["1..1|ok 1|1..1", "INCOMPLETE"],
    ["1..1|    1..2|    ok 1|ok 1", "INCOMPLETE"],
    ["1..1|ok 1 - a {|    ok 1", "INCOMPLETE"],
    ["1..1|ok 1|# fail 1", "INCOMPLETE"],
    ["a.t .. ok", "INCOMPLETE"],
    ["a.t .. ok|Result: FAIL", "INCOMPLETE"],
    ["a.t .. |1..1|ok 1|ok|All tests successful.|Result: PASS", "PASSED"],
    ["1..1|    not ok 1|ok 1", "FAILED"],
    ["1..1|    ok 1|not ok 1", "FAILED"],
    ["1..2|ok 1|  ---|  a: 1|not ok 2", "FAILED"],
  ];
  for (const [text, verdict] of cases) assert.equal(verdictOf(await read(...text.split("|"))), verdict, text);
});

Deno.test("TAP: directives, escapes and YAML that looks like TAP", async () => {
  const run = await read(
    "1..5",
    "not ok 1 - a \\# TODO",
    "not ok 2 - b # ToDo later",
    "ok 3 - c # skipped: no database",
    "  ---",
    "  output: |",
    "    not ok 9",
    "    ...",
    "    Bail out!",
    "  ...",
    "not ok 4 - see #todos",
    "    not ok 1 - inner",
    "not ok 5 - d # TODO",
  );
  assert.deepEqual(outcomes(run), [
    "a # TODO: failed",
    "b: skipped",
    "c: skipped",
    "see #todos: failed",
    "d > inner: skipped",
  ]);
  assert.deepEqual([run.complete, run.tests[1].expected_failure, run.tests[2].skip_reason], [
    true,
    true,
    "no database",
  ]);
});

Deno.test("TAP: a subtest that is cut off keeps its full id", async () => {
  const run = await read("TAP version 14", "# Subtest: a", "    # Subtest: b", "        not ok 1 - c");
  assert.deepEqual([outcomes(run), run.complete], [["a > b > c: failed"], false]);
});

Deno.test("TAP: nesting past the limit is refused", async () => {
  const lines = Array.from({ length: 300 }, (_, depth) => `${"    ".repeat(depth)}ok 1`);
  await assert.rejects(read(...lines), /nesting at line 202/);
});

const LABELS = [
  (index) => `2026-03-01T10:00:${10 + index % 50}.1234567Z `,
  (index) => `test\tRun tests\t2026-03-01T10:00:${10 + index % 50}.1234567Z `,
  (index) => `[2026-03-01T10:00:${10 + index % 50}.123Z] `,
  (index) => `2026-03-01T10:00:${10 + index % 50}.123456Z 01O `,
  (index) => `\x1b_bk;t=177235920${index}\x07`,
  (index) => `#12 ${index}.456 `,
  () => "web-1  | ",
];
const labelled = (lines, label) => lines.map((line, index) => label(index) + line);

Deno.test("go: behind a label, a plain build failure and a cut between packages are still seen", async () => {
  const passed = [...PASSING, event("pass")];
  for (const label of LABELS) {
    const broken = ["# till", "till/till.go:4:2: undefined: x", "FAIL\ttill [build failed]", ...passed];
    assert.equal((await read(...labelled(broken, label))).tests[0].failure.message, "undefined: x", label(0));
    const endings = { "": "PASSED", "All done": "PASSED", '{"Ti': "INCOMPLETE", Terminated: "INCOMPLETE" };
    for (const [ending, verdict] of Object.entries(endings)) {
      assert.equal(verdictOf(await read(...labelled([...passed, ending], label))), verdict, label(0) + ending);
    }
  }
  assert.equal(verdictOf(await read(...labelled(passed, LABELS[0]), "2026-03-01T10:0")), "INCOMPLETE");
});

Deno.test("tap: a recording reads the same behind each kind of label", async () => {
  const facts = ({ complete, tests }) => [complete, tests.map(({ id, status, failure }) => [id, status, failure])];
  for (const file of ["javascript/node.tap", "javascript/tape.tap", "tap/bats.tap", "tap/prove.tap"]) {
    const lines = recording(file).split("\n");
    const plain = facts(await read(...lines));
    for (const label of LABELS) {
      assert.deepEqual(facts(await read(...labelled(["npm test", ...lines], label))), plain, `${file} ${label(0)}`);
    }
  }
});

Deno.test("tap: jobs that take turns are read apart, and one that is cut off leaves the run incomplete", async () => {
  const run = await read("api | 1..2", "web | 1..1", "api | ok 1 - adds", "web | ok 1 - draws");
  assert.deepEqual(outcomes(run), ["adds: passed", "draws: passed"]);
  assert.equal(verdictOf(run), "INCOMPLETE");
  await assert.rejects(read("10:00:00 the disk is ok 1 of 2"), { name: "UnrecognizedOutputFormatError" });
});
