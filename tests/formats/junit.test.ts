import assert from "node:assert/strict";
import { verdictOf } from "../../src/model/run.ts";
import { assertRefused, read, recording, statuses, testCalled } from "./reading.ts";

async function only(attributes: string, content = "") {
  const { tests } = await read(`<testsuite><testcase name="a" ${attributes}>${content}</testcase></testsuite>`);
  assert.equal(tests.length, 1);
  return tests[0];
}

Deno.test("a case's status comes from its elements, then from its attributes", async () => {
  for (
    const [attributes, content, status, retries] of [
      ["", "", "passed", 0],
      ["", "<failure/>", "failed", 0],
      ["", "<error/><error/>", "error", 0],
      ['status="passed"', "<skipped/><failure/>", "failed", 0],
      ['status="fail"', "", "failed", 0],
      ['status="notrun"', "", "skipped", 0],
      ['status="disabled"', "", "skipped", 0],
      ['status="run" result="skipped"', "", "skipped", 0],
      ["", "<flakyFailure/><flakyError/>", "passed", 2],
      ["", "<failure/><rerunFailure/>", "failed", 1],
    ] as const
  ) {
    const test = await only(attributes, content);
    assert.deepEqual([test.status, test.retries], [status, retries], attributes + content);
  }
});

Deno.test("times are read in any locale", async () => {
  const times = { "2,400.5": 2400500, "2.400,5": 2400500, "0,125": 125, "1 200,5": 1200500, "2.5e-04": 0.25, "0": 0 };
  for (const [time, expected] of [...Object.entries(times), ["-1", null], ["", null], ["NaN", null]]) {
    assert.equal((await only(`time="${time}"`)).duration_ms, expected, `${time}`);
  }
});

Deno.test("the first of several failures is the cause, and the others stay in the traceback", async () => {
  const { failure } = await only("", '<failure message="too dear">first</failure><failure message="too late"/>');
  assert.equal(failure?.message, "too dear");
  assert.equal(failure?.traceback, "first\n\ntoo late");
});

Deno.test("characters that XML forbids are tolerated in text", async () => {
  const test = await only(
    "",
    "<system-out>\x1b[1ma&#27;[0m\0&#x0; ]]> &nbsp;&constructor;<![CDATA[<b>]]></system-out>",
  );
  assert.equal(test.stdout, "a\0\0 ]]> &nbsp;&constructor;<b>");
  assert.equal((await only("", "<system-out>salt & pepper</system-out><failure>x;</failure>")).status, "failed");
  assert.equal((await only('classname="List<T>"')).id, "List<T>.a");
});

Deno.test("faults that could hide a failure are refused with their line", async () => {
  for (
    const [body, cause] of [
      ["<system-out>1 < 2</system-out>", /line 2: .* "&lt;"/],
      ["<system-out><failure/>", /line 2: <\/testcase> stands where <\/system-out>/],
      ['<failure message="a "b" c"/>', /line 2/],
    ] as const
  ) {
    await assertRefused(read(`<testsuite>\n<testcase>${body}</testcase></testsuite>`), "UnreadableReportError", cause);
  }
});

Deno.test("nested suites give the suite, the place and the start of the run", async () => {
  const run = await read(`<testsuites>
    <testsuite name="shop" time="2" timestamp="2026-03-01T10:00:00+01:00">
      <testsuite name="cart" file="./test/cart.exs">
        <testcase name="adds" line="7"/>
        <testcase name="adds" classname="Cart" file="test/sums.exs:9"/>
      </testsuite>
      <testcase name="adds"/><testcase name="adds"/>
    </testsuite></testsuites>`);
  assert.deepEqual(run.tests.map((test) => [test.id, test.suite, test.file, test.line, test.report_line]), [
    ["cart.adds", "shop / cart", "test/cart.exs", 7, 4],
    ["Cart.adds", "shop / cart", "test/sums.exs", 9, 5],
    ["shop.adds", "shop", undefined, undefined, 7],
    ["shop.adds #2", "shop", undefined, undefined, 7],
  ]);
  assert.deepEqual([run.started_at, run.duration_ms], ["2026-03-01T09:00:00.000Z", 2000]);
});

Deno.test("a failure outside every case is never green", async () => {
  const verdict = async (report: string) => verdictOf(await read(report));
  const pass = '<testcase name="a"/>';
  assert.equal(await verdict(`<testsuites errors="1"><testsuite>${pass}</testsuite></testsuites>`), "INCOMPLETE");
  assert.equal(await verdict(`<testsuite>${pass}<error message="no database"/></testsuite>`), "FAILED");
  assert.equal(await verdict(`<testsuites>${pass}<!-- fail 1 --></testsuites>`), "INCOMPLETE");
  const hidden = await read(
    `<testsuites errors="1">\n<testsuite name="db" errors="1">${pass}</testsuite></testsuites>`,
  );
  assert.deepEqual(hidden.warnings, ['The suite "db" at line 2 counts 1 failure or error that no case shows.']);
  assert.equal(await verdict('<testsuite failures="1"><testcase><flakyFailure/></testcase></testsuite>'), "PASSED");
  assert.equal(await verdict("<testsuites/>"), "NO_TESTS");
});

