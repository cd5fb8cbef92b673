import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CATEGORIES, diffRuns } from "../../src/analysis/diff.ts";
import {
  makeFailure,
  makeRun,
  makeTest,
  type Run,
  type Status,
  STATUSES,
  type TestResult,
} from "../../src/model/run.ts";

type Entry = Status | (Partial<TestResult> & { status: Status });

function run(entries: Record<string, Entry>, fields: Partial<Run> = {}) {
  const tests = Object.entries(entries)
    .map(([id, entry]) => makeTest({ id, name: id, ...(typeof entry === "string" ? { status: entry } : entry) }));
  return makeRun({ format: "junit", tests, ...fields });
}

/** The verdict, and the categories that hold a test. */
function outcome(base: Run, head: Run) {
  const { verdict, changes } = diffRuns(base, head);
  const filled = Object.entries(changes).filter(([, list]) => list.length > 0);
  return { verdict, ...Object.fromEntries(filled.map(([category, list]) => [category, list.map(({ test }) => test)])) };
}

const log = (passed: number, failed: number) => ({ counts: { total: passed + failed, passed, failed, skipped: 0 } });

Deno.test("each pair of statuses has its category", () => {
  const states = ["passed", "failed", "skipped", undefined] as const;
  const pairs = states.flatMap((base) => states.map((head) => [`${base?.[0] ?? "-"}${head?.[0] ?? "-"}`, base, head]));
  const side = (index: number) => run(Object.fromEntries(pairs.filter((p) => p[index]).map((p) => [p[0], p[index]])));
  assert.deepEqual(outcome(side(1), side(2)), {
    verdict: "REGRESSED",
    regressions: ["pf", "sf"],
    fixes: ["fp"],
    added: ["-f", "-p", "-s"],
    removed: ["f-", "p-", "s-"],
    still_failing: ["ff"],
    unchanged: ["pp", "ss"],
    other_changes: ["fs", "ps", "sp"],
  });
  assert.deepEqual(diffRuns(side(1), side(2)).silenced.map(({ test }) => test), ["f-", "fs"]);
});

Deno.test("every test lands in exactly one category, and no new failure passes unremarked", async () => {
  const ids = fc.constantFrom("a", "b", "__proto__", "x.py", "x.py::a", "x.js > a", "s/x.js > a", "A");
  const runs = fc.tuple(
    fc.dictionary(ids, fc.constantFrom(...STATUSES)),
    fc.record({ format: fc.constantFrom("junit", "jest-json", "status-map"), complete: fc.boolean() }),
  ).map(([entries, fields]) => run(entries, fields));
  await fc.assert(
    fc.property(runs, runs, (base, head) => {
      const { changes, verdict } = diffRuns(base, head);
      const all = CATEGORIES.flatMap((category) => changes[category]);
      assert.equal(new Set(all.map(({ test }) => test)).size, all.length);
      for (const [side, { tests }] of [["base", base], ["head", head]] as const) {
        assert.deepEqual(all.flatMap((change) => change[side]?.id ?? []).sort(), tests.map(({ id }) => id).sort());
      }
      if (verdict === "NO-REGRESSION") assert.ok(head.complete);
      if (!head.complete) assert.deepEqual(changes.removed, []);
      const reversed = (one: Run) => ({ ...one, tests: one.tests.toReversed() });
      assert.deepEqual(outcome(reversed(base), reversed(head)), outcome(base, head));
    }),
    { seed: 11, numRuns: 1500 },
  );
});

Deno.test("a head that did not run every test removes nothing and is not clean", () => {
  const base = run({ a: "passed", b: "failed" });
  const expected = { verdict: "INCOMPLETE", unchanged: ["a"], unknown: ["b"] };
  assert.deepEqual(outcome(base, run({ a: "passed" }, { complete: false })), expected);
  assert.deepEqual(outcome(base, run({ a: "passed" }, { stopped_early: true })), expected);
  assert.deepEqual(outcome(base, run({})), { verdict: "INCOMPLETE", unknown: ["a", "b"] });
  assert.equal(outcome(base, run({ a: "skipped", b: "skipped" })).verdict, "INCOMPLETE");
  assert.equal(outcome(base, run({ a: "failed" }, { complete: false })).verdict, "REGRESSED");
  const map = { format: "status-map" };
  assert.deepEqual(outcome(run({ a: "passed" }, map), run({}, map)), { verdict: "NO-REGRESSION", removed: ["a"] });
});

Deno.test("a log that names only failures shows a regression, but no fix", () => {
  assert.deepEqual(outcome(run({ old: "failed" }, log(5, 1)), run({ new: "failed" }, log(5, 1))), {
    verdict: "REGRESSED",
    regressions: ["new"],
    unknown: ["old"],
  });
  assert.equal(outcome(run({ a: "passed" }), run({}, log(1, 0))).verdict, "NO-REGRESSION");
  assert.equal(outcome(run({ a: "passed" }), run({}, log(0, 1))).verdict, "INCOMPLETE");
  assert.equal(outcome(run({}, { complete: false }), run({ a: "failed" })).verdict, "INCOMPLETE");
});

