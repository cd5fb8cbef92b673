import assert from "node:assert/strict";
import { verdictOf } from "../../src/model/run.ts";
import { assertRefused, read, recording, statuses, testCalled } from "./reading.ts";

const STACK = "   at Shop.CartTests.AddsUp() in C:\\shop\\CartTests.cs:line 14";

function trx(results: string, summary = '<ResultSummary outcome="Completed"/>') {
  return read(`<TestRun id="1" xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
    <Times start="2026-03-01T10:00:00.1234567+01:00" finish="2026-03-01T10:00:02.1234567+01:00"/>
    <Results>${results}</Results>
    <TestDefinitions><UnitTest id="t"><TestMethod className="Shop.CartTests, Shop, Version=1.0.0.0"/></UnitTest></TestDefinitions>
    ${summary}</TestRun>`);
}

function result(name: string, outcome: string, content = "") {
  return `<UnitTestResult testId="t" testName="${name}" outcome="${outcome}" duration="00:01:02.5000000">${content}</UnitTestResult>`;
}

Deno.test("TRX: results are joined to their classes, and data rows replace their parent", async () => {
  const error = `<Output><StdOut>a&#x1B;[0m &amp;lt;</StdOut><ErrorInfo>
    <Message>Assert.AreEqual failed. Expected:&lt;775&gt;. Actual:&lt;525&gt;. </Message>
    <StackTrace>${STACK}&#xD;\n</StackTrace></ErrorInfo></Output>`;
  const run = await trx([
    result("Shop.CartTests.AddsUp", "Failed", error),
    result(
      "Rows",
      "Failed",
      `<InnerResults>${result("Rows (0)", "Passed")}${result("Rows (1)", "Timeout")}</InnerResults>`,
    ),
    result("Cleans", "Failed", `<InnerResults>${result("Cleans (0)", "Passed")}</InnerResults>`),
    result("Later", "NotExecuted"),
    result("Unsure", "Inconclusive"),
    '<UnitTestResult testName="Old"/>',
  ].join(""));
  assert.deepEqual(statuses(run), {
    "Shop.CartTests.AddsUp": "failed",
    "Shop.CartTests.Rows (0)": "passed",
    "Shop.CartTests.Rows (1)": "error",
    "Shop.CartTests.Cleans (0)": "passed",
    "Shop.CartTests.Cleans": "failed",
    "Shop.CartTests.Later": "skipped",
    "Shop.CartTests.Unsure": "skipped",
    "Old": "error",
  });
  const { name, duration_ms, stdout, report_line, failure } = run.tests[0];
  assert.deepEqual([name, duration_ms, stdout, report_line], ["AddsUp", 62_500, "a &lt;", 3]);
  assert.deepEqual([failure?.actual, failure?.expected, failure?.frames[0].line], ["525", "775", 14]);
  assert.deepEqual([run.started_at, run.duration_ms], ["2026-03-01T09:00:00.123Z", 2000]);
});

Deno.test("TRX: a run that crashed or was aborted is incomplete", async () => {
  const crash = `<RunInfos><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></RunInfos>`;
  for (
    const summary of [
      `<ResultSummary outcome="Failed">${crash}</ResultSummary>`,
      '<ResultSummary outcome="Aborted"/>',
      '<ResultSummary outcome="Completed"><Counters error="1"/></ResultSummary>',
    ]
  ) assert.equal(verdictOf(await trx(result("A", "Passed"), summary)), "INCOMPLETE", summary);
  assert.equal((await trx(result("A", "Failed"), `<ResultSummary>${crash}</ResultSummary>`)).complete, false);
  assert.equal(verdictOf(await trx(result("A", "Passed"))), "PASSED");
});

Deno.test("an unknown result and broken markup are refused with their line", async () => {
  await assertRefused(trx(result("A", "Splendid")), "UnreadableReportError", /line 3 .*"Splendid".*Passed, /);
  await assertRefused(trx("<UnitTestResult>"), "UnreadableReportError", /broken at line 3/);
});

Deno.test("NUnit 3: cases lie at any depth, and a suite's own failure counts", async () => {
  const run = await read(`<test-run result="Failed" start-time="2026-03-01 10:00:00Z" duration="1,5">
    <test-suite name="Shop" result="Failed" site="Child"><failure><message>One or more child tests had errors</message></failure>
      <test-case name="Loose" fullname="Shop.Loose" result="Inconclusive"/>
      <test-suite name="CartTests" fullname="Shop.CartTests" result="Failed" label="Error" site="TearDown">
        <failure><message>TearDown : System.IO.IOException : the till is open</message></failure>
        <test-case name="Empty" fullname="Shop.CartTests.Empty" result="Passed"><output><![CDATA[a &amp; b]]></output></test-case>
        <test-case name="Later" fullname="Shop.CartTests.Later" result="Skipped" label="Ignored"><reason><message>not built</message></reason></test-case>
        <test-case name="Cake" fullname="Shop.CartTests.Cake" result="Failed" label="Error">
          <failure><message>System.InvalidOperationException : no price</message><stack-trace>${STACK}</stack-trace></failure>
        </test-case>
      </test-suite>
    </test-suite></test-run>`);
  assert.deepEqual(statuses(run), {
    "Shop.Loose": "skipped",
    "Shop.CartTests.Empty": "passed",
    "Shop.CartTests.Later": "skipped",
    "Shop.CartTests.Cake": "error",
    "Shop.CartTests": "error",
  });
  assert.deepEqual([run.tests[1].stdout, run.tests[1].suite], ["a &amp; b", "Shop / CartTests"]);
  assert.equal(run.tests[2].skip_reason, "not built");
  assert.equal(run.tests[3].failure?.error_type, "System.InvalidOperationException");
  assert.deepEqual([run.started_at, run.duration_ms], ["2026-03-01T10:00:00.000Z", 1500]);
});