Deno.test("output that is captured by suite reaches its failing tests", async () => {
  const output = "<system-out>log</system-out>";
  const alone = await read(`<testsuite><testcase name="a"><error/></testcase>${output}</testsuite>`);
  assert.equal(alone.tests[0].stdout, "log");
  const gradle = await read(recording("jvm/gradle.xml"));
  assert.match(testCalled(gradle, "shop.CartTest.addsUp()").stdout ?? "", /whole suite\]\nadding three prices/);
  assert.equal(testCalled(gradle, "shop.CartTest.startsEmpty()").stdout, null);
});

Deno.test("Cypress's spec file is carried from its root suite", async () => {
  const run = await read(`<testsuites name="Mocha Tests"><testsuite name="Root Suite" file="e2e/cart.cy.js"/>
    <testsuite name="cart"><testcase name="cart adds up" classname="adds up"/></testsuite></testsuites>`);
  assert.deepEqual([run.tests[0].id, run.tests[0].file], ["e2e/cart.cy.js > cart adds up", "e2e/cart.cy.js"]);
});

// Each recording has a test that finds 525, under the name that its runner gives it.
for (
  const [file, runner, id, expected, [passed, failed, skipped]] of [
    ["jvm/surefire.xml", "surefire", "shop.CartTest.addsUp", "775", [3, 3, 1]],
    ["jvm/gradle.xml", undefined, "shop.CartTest.addsUp()", "775", [2, 4, 1]],
    ["rust/nextest.xml", "nextest", "shop::cart adds_up", "775", [2, 3, 0]],
    ["php/phpunit.xml", "phpunit", "Shop\\CartTest::testAddsUp", "775", [2, 3, 1]],
    ["cpp/googletest.xml", "googletest", "Cart.AddsUp", "775", [1, 2, 2]],
    ["cpp/ctest.xml", "ctest", "Cart.AddsUp", "775", [1, 3, 2]],
    ["ruby/rspec.xml", "rspec", "spec/cart_spec.rb > Cart adds up", "500", [1, 4, 2]],
    ["javascript/jest.xml", "jest", "cart adds up", "500", [3, 5, 1]],
    ["javascript/mocha.xml", "mocha", "cart.spec.cjs > cart adds up", "500", [1, 6, 0]],
    ["javascript/node.xml", "node", "cart > adds up", "500", [1, 7, 2]],
    ["javascript/deno.xml", "deno", "deno/cart.test.mjs > adds up", "500", [1, 4, 0]],
    ["javascript/vitest.xml", "vitest", "test/cart.test.mjs > cart > adds up", "500", [2, 7, 3]],
    ["javascript/playwright.xml", "playwright", "[desktop] › cart.spec.cjs › cart › adds up", "500", [2, 3, 2]],
  ] as const
) {
  Deno.test(`the recording ${file} is read`, async () => {
    const run = await read(recording(file));
    assert.deepEqual([run.runner, run.complete, run.warnings], [runner, true, []]);
    assert.deepEqual(run.counts, { total: passed + failed + skipped, passed, failed, skipped });
    const { failure } = testCalled(run, id);
    assert.deepEqual([failure?.actual, failure?.expected], ["525", expected]);
  });
}

Deno.test("a Go test that failed through its subtest has that subtest's cause", async () => {
  const { failure } = testCalled(await read(recording("go/gotestsum.xml")), "example.com/shop/cart.TestTotal");
  assert.equal(failure?.message, "Total(3) = 28, want 3");
});

Deno.test("a panic in a Go package leaves the run incomplete", async () => {
  const { complete, warnings } = await read(recording("go/gotestsum.xml"));
  assert.deepEqual([complete, warnings[0]], [
    false,
    "A panic ended the tests of example.com/shop/crash, so some may not have run.",
  ]);
});

Deno.test("a pass on retry is one passed test", async () => {
  for (
    const [file, id] of [["jvm/surefire.xml", "shop.CartTest.warmsUp"], ["rust/nextest.xml", "shop::cart warms_up"]]
  ) {
    const { status, retries, failure } = testCalled(await read(recording(file)), id);
    assert.deepEqual([status, retries, failure], ["passed", 1, null]);
  }
});

Deno.test("what failed outside a test is an error under the name of its class, file, package or program", async () => {
  for (
    const [file, id] of [
      ["jvm/surefire-before-all.xml", "shop.OrdersTest"],
      ["javascript/vitest.xml", "test/unloadable.test.mjs"],
      ["go/gotestsum.xml", "example.com/shop/unbuildable"],
      ["cpp/ctest.xml", "never_built"],
    ]
  ) assert.equal(statuses(await read(recording(file)))[id], "error", file);
});
