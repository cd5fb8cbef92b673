import assert from "node:assert/strict";
import { verdictOf } from "../../src/model/run.ts";
import { read } from "./reading.ts";

const lines = (...texts: string[]) => texts.map((text) => `${text}\n`).join("");
const START = "=== test session starts ===";
const pytest = (...report: string[]) =>
  lines(START, "collected 1 item", "t.py . [100%]", ...report, "=== 1 passed in 0.10s ===");
const unittest = (...output: string[]) =>
  lines("test_a (m.T.test_a) ... ", ...output, "ok", "-".repeat(70), "Ran 1 test in 0.001s", "", "OK");
const go = (...output: string[]) =>
  lines(
    ...[
      { Action: "run", Test: "TestA" },
      ...output.map((line) => ({ Action: "output", Test: "TestA", Output: `${line}\n` })),
      { Action: "pass", Test: "TestA" },
      { Action: "pass" },
    ].map((event) => JSON.stringify({ ...event, Package: "shop" })),
  );
const tap = (...output: string[]) => lines("TAP version 13", ...output, "ok 1 - a", "1..1");
const junit = (...output: string[]) =>
  `<testsuite><testcase name="a"><system-out><![CDATA[\n${lines(...output)}]]></system-out></testcase></testsuite>\n`;
const NUNIT = '<test-run><test-case fullname="a" result="Passed"/></test-run>\n';
const JEST = '{"testResults": [{"name": "/a.test.js", "assertionResults": [{"title": "a", "status": "passed"}]}]}\n';
const GREEN = [pytest(), unittest(), go(), tap(), junit(), NUNIT, JEST];
const stamped = (text: string) => text.replace(/^(?=.)/gm, "2031-02-03T04:05:06.1234567Z ");

const UNREAD_FAILURES = [
  "FAIL\texample.com/shop\t0.012s",
  "Tests:       1 failed, 4 passed, 5 total",
  "\x1b[2m      Tests \x1b[22m \x1b[31m2 failed\x1b[39m | 3 passed (5)",
  "  3 failing",
  "test result: FAILED. 1 passed; 1 failed; 0 ignored",
  "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0",
  "7 examples, 1 failure",
];
const ENDINGS = [
  "make[1]: *** [Makefile:9: check] Error 2",
  "Node.js v22.1.0",
  "npm error Lifecycle script `t` failed",
];

async function assertDoubted(log: string, line: number) {
  for (const chunkSize of [7, undefined]) {
    const run = await read(log, chunkSize);
    assert.notEqual(verdictOf(run), "PASSED", log);
    if (run.counts.failed === 0) assert.match(run.warnings.join("\n"), new RegExp(`Line ${line}, outside`), log);
  }
}
const lineAfter = (text: string) => text.split("\n").length;

Deno.test("another runner's failure, before or after a green report, is not passed over", async () => {
  for (const green of GREEN) {
    assert.equal(verdictOf(await read(green)), "PASSED");
    for (const failure of UNREAD_FAILURES) {
      await assertDoubted(green + failure, lineAfter(green));
      await assertDoubted(`$ check\n${failure}\n${green}`, 2);
    }
  }
  for (const green of [pytest(), tap(), go()]) {
    await assertDoubted(stamped(`${green}  3 failing\n`), lineAfter(green));
  }
});

Deno.test("a failure in a second format that could be read is not passed over", async () => {
  const failures = [
    "1 failed, 2 passed in 0.31s",
    "FAILED (errors=1)",
    "not ok 2 - b",
    '{"Time":"2031-02-03T04:05:06Z","Action":"fail","Package":"shop"}',
  ];
  for (const green of [go(), junit(), NUNIT, JEST]) {
    for (const failure of failures) await assertDoubted(green + failure, lineAfter(green));
  }
  for (const report of ['{"numFailedTests":2}', '<testsuite name="a" failures="1">']) {
    for (const green of [pytest(), tap()]) await assertDoubted(green + report, lineAfter(green));
  }
});