Deno.test("NUnit 3: an assembly that could not be loaded is an error", async () => {
  const run = await read(`<test-run result="Passed">
    <test-suite type="Assembly" name="Shop.dll" runstate="NotRunnable" result="Failed" label="Invalid">
      <reason><message>File not found</message></reason></test-suite></test-run>`);
  assert.deepEqual([statuses(run), run.tests[0].failure?.message], [{ "Shop.dll": "error" }, "File not found"]);
});

Deno.test("NUnit 2: the recording is read", async () => {
  const run = await read(recording("dotnet/nunit2.xml"));
  assert.deepEqual(statuses(run), {
    "Shop.CartTests.AddsUp": "failed",
    "Shop.CartTests.KeepsWishes": "skipped",
    "Shop.CartTests.PricesCake": "error",
    "Shop.CartTests.StartsEmpty": "passed",
  });
  assert.deepEqual([run.format, run.tests[0].failure?.actual], ["nunit2", "525"]);
});

Deno.test("xUnit.net: every assembly is read, with the errors outside its tests", async () => {
  const run = await read(`<assemblies>
    <assembly time="1"><collection name="cart">
      <test name="Shop.Cart.Adds(n: 2)" type="Shop.Cart" result="Fail" source-file="Cart.cs" source-line="9">
        <failure exception-type="Xunit.Sdk.EqualException"><message>Assert.Equal() Failure\nExpected: 775\nActual:   525</message></failure>
      </test>
      <test name="keeps wishes" type="Shop.Cart" result="Skip"><reason>not built</reason></test>
    </collection></assembly>
    <assembly time="2"><errors><error type="test-class-cleanup" name="Shop.Till"><failure><message>open</message></failure></error></errors>
      <collection><test name="Shop.Till.Opens" type="Shop.Till" result="Pass"/><test name="Shop.Till.Shuts" result="NotRun"/></collection>
    </assembly></assemblies>`);
  assert.deepEqual(statuses(run), {
    "Shop.Cart.Adds(n: 2)": "failed",
    "Shop.Cart.keeps wishes": "skipped",
    "Shop.Till.Opens": "passed",
    "Shop.Till.Shuts": "skipped",
    "Shop.Till (test-class-cleanup)": "error",
  });
  const { file, line, failure } = run.tests[0];
  assert.deepEqual([file, line, failure?.actual, run.duration_ms], ["Cart.cs", 9, "525", 3000]);
});

Deno.test("a summary that counts a failure which no test shows is never green", async () => {
  for (
    const report of [
      '<test-run result="Failed"><test-case name="a" result="Passed"/></test-run>',
      '<assemblies><assembly errors="1"><collection><test name="a" result="Pass"/></collection></assembly></assemblies>',
      '<testng-results failed="1"><suite><test><class><test-method name="a" status="PASS"/></class></test></suite></testng-results>',
    ]
  ) assert.equal(verdictOf(await read(report)), "INCOMPLETE", report);
});

Deno.test("TestNG: retries, data providers and a failed set-up are read from the recording", async () => {
  const run = await read(recording("jvm/testng.xml"));
  assert.deepEqual(statuses(run), {
    "shop.TillCheck$PrinterCheck.connect": "error",
    "shop.TillCheck$PrinterCheck.prints": "skipped",
    "shop.TillCheck.addsUp": "failed",
    "shop.TillCheck.givesChange": "skipped",
    "shop.TillCheck.readsPrice[1, 1]": "passed",
    "shop.TillCheck.readsPrice[2, 3]": "failed",
    "shop.TillCheck.warmsUp": "passed",
  });
  assert.equal(testCalled(run, "shop.TillCheck.warmsUp").retries, 1);
  assert.equal(testCalled(run, "shop.TillCheck.addsUp").failure?.actual, "525");
});

Deno.test("a document too large to parse whole gives the same run, and the same refusals", async () => {
  const padded = (text: string) => text.replace(/<\/[\w-]+>\s*$/, (end) => `${" ".repeat(5 << 20)}${end}`);
  for (const text of [recording("jvm/testng.xml"), recording("dotnet/nunit2.xml")]) {
    assert.deepEqual(await read(padded(text)), await read(text));
    await assertRefused(read(padded(text).slice(0, -8)), "UnreadableReportError", /cut off/);
    await assertRefused(read(padded(text) + text), "UnreadableReportError", /second/);
  }
});
