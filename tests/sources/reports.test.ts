import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { gzipSync, zipSync } from "fflate";
import { moduleOf, unqualifiedId } from "../../src/analysis/identity.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { type Files, makeFolder } from "../support/folder.ts";

const bytes = (content: string | Uint8Array) =>
  typeof content === "string" ? new TextEncoder().encode(content) : content;
const gz = (content: string | Uint8Array) => gzipSync(bytes(content));
const zip = (files: Files, level: 0 | 6 = 6) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytes(content)])), { level });
const passing = (...names: string[]) => JSON.stringify(Object.fromEntries(names.map((name) => [name, "pass"])));

async function read(files: Files, inputs = ["."]) {
  using folder = makeFolder(files);
  const { run } = await readReports(inputs, { cwd: folder.root });
  return { ...run, ids: run.tests.map(({ id }) => id), reports: run.tests.map(({ report }) => report) };
}

Deno.test("a folder is read to any depth, and its other files get one note", async () => {
  const run = await read({
    "out/a.json": passing("a"),
    "out/deep/.b.json": passing("b"),
    "out/coverage.xml": '<coverage line-rate="1"/>',
    "out/shot.png": "image",
    "out/stderr.txt": "\r\n",
    "out/state.json": "{}",
    "out/zeros": new Uint8Array(5000),
    "out/blob": new Uint8Array(600).map((_, index) => index % 7),
    "out/.cache/c.json": passing("hidden"),
    "out/node_modules/p/c.json": passing("installed"),
  }, ["out"]);
  assert.deepEqual([run.ids, run.reports], [["a", "b"], ["a.json", "deep/.b.json"]]);
  assert.deepEqual(run.warnings, [
    "Passed over 6 files that are no test reports: out/blob, out/coverage.xml, out/state.json and 3 more.",
  ]);
});

Deno.test("a named link is followed, a link met on the way is not, and a file reached twice counts once", async () => {
  using folder = makeFolder({ "out/a.json": passing("a"), "other/b.json": passing("b") });
  symlinkSync(folder.path("other"), folder.path("out/link"), "junction");
  symlinkSync(folder.path("out"), folder.path("latest"), "junction");
  for (const inputs of [["latest"], ["out", "latest", "out/a.json"], ["out/**/*.json"], ["out/*"]]) {
    const { run, files } = await readReports(inputs, { cwd: folder.root });
    assert.deepEqual([run.tests.map(({ id }) => id), files.length], [["a"], 1], inputs.join(" "));
  }
});

Deno.test("a pattern takes files and folders, but a file of that very name comes first", async () => {
  const files = { "x/out/a.json": passing("a"), "y/out/b.json": passing("b"), "r[1].json": passing("c") };
  assert.deepEqual((await read(files, ["*/out"])).reports, ["x/out/a.json", "y/out/b.json"]);
  assert.deepEqual((await read(files, ["y/**/*.{json,xml}"])).reports, ["out/b.json"]);
  assert.deepEqual((await read(files, ["r[1].json"])).ids, ["c"]);
});

Deno.test("archives are known by content, also inside each other and on standard input", async () => {
  const archive = zip({
    "unit/a.json": passing("a"),
    "b.json.gz": gz(gz(passing("b"))),
    "inner.zip": zip({ "c.json": passing("c") }),
    "__MACOSX/unit/._a.json": "resource fork",
  });
  const expected = ["b.json.gz", "inner.zip/c.json", "unit/a.json"];
  assert.deepEqual((await read({ download: archive }, ["download"])).reports, expected);
  assert.deepEqual((await read({ "ci.zip": archive })).reports, expected.map((name) => `ci.zip/${name}`));
  const { run, files } = await readReports(["-"], { cwd: ".", stdin: () => ReadableStream.from([gz(archive)]) });
  assert.deepEqual([run.tests.map(({ report }) => report), files], [expected, []]);
});