Deno.test("a crash or a failed command counts after the report, and not before it", async () => {
  for (const green of GREEN) {
    for (const ending of ENDINGS) {
      await assertDoubted(green + ending, lineAfter(green));
      assert.equal(verdictOf(await read(`${ending}\n${green}`)), "PASSED");
    }
  }
  const traceback = lines("Traceback (most recent call last):", '  File "t.py", line 2, in f', "OSError: gone");
  const crashed = await read(pytest() + traceback);
  assert.deepEqual([verdictOf(crashed), crashed.warnings.at(-1)?.endsWith("OSError: gone")], ["INCOMPLETE", true]);
  assert.equal(verdictOf(await read(`${pytest()}Exception ignored in: f\n${traceback}`)), "PASSED");
});

Deno.test("what a passing test printed, and other runners that passed, leave a run green", async () => {
  const printed = [...UNREAD_FAILURES, ...ENDINGS];
  const passes = ["=== PASSES ===", "___ test_a ___", "--- Captured stdout call ---"];
  const logs = [
    pytest(...passes, ...printed),
    stamped(pytest(...passes, ...printed)),
    pytest(...passes, pytest(), ...printed),
    lines(". [100%]", ...passes, ...printed, "1 passed in 0.10s"),
    ...[unittest, go, tap, junit].map((report) => report(...printed)),
    pytest() + lines("not ok 1 - a # TODO later", "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", "# fail 0"),
    pytest() + lines("7 examples, 0 failures", "make: [Makefile:3: lint] Error 1 (ignored)", '{"numFailedTests":0}'),
  ];
  for (const log of logs) assert.equal(verdictOf(await read(log)), "PASSED", log);
});

Deno.test("node:test's late errors, and a skipped test that threw, are not green", async () => {
  const late = 'Error: Test "a" at a.mjs:2:1 generated asynchronous activity after the test ended.';
  for (const log of [`${tap()}# ${late}\n`, `<testsuites><testcase name="a"/><!-- ${late} --></testsuites>`]) {
    const run = await read(log);
    assert.deepEqual([verdictOf(run), run.warnings[0]?.endsWith(late)], ["INCOMPLETE", true]);
  }
  const skip = (...block: string[]) => read(lines("1..1", "not ok 1 - a # SKIP offline", ...block));
  const threw = await skip("  ---", "  failureType: 'testCodeFailure'", "  error: 'no socket'", "  ...");
  assert.deepEqual([threw.tests[0].status, threw.tests[0].failure?.message], ["failed", "no socket"]);
  assert.equal((await skip()).tests[0].status, "skipped");
});

Deno.test("Ginkgo's verdict on a suite counts", async () => {
  const suite = (succeeded: boolean, reason: string) =>
    read(`<testsuite name="Cart"><properties><property name="SuiteSucceeded" value="${succeeded}"/>
      <property name="SpecialSuiteFailureReason" value="${reason}"/></properties><testcase name="a"/></testsuite>`);
  const run = await suite(false, "Interrupted by User");
  assert.deepEqual([verdictOf(run), run.warnings], [
    "INCOMPLETE",
    ['The suite "Cart" at line 1 failed: Interrupted by User'],
  ]);
  assert.equal(verdictOf(await suite(false, "")), "INCOMPLETE");
  assert.equal(verdictOf(await suite(true, "")), "PASSED");
});

Deno.test("a failing run is incomplete beside another runner's failure, and not beside its own runner's words", async () => {
  const failing = JEST.replace('"passed"', '"failed"').replace("{", '{"snapshot": {}, "wasInterrupted": false, ');
  const warnings = async (after: string) => (await read(failing + after)).warnings;
  assert.match((await warnings("7 examples, 1 failure"))[0], /^Line 2, outside .* in RSpec/);
  assert.equal((await read(`${failing}7 examples, 1 failure`)).complete, false);
  assert.deepEqual(await warnings(lines("Tests:       1 failed, 1 total", ...ENDINGS)), []);
});
