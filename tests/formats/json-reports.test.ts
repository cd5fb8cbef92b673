import assert from "node:assert/strict";
import { projectFolder } from "../../src/formats/json/project-folder.ts";
import { readReportText } from "../../src/formats/read.ts";
import { verdictOf } from "../../src/model/run.ts";

const read = (report) => readReportText(JSON.stringify(report), "report.json");
const outcomes = async (report) => (await read(report)).tests.map(({ id, status }) => `${id}: ${status}`);

const jestFile = (name, status = "passed") => ({ name, assertionResults: [{ title: "works", status }] });
const jest = (fields) => ({
  numTotalTests: 1,
  wasInterrupted: false,
  testResults: [jestFile("/a.test.js")],
  ...fields,
});
const playwright = (tests, fields = {}) => ({
  config: { rootDir: "/shop" },
  suites: [{ specs: [{ title: "works", file: "a.spec.ts", tests: [{ status: "expected" }, ...tests] }] }],
  ...fields,
});
const mocha = (fields) => ({ stats: {}, tests: [{ title: "a" }], passes: [{ title: "a" }], failures: [], ...fields });
const rspec = (summary) => ({ examples: [{ full_description: "a", status: "passed" }], summary });
const ctrf = (tests, summary = {}) => ({ results: { tool: { name: "t" }, summary, tests } });

Deno.test("a report whose tests all passed is not green if anything else in it went wrong", async () => {
  const passing = [{ name: "a", status: "passed" }];
  for (const clean of [jest({}), playwright([]), mocha({}), rspec({}), ctrf(passing)]) {
    assert.equal(verdictOf(await read(clean)), "PASSED");
  }
  const cases = [
    [jest({ wasInterrupted: true }), "INCOMPLETE"],
    [jest({ success: false }), "INCOMPLETE"],
    [jest({ numFailedTests: 1 }), "INCOMPLETE"],
    [jest({ numTotalTestSuites: 2 }), "INCOMPLETE"],
    [jest({ testResults: [{ ...jestFile("/a.test.js"), status: "failed" }] }), "FAILED"],
    [{ success: true, testResults: [jestFile("/a.test.js"), jestFile("/b.test.js", "pending")] }, "INCOMPLETE"],
    [playwright([{ status: "skipped", expectedStatus: "passed", results: [{ status: "interrupted" }] }]), "INCOMPLETE"],
    [playwright([], { stats: { unexpected: 1 } }), "INCOMPLETE"],
    [playwright([], { errors: [{ message: "Error: the global teardown failed" }] }), "FAILED"],
    [mocha({ stats: { failures: 1 } }), "INCOMPLETE"],
    [mocha({ tests: [{ title: "a" }, { title: "b" }] }), "INCOMPLETE"],
    [mocha({ failures: [{ title: '"after all" hook', err: { message: "no" } }] }), "FAILED"],
    [rspec({ errors_outside_of_examples_count: 1 }), "INCOMPLETE"],
    [rspec(undefined), "INCOMPLETE"],
    [ctrf(passing, { failed: 1 }), "INCOMPLETE"],
    [ctrf([{ name: "a", status: " Passed " }], { failed: "1" }), "INCOMPLETE"],
  ];
  for (const [report, verdict] of cases) assert.equal(verdictOf(await read(report)), verdict, JSON.stringify(report));
});

Deno.test("an unknown status is refused by name", async () => {
  await assert.rejects(read(ctrf([{ name: "pays", status: "constructor" }])), /report\.json: .*"pays".*passed, failed/);
});

Deno.test("Jest ids start with their file, in whatever order and place the files ran", async () => {
  const [a, b] = ["src/a.test.js > works: failed", "src/b.test.js > works: passed"];
  const here = [jestFile("/home/dev/shop/src/a.test.js", "failed"), jestFile("/home/dev/shop/src/b.test.js")];
  const there = [jestFile("D:\\a\\shop\\src\\b.test.js"), jestFile("D:\\a\\shop\\src\\a.test.js", "failed")];
  assert.deepEqual(await outcomes(jest({ testResults: here })), [a, b]);
  assert.deepEqual(await outcomes(jest({ testResults: there })), [b, a]);
});

Deno.test("the project's folder does not depend on which of its files ran", () => {
  const files = ["src/a.test.ts", "src/ui/__tests__/b.test.ts", "test/e2e/c.test.ts"];
  for (const root of ["/home/dev/src/shop", "/usr/src/app", "C:/work/shop"]) {
    for (const ran of [files, ...files.map((file) => [file]), ["a.test.ts"]]) {
      assert.equal(projectFolder(ran.map((file) => `${root}/${file}`)), root);
    }
  }
  assert.equal(projectFolder(["/ci/shop/packages/a/src/a.test.ts", "/ci/shop/packages/b/b.test.ts"]), "/ci/shop");
});

Deno.test("Mocha's equal titles are numbered in the order of the run", async () => {
  const [good, bad] = [{ title: "a", err: {} }, { title: "a", err: { message: "no" } }];
  const report = mocha({ tests: [good, bad, good], passes: [good, good], failures: [bad] });
  assert.deepEqual(await outcomes(report), ["a: passed", "a #2: failed", "a #3: passed"]);
});

Deno.test("CTRF ids join browser, file, suites and name once each", async () => {
  const tests = [
    { name: "pays", status: "other", suite: "a.spec.ts > cart", filePath: "/ci/shop/e2e/a.spec.ts", browser: "webkit" },
    { name: "tests/test_a.py::test_pays", status: "pending", filePath: "tests/test_a.py" },
  ];
  assert.deepEqual(await outcomes(ctrf(tests)), [
    "[webkit] > e2e/a.spec.ts > cart > pays: skipped",
    "tests/test_a.py::test_pays: skipped",
  ]);
});

Deno.test("equal titles in two files are two tests, and an RSpec shared example has the file that runs it", async () => {
  const passes = ["a", "b"].map((name) => ({ title: "works", file: `/home/dev/shop/test/${name}.js` }));
  assert.deepEqual(await outcomes(mocha({ tests: passes, passes })), [
    "test/a.js > works: passed",
    "test/b.js > works: passed",
  ]);
  const examples = ["a", "b"].map((name) => ({
    ...{ id: `./spec/${name}_spec.rb[1:1]`, file_path: "./spec/shared.rb" },
    ...{ full_description: "works", status: "passed" },
  }));
  assert.deepEqual(await outcomes({ examples, summary: {} }), [
    "spec/a_spec.rb > works: passed",
    "spec/b_spec.rb > works: passed",
  ]);
});
