import assert from "node:assert/strict";
import { renameSync, symlinkSync } from "node:fs";
import { makeRun, makeTest } from "../../src/model/run.ts";
import type { Caller } from "../../src/sources/evidence.ts";
import { namedEvidence } from "../../src/sources/named-evidence.ts";
import { withRunnableIds } from "../../src/sources/node-ids.ts";
import { fileState, listProjectFiles } from "../../src/sources/project-files.ts";
import { changesSince, rememberSnapshot, snapshotAfterRun } from "../../src/sources/snapshot.ts";
import { sourceAround } from "../../src/sources/source-lines.ts";
import { makeFolder } from "../support/folder.ts";

Deno.test("a project's files leave out environments and by-products, and survive a loop of links", async () => {
  using folder = makeFolder({
    "src/build/x.py": "",
    "data/a.json": "",
    ".env": "",
    "build/lib/x.py": "",
    "py312/pyvenv.cfg": "",
    "__pycache__/x.pyc": "",
    "out.log": "",
  });
  symlinkSync(folder.path("data"), folder.path("data/loop"), "junction");
  assert.deepEqual([...(await listProjectFiles(folder.root)).keys()].sort(), [".env", "data/a.json", "src/build/x.py"]);
});

Deno.test("a file's change time is as exact as its modification time, in every runtime", () => {
  using folder = makeFolder({ "a.py": "" });
  const { changedMs, modifiedMs } = fileState(folder.path("a.py")) ?? assert.fail();
  assert.equal(changedMs, modifiedMs);
});

Deno.test("what a run writes is no change, but an edit during the run and a new package are", async () => {
  using folder = makeFolder({ "p/a.py": "1", "p/b.py": "1", "p/tracked.json": "1", "packages/one.py": "" });
  folder.git("init");
  folder.git("add", "p");
  const root = folder.path("p");
  const before = await listProjectFiles(root);
  folder.write({ "p/a.py": "22", "p/tracked.json": "22", "p/output.json": "" });
  rememberSnapshot(
    "run",
    (await snapshotAfterRun(root, before, { outside: [folder.path("packages")], reports: [] })).snapshot,
  );
  const changes = async () => (await changesSince("run", root, await listProjectFiles(root))).sort();
  assert.deepEqual(await changes(), ["a.py", "tracked.json"]);
  folder.write({ "packages/two.py": "" });
  assert.ok((await changes()).includes(folder.path("packages")));
});

Deno.test("JUnit ids are corrected against the project's files", () => {
  const test = (class_name: string) => makeTest({ id: "guess", name: "test_a", status: "passed", class_name });
  const run = makeRun({
    format: "junit",
    runner: "pytest",
    tests: ["v1.2.Checks.lower", "ci.v1.2.Checks", "gone.test_x"].map(test),
  });
  assert.deepEqual(withRunnableIds(run, ["v1.2/Checks.py"]).tests.map(({ id }) => id), [
    "v1.2/Checks.py::lower::test_a",
    "v1.2/Checks.py::test_a",
    "guess",
  ]);
});

Deno.test("source lines come only from the project's code, and only while they match the frame", async () => {
  using folder = makeFolder({ "p/a.py": "one\n  two\nthree\n", "p/.env": "KEY=1\n", "b.py": "outside\n" });
  const around = (file: string, line: number, source?: string) =>
    sourceAround({ file, line, source }, folder.path("p"));
  assert.deepEqual((await around("a.py", 2, "two"))?.map(({ text }) => text), ["one", "  two", "three"]);
  assert.deepEqual([await around("a.py", 2, "edited"), await around(".env", 1), await around("../b.py", 1)], [
    null,
    null,
    null,
  ]);
});

// Windows does not let an open file be replaced.
Deno.test("a report replaced in mid-read is read again", { ignore: Deno.build.os === "windows" }, async () => {
  const report = (name: string) => `<testsuite><testcase name="${name}"/></testsuite>`;
  using folder = makeFolder({ "pytest.ini": "", "junit.xml": report("0") });
  let version = 0;
  // The reader looks at its signal after each chunk, which is when a runner writes here.
  const busy = {
    get aborted() {
      folder.write({ draft: report(String(++version)) });
      renameSync(folder.path("draft"), folder.path("junit.xml"));
      return false;
    },
  };
  const nameRead = async (signal: { aborted: boolean }) =>
    (await namedEvidence(["junit.xml"], { cwd: folder.root, signal } as Caller)).run.tests[0].name;
  assert.notEqual(await nameRead(busy), String(version));
  assert.equal(await nameRead({ aborted: false }), String(version));
});
