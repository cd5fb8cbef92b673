// Rare outcomes that each format defines, and that must not read as a pass.
import assert from "node:assert/strict";
import { verdictOf } from "../../src/model/run.ts";
import { read, statuses } from "./reading.ts";

async function assertVerdicts(verdict: string, reports: string[]): Promise<void> {
  for (const report of reports) assert.equal(verdictOf(await read(report)), verdict, report);
}

Deno.test("TRX: a stopped run is incomplete, whichever element tells of it", async () => {
  const result = (outcome: string, rows = "") =>
    `<UnitTestResult testName="a" outcome="${outcome}"><InnerResults>${rows}</InnerResults></UnitTestResult>`;
  const trx = (results: string, outcome = "Completed", info = "Warning") =>
    `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>${results}</Results><ResultSummary outcome="${outcome}">
      <RunInfos><RunInfo outcome="${info}"><Text>note</Text></RunInfo></RunInfos></ResultSummary></TestRun>`;
  await assertVerdicts("PASSED", [trx(result("Passed"))]);
  await assertVerdicts("INCOMPLETE", [
    trx(result("PassedButRunAborted")),
    trx(result("Passed", result("Passed") + result("Pending"))),
    ...["NotExecuted", "NotRunnable", "Pending"].map((outcome) => trx(result("Passed"), outcome)),
    ...["Aborted", "Timeout", "Failed"].map((info) => trx(result("Passed"), "Completed", info)),
  ]);
});

Deno.test("NUnit: a cancelled or failed suite and an invalid test are not green", async () => {
  const old = (result: string, counters = "") =>
    `<test-results ${counters}><test-suite name="s" result="${result}">
      <results><test-case name="a" result="Success"/></results></test-suite></test-results>`;
  await assertVerdicts("PASSED", [old("Success", 'invalid="0"')]);
  await assertVerdicts("INCOMPLETE", [old("Cancelled"), old("Failure"), old("Success", 'invalid="1"')]);
  const run = (content: string) =>
    `<test-run result="Passed"><test-case name="a" result="Passed"/>${content}</test-run>`;
  await assertVerdicts("INCOMPLETE", [
    run('<test-suite result="Failed" label="Cancelled"/>'),
    run('<test-case name="b" result="Skipped" label="Invalid"/>'),
  ]);
});

Deno.test("CTRF: `other` is an error where the runner's own status is a bad one", async () => {
  const tests = ["timedOut", "Aborted", "Inconclusive"].map((name) => ({ name, status: "other", rawStatus: name }));
  const run = await read(JSON.stringify({ reportFormat: "CTRF", results: { tests } }));
  assert.deepEqual(statuses(run), { timedOut: "error", Aborted: "error", Inconclusive: "skipped" });
});

Deno.test("RSpec: an example that ended the process makes the run incomplete", async () => {
  const examples = [{ full_description: "opens", status: "passed" }, { full_description: "quits", status: "" }];
  const run = await read(JSON.stringify({ examples, summary: { example_count: 2, failure_count: 0 } }));
  assert.deepEqual([verdictOf(run), statuses(run)], ["INCOMPLETE", { opens: "passed" }]);
  assert.match(run.warnings[0], /"quits"/);
});

Deno.test("TAP: a TODO after another `#` does not excuse a failure", async () => {
  const run = await read("1..2\nnot ok 1 - keeps # and # todo\nnot ok 2 - bug #4 \\# x # TODO\n");
  assert.deepEqual(statuses(run), { "keeps # and # todo": "failed", "bug #4 # x": "skipped" });
});

Deno.test("TestNG: a data provider that threw is an error, unless it asked for the skip", async () => {
  const method = (name: string, cause: string) =>
    `<test-method name="${name}" status="SKIP"><exception class="java.lang.RuntimeException">
      <full-stacktrace>java.lang.RuntimeException: ${cause}
      at org.testng.internal.MethodInvocationHelper.invokeDataProvider(MethodInvocationHelper.java:146)
      </full-stacktrace></exception></test-method>`;
  const methods = method("a", "java.io.IOException: no prices") + method("b", "org.testng.SkipException: offline");
  const run = await read(`<testng-results><suite><test><class>${methods}</class></test></suite></testng-results>`);
  assert.deepEqual(statuses(run), { a: "error", b: "skipped" });
  assert.match(run.tests[0].failure?.message ?? "", /no prices/);
});
