import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { readReportText } from "../../src/formats/read.ts";
import { isExpected } from "../../src/model/errors.ts";
import { assertRefused, read, recording, statuses } from "./reading.ts";

const BANNER = `> shop@1.0.0 test\n[INFO] starting\n<frozen importlib>: a warning\n{"level":"pass"}\n{ not: json }\n\n`;
const WHOLE_DOCUMENTS = ["jvm/surefire.xml", "dotnet/nunit2.xml", "javascript/jest.json", "javascript/mocha.json"];
const LINE_BASED = ["go/go.jsonl", "javascript/node.tap"];

Deno.test("what a runner prints around a report changes nothing", async () => {
  for (const file of [...WHOLE_DOCUMENTS, ...LINE_BASED]) {
    const clean = await read(recording(file));
    const noisy = await read(`${BANNER}${recording(file)}\nDone in 2 s & no time lost\n`, 100);
    assert.equal(noisy.format, clean.format);
    assert.deepEqual(statuses(noisy), statuses(clean));
  }
});

Deno.test("lines are counted from the top of the file, banner included", async () => {
  const report = `<?xml version="1.0"?>\n<!-- a\nnote -->\n<testsuite>\n<testcase\n name="a"/></testsuite>`;
  assert.equal((await read(`one\ntwo\n${report}`)).tests[0].report_line, 7);
  await assertRefused(read(`one\ntwo\n{\n"testResults": [,]}`), "UnreadableReportError", /line 4, column 17/);
});

Deno.test("a log may start with a bracket, and show its format only after megabytes", async () => {
  for (const first of ["[1/4] Resolving", "[]", "<stdin>:1: note", "{", '{"level":"info"}', '{"cut']) {
    assert.equal((await read(`${first}\nTAP version 13\n1..1\nok 1 - a\n`)).format, "tap");
  }
  const noise = `${"Downloading a layer ".repeat(5)}\n`.repeat(30_000);
  assert.deepEqual(statuses(await read(`${noise}TAP version 13\n1..1\nnot ok 1 - a`)), { a: "failed" });
});

Deno.test("line ends make no difference", async () => {
  for (const file of [...WHOLE_DOCUMENTS, ...LINE_BASED]) {
    const clean = await readReportText(recording(file), file);
    for (const ending of ["\r\n", "\r"]) {
      assert.deepEqual((await read(recording(file).replaceAll("\n", ending), 333)).tests, clean.tests, file);
    }
  }
});

Deno.test("what is no test report is told so, with the formats that are read", async () => {
  for (
    const [content, finding] of [
      ['<?xml version="1.0"?><coverage line-rate="1"/>', /root element is <coverage>/],
      ['<phpunit>\n<testsuites>\n<testsuite name="unit"/>\n</testsuites>\n</phpunit>', /root element is <phpunit>/],
      ['<?xml version="1.0"?><TestRun><FailedTests/></TestRun>', /root element is <TestRun>/],
      ["<!doctype html><html><pre>\nTAP version 13\n</pre></html>", /root element is <html>/],
      ['{"name": "shop", "version": "1.0.0"}', /JSON in a shape/],
      ['{\n// a comment\n"strict": true}', /starts as JSON.*line 2/],
      ['{"a": "pass"}\n{"a": "fail"}', /status-map at line 2 must be the only text/],
      ["Build finished.\n", /no line of it/],
      [Buffer.from(Array.from({ length: 999 }, (_, index) => index * 7)), /not text/],
    ] as const
  ) {
    await assertRefused(read(content), "UnrecognizedOutputFormatError", finding);
    await assert.rejects(read(content), /Formats read: junit, trx, .*tap/);
  }
});

Deno.test("an empty file is a broken report", async () => {
  for (const content of ["", " \n\n", "\ufeff"]) await assertRefused(read(content), "UnreadableReportError", /empty/);
  await assertRefused(read(new Uint8Array(4096)), "UnreadableReportError", /zero bytes/);
});

Deno.test("a document that is cut anywhere is refused as broken", async () => {
  for (const file of WHOLE_DOCUMENTS) {
    const text = recording(file).trimEnd();
    const cuts = [
      ...Array(200).keys(),
      ...Array.from({ length: 25 }, (_, part) => Math.floor(text.length * part / 25)),
      text.length - 2,
    ];
    for (const cut of cuts) await assertRefused(read(text.slice(0, cut + 1)), "UnreadableReportError", /line \d+/);
  }
});

Deno.test("a second report in the file is never passed over", async () => {
  for (const file of ["dotnet/nunit2.xml", "javascript/jest.json"]) {
    await assertRefused(read(`${recording(file)}\n${recording(file)}`), "UnreadableReportError", /second report/);
  }
  const mixed = recording("jvm/surefire.xml") + recording("jvm/testng.xml");
  await assertRefused(read(mixed), "UnreadableReportError", /second report/);
  const joined = await read(recording("jvm/surefire.xml") + recording("jvm/surefire-before-all.xml"));
  assert.equal(statuses(joined)["shop.OrdersTest"], "error");
});

Deno.test("a damaged report gives a run or a named error, never a crash", async () => {
  const texts = ["jvm/testng.xml", "dotnet/nunit2.xml", "cpp/ctest.xml", "php/phpunit.xml"].map(recording);
  const junk = fc.constantFrom("<", ">", "&", '"', "]]>", "<!--", "<![CDATA[", "\0", "<__proto__/>", "<?", "");
  const property = fc.asyncProperty(
    fc.constantFrom(...texts),
    fc.nat(),
    fc.nat(40),
    junk,
    async (text, place, cut, insert) => {
      const at = place % text.length;
      await read(text.slice(0, at) + insert + text.slice(at + cut)).catch((error) =>
        assert.ok(isExpected(error), error)
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