Deno.test("a file that stops loading is a regression, and one that loads again is a fix", () => {
  const loading = run({ "a.py::x": "passed", "a.py::y": "passed", "b.py::z": "passed" });
  const broken = run({ "a.py": "error", "b.py::z": "passed" });
  assert.deepEqual(outcome(loading, broken), {
    verdict: "REGRESSED",
    regressions: ["a.py"],
    unchanged: ["b.py::z"],
    unknown: ["a.py::x", "a.py::y"],
  });
  assert.deepEqual(outcome(broken, loading), {
    verdict: "NO-REGRESSION",
    fixes: ["a.py"],
    added: ["a.py::x", "a.py::y"],
    unchanged: ["b.py::z"],
  });
});

Deno.test("a test is found again when its module no longer needs naming", () => {
  const base = run({
    "api:smoke": { status: "passed", module: "api" },
    "web:smoke": { status: "failed", module: "web" },
  });
  assert.deepEqual(outcome(base, run({ smoke: { status: "failed", report: "api/build/r.xml" } })), {
    verdict: "REGRESSED",
    regressions: ["smoke"],
    removed: ["web:smoke"],
  });
});

Deno.test("a script's path may be longer in one run, but another file is another test", () => {
  const head = run({ "src/cart.test.ts > adds": "failed" });
  assert.equal(outcome(run({ "cart.test.ts > adds": "passed" }), head).verdict, "REGRESSED");
  assert.equal(outcome(run({ "lib/cart.test.ts > adds": "passed" }), head).regressions, undefined);
});

Deno.test("a cause has changed when the error or its place has, not its values or its line", () => {
  const failing = (error_type: string, message: string, source?: string, line = 1) => {
    const frames = source ? [{ file: "cart.py", line, function: "total", source }] : [];
    return run({ t: { status: "failed", failure: makeFailure({ error_type, message, frames }) } });
  };
  const changed = (head: Run) => diffRuns(failing("KeyError", "no item 3", "items[n]"), head).causeChanged.length > 0;
  assert.equal(changed(failing("KeyError", "no item 4", "items[n]", 9)), false);
  assert.equal(changed(failing("KeyError", "no it...")), false);
  assert.equal(changed(run({ t: "failed" })), false);
  assert.equal(changed(failing("TypeError", "no item 3", "items[n]")), true);
  assert.equal(changed(failing("KeyError", "no item 3", "prices[n]")), true);
});

Deno.test("a JUnit head that ends on a failure before the base's last test may have stopped there", () => {
  const pytest = { runner: "pytest" };
  const base = run({ a: "passed", b: "failed", c: "passed", d: "failed" }, pytest);
  assert.deepEqual(outcome(base, run({ a: "passed", b: "failed" }, pytest)), {
    verdict: "INCOMPLETE",
    still_failing: ["b"],
    unchanged: ["a"],
    unknown: ["c", "d"],
  });
  assert.deepEqual(outcome(base, run({ a: "passed", b: "failed", c: "passed" }, pytest)).removed, ["d"]);
  assert.deepEqual(outcome(base, run({ a: "passed", b: "failed", d: "failed" }, pytest)).removed, ["c"]);
  const { silenced } = diffRuns(run({ a: "failed", b: "failed" }, pytest), run({ a: "failed" }, pytest));
  assert.deepEqual(silenced.map(({ test }) => test), ["b"]);

  const many = Object.fromEntries([..."abcdefghijklmnop"].map((id) => [id, id === "a" ? "failed" : "passed"]));
  assert.equal(outcome(run(many, pytest), run({ a: "failed", p: "passed" }, pytest)).verdict, "INCOMPLETE");
});

Deno.test("equal titles regress across a report without files, and are no fix in another file", () => {
  const head = run({ "a.test.js > works": "passed", "b.test.js > works": "failed" }, { format: "jest-json" });
  assert.deepEqual(outcome(run({ works: "passed", "works #2": "passed" }), head).regressions, ["b.test.js > works"]);
  assert.deepEqual(outcome(run({ "a_spec.rb > works": "failed" }), run({ "b_spec.rb > works": "passed" })), {
    verdict: "NO-REGRESSION",
    added: ["b_spec.rb > works"],
    removed: ["a_spec.rb > works"],
  });
});

Deno.test("pytest's terminal ids, which start at the working folder, match by a unique end of the path", () => {
  const base = run({ "api/test_a.py::t": "passed", "api/test_b.py::t": "passed", "web/test_b.py::t": "passed" });
  const terminal = (id: string) => run({ [id]: "failed" }, { format: "pytest-text" });
  for (const id of ["test_a.py::t", "../web/test_b.py::t"]) {
    assert.deepEqual(diffRuns(base, terminal(id)).changes.regressions.map(({ test }) => test), [id]);
  }
  for (const id of ["test_b.py::t", "cli/test_a.py::t"]) {
    assert.equal(diffRuns(base, terminal(id)).verdict, "INCOMPLETE");
  }
});

Deno.test("a failing head that shares no test with the base is not cleared, except between status maps", () => {
  const verdict = (status: Status, format: string) =>
    diffRuns(run({ a: "passed" }, { format }), run({ b: status }, { format })).verdict;
  assert.equal(verdict("failed", "junit"), "INCOMPLETE");
  assert.equal(verdict("passed", "junit"), "NO-REGRESSION");
  assert.equal(verdict("failed", "status-map"), "NO-REGRESSION");
});
