import assert from "node:assert/strict";
import * as fc from "fast-check";
import { BoundedText, boundField, numberRepeats, TestCollector } from "../../src/formats/collect.ts";
import { readReport } from "../../src/formats/read.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { makeTest } from "../../src/model/run.ts";
import { assertRefused, inChunks, read } from "./reading.ts";

const passed = (id: string) => makeTest({ id, name: id, status: "passed" });

Deno.test("a file over its size limit is refused before it is read", async () => {
  for (
    const [start, size, limit] of [
      ["<testsuite>", LIMITS.streamedBytes + 1, /2 GiB/],
      ["<test-run>", LIMITS.documentBytes + 1, /256 MiB/],
      ['{"testResults": [', LIMITS.documentBytes + 1, /256 MiB/],
    ] as const
  ) {
    let closed = false;
    const source = async function* () {
      try {
        yield* inChunks(start + " ".repeat(10 << 20));
        assert.fail("read to the end");
      } finally {
        closed = true;
      }
    };
    await assertRefused(readReport(source(), { name: "report.out", size }), "LimitExceededError", limit);
    assert.ok(closed);
  }
});

Deno.test("a stream of unknown size is refused once it passes the limit", async () => {
  const blanks = new Uint8Array(1 << 20).fill(32);
  async function* endless() {
    yield* inChunks("<test-run>");
    while (true) yield blanks;
  }
  await assertRefused(readReport(endless(), { name: "report.out" }), "LimitExceededError", /256 MiB/);
});

Deno.test("nesting is read to 200 levels and refused beyond", async () => {
  const nested = (root: string, tag: string, depth: number) =>
    `<${root}>${`<${tag}>`.repeat(depth - 1)}${`</${tag}>`.repeat(depth - 1)}</${root}>`;
  for (const [root, tag] of [["testsuites", "testsuite"], ["test-run", "test-suite"]]) {
    assert.equal((await read(nested(root, tag, 200))).counts.total, 0);
    for (const depth of [201, 50_000]) {
      await assertRefused(read(nested(root, tag, depth)), "LimitExceededError", /200 levels/);
    }
  }
  await assertRefused(read(`{"tests":${"[".repeat(50_000)}`), "LimitExceededError", /200 levels/);
});

Deno.test("entity declarations are refused, and a plain document type is not", async () => {
  for (const root of ["testsuite", "test-run"]) {
    const report = (doctype: string) => `<?xml version="1.0"?>${doctype}<${root} name="&a;"></${root}>`;
    await assertRefused(read(report('<!DOCTYPE x [<!ENTITY a "b">]>')), "LimitExceededError", /entity declarations/);
    assert.equal((await read(report('<!DOCTYPE x SYSTEM "report.dtd">'))).counts.total, 0);
  }
});

Deno.test("the test that is one too many is refused", () => {
  const collector = new TestCollector({ copy: false });
  const test = passed("a");
  for (let count = 0; count < LIMITS.testsPerRun; count++) collector.add(test);
  assert.throws(() => collector.add(test), { name: "LimitExceededError", message: /2,000,000 tests/ });
});

Deno.test("a long field keeps its head and tail, and counts what lay between", async () => {
  const text = `head${"x".repeat(3 << 20)}tail`;
  for (
    const report of [
      `<testsuite><testcase name="a"><system-out>${text}</system-out></testcase></testsuite>`,
      `<testsuite><testcase name="a"><system-out><![CDATA[${text}]]></system-out></testcase></testsuite>`,
      `<test-run><test-case name="a" result="Passed"><output>${text}</output></test-case></test-run>`,
    ]
  ) {
    const kept = (await read(report)).tests[0].stdout ?? "";
    const [head, omitted, tail] = kept.split(/\n?\.{3}\[(\d+) chars omitted\]\.{3}\n?/);
    assert.ok(kept.length <= LIMITS.fieldChars && head.startsWith("head") && tail.endsWith("tail"));
    assert.equal(head.length + Number(omitted) + tail.length, text.length);
  }
});

Deno.test("cutting splits no character, and is not repeated", () => {
  const text = new BoundedText();
  text.append("a");
  for (let count = 0; count < 9; count++) text.append("🛒".repeat(50_001));
  const kept = text.toString();
  assert.ok(!kept.includes("\ufffd"));
  assert.equal(boundField(kept), kept);
});

Deno.test("passing tests' output is dropped past 32 MiB, and a failing test's never is", async () => {
  const output = `<system-out>${"x".repeat(250_000)}</system-out>`;
  const cases = `<testcase name="a">${output}</testcase>`.repeat(136);
  const run = await read(`<testsuite>${cases}<testcase name="b"><failure/>${output}</testcase></testsuite>`);
  assert.deepEqual(run.tests.slice(-4).map(({ stdout }) => stdout?.length), [250_000, undefined, undefined, 250_000]);
  assert.deepEqual(run.warnings, ["Passing tests printed over 32 MiB; the rest was dropped."]);
});

Deno.test("repeated ids are numbered without taking another test's id", async () => {
  const property = fc.property(fc.array(fc.constantFrom("a", "b", "a #2", "a #3", "a #2 #2", "__proto__")), (ids) => {
    const tests = ids.map(passed);
    numberRepeats(tests);
    assert.equal(new Set(tests.map(({ id }) => id)).size, ids.length);
    for (const id of ids) assert.equal(tests[ids.indexOf(id)].id, id);
  });
  await fc.assert(property, { seed: 4 });
});
