import assert from "node:assert/strict";
import { validate } from "ctrf";
import * as fc from "fast-check";
import { SaxesParser } from "saxes";
import { writeCtrf } from "../../src/formats/write/ctrf.ts";
import { writeJunit } from "../../src/formats/write/junit.ts";
import { writeStatusMap } from "../../src/formats/write/status-map.ts";
import { makeFailure, makeRun, makeTest, type Run, STATUSES, verdictOf } from "../../src/model/run.ts";
import { read, recording, statuses, testCalled } from "./reading.ts";

const WRITERS = [writeJunit, writeCtrf, writeStatusMap];
const written = (write: typeof writeJunit, run: Run) => [...write(run)].join("");

const awkward = fc.constantFrom(
  ...["__proto__", "]]>", "<failure/>", "&amp;", '"', "\0", "\x1b[31m", "\r\n", "\t", " ", "\uffff", "\\u0000"],
  ...["a", ".", "::", " > ", " #2", ".js", "pytest", "🛒", "(incomplete run)"],
);
const text = fc.oneof(
  fc.string({ unit: awkward, minLength: 1, maxLength: 4 }),
  fc.string({ unit: "grapheme", minLength: 1 }),
);
const anyTest = fc.record({
  id: text,
  name: text,
  status: fc.constantFrom(...STATUSES),
  class_name: text,
  suite: text,
  file: text,
  stdout: text,
  retries: fc.nat(2),
  duration_ms: fc.double({ min: 0, max: 1e7, noNaN: true }),
  failure: fc.record({ message: text, traceback: text, error_type: text }).map(makeFailure),
}, { requiredKeys: ["id", "name", "status"] }).map(makeTest);
const anyRun = fc.uniqueArray(anyTest, { selector: ({ id }) => id }).map((tests) => makeRun({ format: "tap", tests }));

for (const write of [writeJunit, writeCtrf]) {
  Deno.test(`${write.name}: reading back keeps ids, statuses and retries`, async () => {
    const facts = (run: Run) => new Map(run.tests.map(({ id, status, retries }) => [id, [status, retries]]));
    const property = fc.asyncProperty(anyRun, async (run) => {
      const back = await read(written(write, run));
      assert.deepEqual([facts(back), back.counts, back.complete], [facts(run), run.counts, true]);
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });

  Deno.test(`${write.name}: the evidence of a real failure survives`, async () => {
    const run = await read(recording("jvm/surefire.xml"));
    const evidence = (run: Run) => {
      const { failure, stdout, name } = testCalled(run, "shop.CartTest.addsUp");
      return { failure, stdout: stdout?.trimEnd(), name };
    };
    assert.deepEqual(evidence(await read(written(write, run))), evidence(run));
  });
}

Deno.test("a strict parser accepts the JUnit, and CTRF's schema the CTRF", async () => {
  const property = fc.property(anyRun, fc.boolean(), (run, complete) => {
    new SaxesParser().write(written(writeJunit, { ...run, complete })).close();
    assert.deepEqual(validate(JSON.parse(written(writeCtrf, { ...run, complete }))).errors, []);
  });
  await fc.assert(property, { seed: 6, numRuns: 30 });
});

Deno.test("a status map keeps every id, and has an error as a failure", async () => {
  const tests = [
    makeTest({ id: "__proto__", name: "a", status: "error" }),
    makeTest({ id: "1", name: "b", status: "skipped" }),
  ];
  const back = await read(written(writeStatusMap, makeRun({ format: "tap", tests })));
  assert.deepEqual(statuses(back), { ["__proto__"]: "failed", 1: "skipped" });
});

Deno.test("converting never turns a run green", async () => {
  const tests = [makeTest({ id: "(incomplete run)", name: "a", status: "passed" })];
  const cutOff = makeRun({ format: "tap", tests, complete: false, warnings: ["The log stops early."] });
  const unnamed = makeRun({ format: "tap", tests, counts: { total: 3, passed: 1, failed: 2, skipped: 0 } });
  for (const write of WRITERS) {
    for (const [run, id] of [[cutOff, "(incomplete run) #2"], [unnamed, "(unnamed failures)"]] as const) {
      const back = await read(written(write, run));
      if (run === cutOff && write !== writeStatusMap) {
        assert.deepEqual([verdictOf(back), back.warnings, back.counts], ["INCOMPLETE", run.warnings, run.counts]);
        continue;
      }
      assert.equal(verdictOf(back), "FAILED");
      assert.deepEqual(back.tests.map(({ id }) => id), ["(incomplete run)", id]);
    }
    assert.equal(verdictOf(await read(written(write, { ...unnamed, complete: false }))), "FAILED");
  }
  assert.match(written(writeJunit, cutOff), /The run is incomplete.*The log stops early/);
});
