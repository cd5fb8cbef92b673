import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fingerprintOf } from "../../src/analysis/fingerprint.ts";
import { groupFailures } from "../../src/analysis/groups.ts";
import { type Frame, makeFailure, makeTest } from "../../src/model/run.ts";

function failed(id: string, error_type: string | null, message: string, ...frames: Frame[]) {
  return makeTest({ id, name: id, status: "failed", failure: makeFailure({ error_type, message, frames }) });
}

function inTest(name: string, line: number, source: string): Frame {
  return { file: "test_a.py", line, function: name, source };
}

const grouped = (...tests: ReturnType<typeof failed>[]) =>
  groupFailures({ tests }).map((group) => group.tests.map(({ id }) => id.replace("test_a.py::", "")).join()).sort();

const RAISE = { file: "shop.py", line: 9, function: "price", source: "raise LookupError(name)" };
const LIBRARY = { file: "/env/site-packages/db.py", line: 3, function: "connect", library: true };

Deno.test("one place in the code is one cause, whatever the values", () => {
  assert.deepEqual(
    grouped(
      failed("test_a.py::x", "LookupError", "tea", inTest("x", 1, "price('tea')"), RAISE),
      failed("test_a.py::y", "shop.LookupError", "a blue mug", inTest("y", 5, "price('a blue mug')"), RAISE),
    ),
    ["x,y"],
  );
});

Deno.test("equal assertions in different tests stay apart", () => {
  const same = (name: string, line: number) =>
    failed(`test_a.py::${name}`, "AssertionError", "assert 1 == 2", inTest(name, line, "assert len(items) == 2"));
  assert.deepEqual(grouped(same("x", 1), same("y", 5)), ["x", "y"]);
  const placeless = (name: string) => failed(`test_a.py::${name}`, "AssertionError", "assert 1 == 2");
  assert.deepEqual(grouped(placeless("x[1]"), placeless("x[2]"), placeless("y")), ["x[1],x[2]", "y"]);
});

Deno.test("methods of one name in two classes stay apart", () => {
  const method = (owner: string, line: number) =>
    failed(`test_a.py::${owner}::test_n`, "AssertionError", "assert 0", inTest("test_n", line, "assert self.n == 1"));
  assert.deepEqual(grouped(method("A", 3), method("B", 9)), ["A::test_n", "B::test_n"]);
});

Deno.test("a helper that only asserts does not join its callers, but one that does work does", () => {
  const through = (helper: string) => (name: string, line: number) =>
    failed(
      `test_a.py::${name}`,
      "AssertionError",
      "assert 0",
      inTest(name, line, "go()"),
      inTest(helper, 90, "assert a"),
    );
  assert.deepEqual(grouped(...["x", "y"].map(through("assert_same"))), ["x", "y"]);
  assert.deepEqual(grouped(...["x", "y"].map(through("log_in"))), ["x,y"]);
});

Deno.test("tests that meet the same missing name or the same library error share a group", () => {
  const call = (name: string, line: number, type: string, message: string, ...deeper: Frame[]) =>
    failed(`test_a.py::${name}`, type, message, inTest(name, line, `${name}()`), ...deeper);
  assert.deepEqual(
    grouped(
      call("a", 1, "AttributeError", "'Cart' object has no attribute 'total'"),
      call("b", 2, "AttributeError", "'Cart' object has no attribute 'total'"),
      call("c", 3, "AttributeError", "'NoneType' object has no attribute 'id'"),
      call("d", 4, "AttributeError", "'NoneType' object has no attribute 'id'"),
      call("e", 5, "OSError", "port 5432 refused", LIBRARY),
      call("f", 6, "OSError", "port 5433 refused", LIBRARY),
      call("g", 7, "ValueError", "no table 'carts'", LIBRARY),
      call("h", 8, "ValueError", "no table 'users'", LIBRARY),
      call("i", 9, "KeyError", "'HOME'", LIBRARY),
      call("j", 10, "KeyError", "'SHELL'", LIBRARY),
    ),
    ["a,b", "c", "d", "e,f", "g,h", "i", "j"],
  );
});

Deno.test("rows of a table that fail at one line share a group, though nothing names their function", () => {
  const row = (title: string) => failed(title, "Error", `expected ${title}`, { file: "a.test.js", line: 7 });
  const other = failed("other", "Error", "expected one", { file: "a.test.js", line: 20 });
  assert.deepEqual(grouped(row("one"), row("two"), other), ["one,two", "other"]);
});

Deno.test("a fingerprint ignores line numbers, the checkout's path and secrets", () => {
  const at = (root: string, line: number, password: string) =>
    fingerprintOf(
      failed("t", "OSError", `password=${password}`, { file: `${root}/src/db.py`, line, function: "open" }),
      root,
    );
  assert.equal(at("/home/a/shop", 3, "one"), at("C:\\work\\clone", 90, "two"));
  assert.notEqual(
    at("/a", 3, "one"),
    fingerprintOf(failed("t", "OSError", "password=one", { file: "lib/db.py", line: 3, function: "open" })),
  );
});

Deno.test("every failure lands in one group, and the order of tests changes no group", async () => {
  const frame = fc.record({
    file: fc.constantFrom("a.py", "b.py"),
    line: fc.integer({ min: 1, max: 3 }),
    function: fc.constantFrom("f", ""),
  });
  const failure = fc.tuple(
    fc.constantFrom("AssertionError", "KeyError", null),
    fc.string(),
    fc.array(frame, { maxLength: 2 }),
  );
  await fc.assert(
    fc.property(fc.array(failure, { maxLength: 30 }), (failures) => {
      const tests = failures.map(([type, message, frames], index) => failed(`t${index}`, type, message, ...frames));
      const summary = (order: typeof tests) =>
        groupFailures({ tests: order }).map((group) => [group.fingerprint, group.tests.map(({ id }) => id).sort()]);
      assert.deepEqual(summary(tests).flatMap(([, ids]) => ids).sort(), tests.map(({ id }) => id).sort());
      assert.deepEqual(summary(tests.toReversed()), summary(tests));
    }),
    { seed: 1 },
  );
});
