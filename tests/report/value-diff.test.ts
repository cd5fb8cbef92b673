import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diffValues } from "../../src/report/value-diff.ts";

function written(expected: string, actual: string) {
  return diffValues(expected, actual).map(({ kind, spans }) =>
    `${kind} ${spans.map(({ text, changed }) => changed ? `«${text}»` : text).join("")}`
  );
}

Deno.test("a diff marks the words and the spaces that differ", () => {
  assert.deepEqual(written("{'a': 1}", "{'a': 2}"), ["expected {'a': «1»}", "actual {'a': «2»}"]);
  assert.deepEqual(written("a", "a "), ["expected a", "actual a« »"]);
  assert.deepEqual(written("a", "a\n"), ["same a", "actual "]);
});

Deno.test("equal values are both shown, as after a failed test of inequality", () => {
  assert.deepEqual(written("1", "1"), ["expected 1", "actual 1"]);
});

Deno.test("a long run of equal lines is folded and counted", () => {
  const lines = Array.from({ length: 50 }, (_, index) => index).join("\n");
  assert.deepEqual(written(`${lines}\nx`, `${lines}\ny`), [
    "folded 47 equal lines",
    "same 47",
    "same 48",
    "same 49",
    "expected «x»",
    "actual «y»",
  ]);
});

Deno.test("values too far apart for a diff still open at their first difference", () => {
  const rows = written(`${"top\n".repeat(100)}${"gone\n".repeat(1000)}end`, `${"top\n".repeat(100)}end`);
  assert.deepEqual([rows[0], rows[4], rows.at(-1), rows.length], [
    "folded 97 equal lines",
    "expected gone",
    "same end",
    1005,
  ]);
});

Deno.test("both values can be read back from their diff", async () => {
  const value = fc.array(fc.string({ unit: fc.constantFrom("a", "b", " ", "\r"), maxLength: 4 }), { maxLength: 4 })
    .map((lines) => lines.join("\n"));
  await fc.assert(
    fc.property(value, value, (expected, actual) => {
      const side = (name: string) =>
        diffValues(expected, actual).filter(({ kind }) => kind === name || kind === "same")
          .map(({ spans }) => spans.map(({ text }) => text).join("")).join("\n");
      assert.deepEqual([side("expected"), side("actual")], [expected, actual]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

Deno.test("long lines with nothing in common get no marks", () => {
  const rows = diffValues("every outstanding customer order", "ConnectionRefusedError: database unavailable");
  assert.deepEqual(rows.map(({ spans }) => spans.map(({ changed }) => changed)), [[false], [false]]);
});
