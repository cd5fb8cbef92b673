import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readStatusMap, statusMap } from "../../src/formats/json/status-map.ts";

const statuses = (text, key?) => readStatusMap(text, key).tests.map(({ id, status }) => [id, status]);

Deno.test("a status map keeps names exactly and ignores the case of statuses", () => {
  assert.deepEqual(statuses(`{" a ": "PASS", "__proto__": "Fail", "": "skip"}`), [
    [" a ", "passed"],
    ["__proto__", "failed"],
    ["", "skipped"],
  ]);
});

Deno.test("one map is read out of a file that holds two", () => {
  const text = `{"meta": {"a": [1, {"head": 2}]}, "base": {"head": "pass"}, "head": {"base": "fail"}}`;
  assert.deepEqual(statuses(text, "base"), [["head", "passed"]]);
  assert.deepEqual(statuses(text, "head"), [["base", "failed"]]);
});

Deno.test("a repeated name cannot hide a failure", () => {
  const run = readStatusMap(`{"a": "fail", "\\u0061": "pass", "b": "pass", "b": "pass"}`);
  assert.deepEqual(run.counts, { total: 2, passed: 1, failed: 1, skipped: 0 });
  assert.match(run.warnings.join(), /1 test, such as "a"/);
});

Deno.test("an unknown status names its line, its test and the allowed values", () => {
  for (const value of [`"passed"`, "null", "1", "{}", `["pass"]`, `"constructor"`]) {
    assert.throws(
      () => readStatusMap(`{"a": "pass",\n"login": ${value}}`),
      /line 2: .*"login".*"pass", "fail" or "skip"/,
    );
  }
});

Deno.test("a mistyped status map is recognised, and its neighbours are not", () => {
  for (const map of [{}, { a: "pass", b: "bogus" }, { a: "passed" }, { version: "pass" }]) {
    assert.ok(statusMap.matches(map), JSON.stringify(map));
  }
  const neighbours = [
    { name: "pass", version: "1.0.0" },
    { name: "shop", private: true },
    { status: "failed", failedTests: [] },
    { base: { a: "pass" }, head: { a: "fail" } },
    ["pass"],
    { status: "failed" },
    { db: "ok", cache: "ok" },
  ];
  for (const neighbour of neighbours) assert.ok(!statusMap.matches(neighbour), JSON.stringify(neighbour));
});

Deno.test("any names come back as they were written, however the map is spaced", async () => {
  const name = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(...'"\\{}[]:,\n') }));
  await fc.assert(
    fc.property(fc.uniqueArray(name), fc.nat(2), (names, indent) => {
      const head = Object.fromEntries(names.map((name) => [name, "fail"]));
      const text = JSON.stringify({ base: { other: "pass" }, head, notes: [head] }, null, indent);
      assert.deepEqual(statuses(text, "head"), Object.keys(head).map((name) => [name, "failed"]));
    }),
    { seed: 1 },
  );
});
