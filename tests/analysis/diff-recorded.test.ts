// Diffs of what real runners wrote.
import assert from "node:assert/strict";
import { ROOT } from "../../scripts/shell.ts";
import { diffRuns } from "../../src/analysis/diff.ts";
import { readReportText } from "../../src/formats/read.ts";
import { writeJunit } from "../../src/formats/write/junit.ts";
import { makeRun, makeTest, type Run, type TestResult } from "../../src/model/run.ts";
import { readReports } from "../../src/sources/reports/read.ts";

const recorded = async (file: string) => (await readReports([file], { cwd: `${ROOT}/fixtures/recorded` })).run;

Deno.test("one runner's formats match up, test for test", async () => {
  const twins = [
    ["ruby/rspec.json", "ruby/rspec.xml"],
    ["go/go.jsonl", "go/gotestsum.xml"],
    ["javascript/deno.tap", "javascript/deno.xml"],
    ...["jest", "vitest", "mocha", "playwright"].map((name) => [`javascript/${name}.json`, `javascript/${name}.xml`]),
  ];
  for (const [first, second] of twins) {
    const [base, head] = [await recorded(first), await recorded(second)];
    const { changes, causeChanged } = diffRuns(base, head);
    const unmatched = Object.values(changes).flat().filter(({ base, head }) => !base || !head);
    // The formats of one runner do differ in how they report a failure outside any test, and Mocha's XML omits skips.
    const tests = unmatched.filter(({ base, head }) => (base ?? head)?.status === "passed");
    assert.deepEqual([tests, changes.regressions, changes.fixes], [[], [], []], first);
    assert.ok(changes.still_failing.length > 1, first);
    assert.deepEqual(causeChanged.map(({ test }) => test), [], first);
  }
});

Deno.test("a failed hook or an unloadable file is a regression where its tests passed before", async () => {
  const cases: [string, RegExp, Partial<TestResult> & { id: string }][] = [
    ["javascript/mocha.json", /before all/, { id: "stock counts", suite: "stock" }],
    ["javascript/mocha.xml", /before all/, { id: "stock counts", suite: "stock" }],
    ["javascript/vitest.json", /^test\/hook\.test\.mjs$/, { id: "test/hook.test.mjs > stock > more" }],
    ["javascript/vitest.xml", /hook\.test\.mjs > stock$/, { id: "test/hook.test.mjs > stock > more" }],
    ["javascript/jest.json", /^unloadable/, { id: "unloadable.test.js > loads" }],
    ["javascript/node.xml", /unloadable/, { id: "loads" }],
    ["jvm/surefire-before-all.xml", /OrdersTest$/, { id: "shop.OrdersTest.a", class_name: "shop.OrdersTest" }],
    ["go/go.jsonl", /unbuildable$/, { id: "x.TestA", suite: "example.com/shop/unbuildable" }],
  ];
  for (const [file, entry, displaced] of cases) {
    const head = await recorded(file);
    const others = head.tests.filter(({ id }) => !entry.test(id));
    const base = makeRun({
      format: head.format,
      tests: [...others, makeTest({ name: "", status: "passed", ...displaced })],
    });
    const { regressions, removed } = diffRuns(base, head).changes;
    assert.deepEqual([regressions.map(({ test }) => entry.test(test)), removed], [[true], []], file);
  }
});

Deno.test("an incomplete run is still incomplete once converted", async () => {
  const passing = (...ids: string[]) => ids.map((id) => makeTest({ id, name: id, status: "passed" }));
  const cutOff: Run = makeRun({ format: "tap", tests: passing("a"), complete: false });
  const converted = await readReportText([...writeJunit(cutOff)].join(""), "converted");
  const { verdict, changes } = diffRuns(makeRun({ format: "tap", tests: passing("a", "b") }), converted);
  assert.deepEqual([verdict, changes.added, changes.removed], ["INCOMPLETE", [], []]);
});
