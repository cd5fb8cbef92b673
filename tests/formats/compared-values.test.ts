// Messages in which the compared values, or the type, are easily mistaken.
import assert from "node:assert/strict";
import { describeFailure } from "../../src/formats/evidence/describe.ts";
import type { Failure } from "../../src/model/run.ts";
import { read, statuses } from "./reading.ts";

const sides = ({ actual, expected }: Failure) => [actual, expected];
const goLog = (...entries: string[]) =>
  describeFailure({ text: entries.map((entry, index) => `    tax_test.go:${index + 1}: ${entry}`).join("\n") });
const tapFailure = async (...block: string[]) =>
  (await read(["1..1", "not ok 1 - a", "  ---", ...block.map((line) => `  ${line}`), "  ...", ""].join("\n")))
    .tests[0].failure ?? assert.fail("no failure");

Deno.test("Go: values that agree are no cause, and context and error texts are no values", () => {
  assert.equal(goLog("got 7, want 7", "disk full").message, "disk full");
  for (
    const [entry, expected] of [
      ['got 3, want 4 for region "EU"', ["3", "4"]],
      ['got "a", want "b for c" (row 2)', ['"a"', '"b for c"']],
      ['got "a", want "b for c"', ['"a"', '"b for c"']],
      ["got [1], want [2] for row 3", ["[1]", null]],
      ["wrong error: got EOF, want closed", ["EOF", "closed"]],
      ["failed to load: expected 4 columns, got 1", [null, null]],
      ["Load returned error: want 4 columns, got 1", [null, null]],
    ] as const
  ) assert.deepEqual(sides(goLog(entry)), expected, entry);
});

Deno.test("Go: the parent of a benchmark that passed does not fail with its package", async () => {
  const events = [
    { Action: "run", Test: "BenchmarkSum" },
    { Action: "run", Test: "BenchmarkSum/ten" },
    { Action: "output", Test: "BenchmarkSum/ten", Output: "BenchmarkSum/ten-8 \t 5\t 20 ns/op\n" },
    { Action: "fail", Test: "BenchmarkSort" },
    { Action: "fail" },
  ];
  const run = await read(events.map((event) => JSON.stringify(event)).join("\n"));
  assert.deepEqual(statuses(run), { BenchmarkSum: "passed", "BenchmarkSum/ten": "passed", BenchmarkSort: "failed" });
  assert.equal(run.complete, true);
});

Deno.test("Ginkgo gives its place, and Gomega its values", () => {
  const text =
    "[FAILED] Expected\n    <int>: 8\nto equal\n    <int>: 9\nIn [It] at: /s/tax_test.go:31 @ 01/02/31 04:05:06";
  const failure = describeFailure({ type: "failed", text });
  assert.deepEqual([sides(failure), failure.frames], [["8", "9"], [{ file: "/s/tax_test.go", line: 31 }]]);
});

Deno.test("values are whole or null, and never equal through trimming", () => {
  const [jvm, dotnet] = ["org.opentest4j.AssertionFailedError", "Xunit.Sdk.EqualException"];
  for (
    const [type, message, expected] of [
      [jvm, "expected: <  x> but was: < x>", [" x", "  x"]],
      [dotnet, "Assert.Equal() Failure\nExpected: Dear\nAda\nActual:   Sir\nBob", [null, null]],
      [dotnet, "Assert.Equal() Failure\nExpected: x \nActual:   x\nmore", [null, null]],
      [dotnet, "Assert.Equal() Failure\nExpected: x\nActual:   x", ["x", "x"]],
      [dotnet, "Assert.Equal() Failure\nExpected: x\nActual:    x", [null, null]],
      [dotnet, "Assert.AreEqual failed. Expected:<4>. Actual:<5>. In <cart>.", ["5", "4"]],
      [dotnet, "Assert.AreEqual failed. Expected:<a>. Actual:<<b>. c>. ", [null, "a"]],
      ["", "Expected: top\nleft\nActual: top\nright", [null, null]],
    ] as const
  ) assert.deepEqual(sides(describeFailure({ type, message })), expected, message);
});

Deno.test("a matcher or a verdict is no error type", () => {
  const types = ["toContain", "ERROR", "TokenError", "Error"].map((type) => describeFailure({ type }).error_type);
  assert.deepEqual(types, [null, null, "TokenError", "Error"]);
});

Deno.test("Mocha's repeated message, AVA's details and QUnit's padded keys", async () => {
  const mocha = describeFailure({ text: "no rate\nRangeError: no rate\n    at f (tax.js:3:1)" });
  assert.deepEqual([mocha.error_type, mocha.message], ["RangeError", "no rate"]);
  const ava = (label: string, ...lines: string[]) =>
    tapFailure("name: AssertionError", "details:", `  '${label}': |-`, ...lines.map((line) => `    ${line}`));
  const thrown = await ava("Error thrown in test:", "RangeError {", "  message: 'no \\'rate\\'',", "}");
  assert.deepEqual([thrown.error_type, thrown.message], ["RangeError", "no 'rate'"]);
  assert.deepEqual(sides(await ava("Difference (- actual, + expected):", "- 8", "+ 9")), ["8", "9"]);
  assert.deepEqual(sides(await tapFailure("message: failed", "actual  : 8", "expected: 9")), ["8", "9"]);
});