Deno.test("what cannot be read is an error that names it", async () => {
  const altered = zip({ "a.json": '{"a":"fail"}' }, 0);
  altered.set(bytes("pass"), new TextDecoder("latin1").decode(altered).indexOf("fail"));
  const tar = new Uint8Array(1024);
  tar.set(bytes("ustar"), 257);
  const good = { "good.json": passing("a") };
  const cases: [Files, string, string, RegExp][] = [
    [{ ...good, "bad.json": '{"a":"pass","b":"passed"}' }, ".", "UnreadableReportError", /bad\.json.*"b"/],
    [{ ...good, "results.xml": "" }, ".", "UnreadableReportError", /results\.xml.*empty/],
    [{ ...good, "TEST-a.xml": "Killed" }, ".", "UnreadableReportError", /TEST-a\.xml/],
    [{ ...good, "a.gz": gz(passing("b")).slice(0, -12) }, ".", "UnreadableReportError", /a\.gz.*cut off/],
    [{ "a.zip": zip(good).slice(0, -9) }, "a.zip", "UnreadableReportError", /a\.zip is a damaged zip/],
    [{ "a.zip": altered }, "a.zip", "UnreadableReportError", /a\.zip\/a\.json.*checksum/],
    [{ "a.tar.gz": gz(tar) }, "a.tar.gz", "UnrecognizedOutputFormatError", /tar archive/],
    [{ "pom.xml": "<project/>" }, "pom.xml", "UnrecognizedOutputFormatError", /pom\.xml/],
    [{ "out/pom.xml": "<project/>" }, "out", "UnrecognizedOutputFormatError", /No test report in out.*out\/pom\.xml/],
    [good, "absent.xml", "ProjectPathNotFoundError", /absent\.xml does not exist/],
    [good, "**/*.trx", "ProjectPathNotFoundError", /matches nothing/],
    [good, "-", "UsageError", /standard input/],
  ];
  for (const [files, input, name, message] of cases) await assert.rejects(read(files, [input]), { name, message });
});

Deno.test("an archive past a limit is refused before it is unpacked", async () => {
  const bomb = zip({ "a.json": passing("a") });
  const index = new TextDecoder("latin1").decode(bomb).indexOf("PK\x01\x02");
  new DataView(bomb.buffer).setUint32(index + 24, 0xf000_0000, true);
  await assert.rejects(read({ "a.zip": bomb }), { name: "LimitExceededError", message: /a\.zip unpacks to.*2 GiB/ });
  const nested = Array.from({ length: 201 }).reduce<Uint8Array>((packed) => gz(packed), bytes(passing("a")));
  await assert.rejects(read({ "a.gz": nested }), { name: "LimitExceededError", message: /200 archives/ });
});

Deno.test("nothing outside the served folder is read", async () => {
  using folder = makeFolder({ "served/a.json": passing("a"), "private/b.json": passing("b") });
  symlinkSync(folder.path("private"), folder.path("served/link"), "junction");
  const options = { cwd: folder.path("served"), confinedTo: folder.path("served") };
  for (const input of ["../private", "../*/b.json", "link", "link/*.json", "../absent", folder.path("p*/b.json")]) {
    await assert.rejects(readReports([input], options), { name: "PathOutsideRootError" }, input);
  }
  await assert.rejects(readReports(["{..,x}/private/*"], options), { name: "UsageError" });
  await assert.rejects(readReports(["{link,x}/*.json"], options), { name: "ProjectPathNotFoundError" });
  assert.equal((await readReports(["**/*.json"], options)).run.counts.total, 1);
});

Deno.test("an id that two modules give is prefixed in both, and no other id is", async () => {
  const files = {
    "libs/api/build/test-results/test/r.json": passing("smoke", "only"),
    "web/target/surefire-reports/r.json": passing("smoke"),
  };
  for (const inputs of [["."], Object.keys(files).reverse()]) {
    const { tests } = await read(files, inputs);
    assert.deepEqual(tests.map(({ id, module }) => [id, module]), [
      ["libs/api:smoke", "libs/api"],
      ["only", undefined],
      ["web:smoke", "web"],
    ]);
    assert.deepEqual(tests.map(unqualifiedId), ["smoke", "only", "smoke"]);
  }
  assert.deepEqual(["e2e/out/r.xml", "build/r.xml", undefined].map(moduleOf), ["e2e/out", ".", "."]);
});

Deno.test("an id repeated within one module is numbered, with a warning", async () => {
  const run = await read({ "1.json": passing("a", "a #2"), "2.json": '{"a":"fail"}', "3.json": passing("a") });
  assert.deepEqual([run.ids, run.counts.failed], [["a", "a #2", "a #3", "a #4"], 1]);
  assert.match(run.warnings[0], /2\.json, 3\.json have the same ids/);
});

Deno.test("of a suite run only junit.xml is read, but a project's tests folder is searched", async () => {
  const run = await read({
    "run/junit.xml": passing("suite"),
    "run/summary.json": "{}",
    "run/tests/greets/run-1/transcript.json": passing("quoted"),
    "run/tests/unit/r.json": passing("unit"),
  });
  assert.deepEqual([run.ids, run.warnings], [["suite", "unit"], []]);
});
