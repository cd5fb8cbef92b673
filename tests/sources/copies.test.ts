import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ROOT } from "../../scripts/shell.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { type Files, makeFolder } from "../support/folder.ts";

async function read(files: Files) {
  using folder = makeFolder(files);
  return (await readReports(["."], { cwd: folder.root })).run;
}

const recorded = (file: string) => readFileSync(`${ROOT}/fixtures/recorded/${file}`);

function junit(...cases: string[]) {
  const elements = cases.map((name) =>
    `<testcase classname="tests.test_cart" name="${name}">${name.endsWith("bad") ? "<failure/>" : ""}</testcase>`
  );
  return `<testsuites><testsuite name="pytest">${elements.join("")}</testsuite></testsuites>`;
}

const log = (closing: string, ...failed: string[]) =>
  [
    "===== test session starts =====",
    "===== short test summary info =====",
    ...failed.map((name) => `FAILED tests/test_cart.py::${name} - assert 1 == 2`),
    `===== ${closing} in 0.10s =====\n`,
  ].join("\n");

Deno.test("a run saved in two formats counts once, in one folder or in two", async () => {
  const json = { "out/jest.json": recorded("javascript/jest.json") };
  const alone = await read(json);
  for (const name of ["out/junit.xml", "junit/results.xml"]) {
    const both = await read({ ...json, [name]: recorded("javascript/jest.xml") });
    assert.deepEqual([both.format, both.counts], [alone.format, alone.counts]);
    assert.match(both.warnings.join(), /out\/jest\.json are repeated in another format/);
  }
});

Deno.test("a log beside its report adds no tests, named or not", async () => {
  const failing = await read({
    "junit.xml": junit("test_a", "test_bad"),
    "ci.log": log("1 failed, 1 passed", "test_bad"),
  });
  assert.deepEqual(failing.counts, { total: 2, passed: 1, failed: 1, skipped: 0 });
  const passing = await read({ "junit.xml": junit("test_a", "test_b"), "ci.log": log("2 passed") });
  assert.deepEqual([passing.counts.total, passing.complete], [2, true]);
});

Deno.test("a failure that only one of the copies has is kept, named or not", async () => {
  const report = { "junit.xml": junit("test_a", "test_b") };
  const named = await read({ ...report, "ci.log": log("1 failed, 1 passed", "test_b") });
  assert.deepEqual(named.counts, { total: 2, passed: 1, failed: 1, skipped: 0 });
  assert.deepEqual([named.tests[1].status, named.tests[1].report], ["failed", "ci.log"]);
  assert.match(named.warnings.join(), /disagree about 1 test/);
  const unnamed = await read({ ...report, "ci.log": log("1 failed, 1 passed") });
  assert.equal(unnamed.counts.failed, 1);
  assert.match(unnamed.warnings.join(), /count twice/);
});

Deno.test("different runners' reports all count, and one that is cut off makes the run incomplete", async () => {
  const run = await read({
    "junit.xml": junit("test_a", "test_b"),
    "shell.tap": "1..4\nok 1 x\nok 2 y\nok 3 test_a\n",
  });
  assert.deepEqual([run.format, run.counts.passed, run.complete], ["mixed", 5, false]);
  assert.match(run.warnings[0], /^shell\.tap: /);
});

Deno.test("TestNG's results count once beside their JUnit copies, and another engine's tests still count", async () => {
  const suite = (className: string, ...cases: [string, string?][]) =>
    `<testsuite name="s">${
      cases.map(([name, inner = ""]) => `<testcase classname="${className}" name="${name}">${inner}</testcase>`).join(
        "",
      )
    }</testsuite>`;
  const results = { "reports/testng-results.xml": recorded("jvm/testng.xml") };
  const { counts } = await read(results);
  const [till, failure] = ["shop.TillCheck", "<failure/>"];
  const run = await read({
    ...results,
    "reports/TEST-TestSuite.xml": suite(till, ["readsPrice[1, 1](1)"], ["readsPrice[2, 3](2)", failure]),
    "reports/junitreports/TEST-Till.xml": suite(till, ["readsPrice", failure], ["readsPrice"], ["disabled"]),
    "reports/TEST-Jupiter.xml": suite("shop.JupiterTest", ["warmsUp"], ["addsUp", failure]),
  });
  assert.deepEqual([run.counts.total, run.counts.failed], [counts.total + 2, counts.failed + 1]);
});
