import assert from "node:assert/strict";
import { once } from "node:events";
import process from "node:process";
import { cliJson, startCli } from "../support/binary.ts";
import { dedent, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";
import { allEnd, eventually, HANGING_TESTS, hangingPids } from "../support/processes.ts";

const posixOnly = { ignore: process.platform === "win32" };

function dying(how: string) {
  return dedent(`
    import ctypes, os
    def test_passes(): pass
    def test_fails(): assert 1 == 2
    def test_dies():
        ${how}
    def test_never(): pass
  `);
}

Deno.test("os._exit(0) yields what ran and names the test that it died in", async () => {
  using project = makeProject({ "test_x.py": dying("os._exit(0)") });
  const { code, result } = await cliJson(["pytest"], { cwd: project.root });
  assert.deepEqual([code, result.complete, result.died_in, result.not_run], [1, false, ["test_x.py::test_dies"], 1]);
  assert.deepEqual(result.counts, { total: 3, passed: 1, failed: 2, skipped: 0 });
});

Deno.test("a segfault is placed at its line", posixOnly, async () => {
  using project = makeProject({ "test_x.py": dying("ctypes.string_at(0)") });
  await cliJson(["pytest"], { cwd: project.root });
  const { result } = await cliJson(["show", "test_dies"], { cwd: project.root });
  assert.match(result.message, /Segmentation fault/);
  assert.deepEqual(result.location, { file: "test_x.py", line: 5, function: "test_dies" });
});

Deno.test("a crashed xdist worker names its test, and the rest still run", async () => {
  using project = makeProject({ "test_x.py": dying("os._exit(1)") });
  const { result } = await cliJson(["pytest", "--", "-n", "1"], { cwd: project.root });
  assert.deepEqual(result.died_in, ["test_x.py::test_dies"]);
  assert.deepEqual(result.counts, { total: 4, passed: 2, failed: 2, skipped: 0 });
});

Deno.test("dying while a module is imported names that module", async () => {
  using project = makeProject({ "test_x.py": "import os\nos._exit(0)\n" });
  const { code, result } = await cliJson(["pytest"], { cwd: project.root });
  assert.deepEqual([code, result.died_in], [1, ["test_x.py"]]);
});

Deno.test("a timeout shows where the test hung, and kills even a child that left the group", posixOnly, async () => {
  using project = makeProject({ "test_x.py": HANGING_TESTS });
  const { result } = await cliJson(["pytest", "--timeout", "8"], { cwd: project.root, env: { ESCAPE: "1" } });
  assert.deepEqual([result.timed_out, result.died_in, result.counts.passed], [true, ["test_x.py::test_hangs"], 1]);
  assert.match(result.groups[0].example.source, /> +12 \| +time\.sleep\(300\)/);
  await allEnd(await hangingPids(project));
});

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  Deno.test(`${signal} to the command ends the whole tree`, posixOnly, async () => {
    using project = makeProject({ "test_x.py": HANGING_TESTS, "tmp/.keep": "" });
    const child = startCli(["pytest"], { cwd: project.root, env: { TMPDIR: project.path("tmp") } });
    const pids = await hangingPids(project);
    process.kill(child.pid, signal);
    assert.deepEqual(await once(child, "exit"), signal === "SIGINT" ? [130, null] : [null, "SIGKILL"]);
    await allEnd(pids);
  });
}

Deno.test("a call sends progress, and cancelling it ends the whole tree", async () => {
  using project = makeProject({ "test_x.py": HANGING_TESTS });
  await using server = await connect();
  const controller = new AbortController();
  const messages: string[] = [];
  const call = server.client.callTool({ name: "run_tests", arguments: { path: project.root } }, undefined, {
    signal: controller.signal,
    onprogress: ({ message }) => messages.push(message ?? ""),
  });
  const pids = await hangingPids(project);
  await eventually(() => messages.some((message) => /^\[1\/3\].*test_hangs/.test(message)), "progress names the test");
  controller.abort();
  await assert.rejects(call);
  await allEnd(pids);
});

Deno.test("a client that disconnects ends work that it was no longer waiting for", async () => {
  using project = makeProject({ "test_x.py": HANGING_TESTS });
  const server = await connect();
  const answer = await server.call("run_tests", { path: project.root, wait_seconds: 0 });
  assert.deepEqual(Object.keys(answer).filter((key) => key !== "progress"), ["status", "elapsed_seconds", "next"]);
  const pids = await hangingPids(project);
  await server.client.close();
  await allEnd(pids);
});

const GATED = dedent(`
  import os, time
  def test_waits():
      with open("starts.log", "a") as log:
          log.write("x")
      while not os.path.exists("go.log"):
          time.sleep(0.02)
`);

Deno.test("a repeated call waits on the same run, whose result is delivered once", async () => {
  using project = makeProject({ "test_x.py": GATED, "starts.log": "" });
  await using server = await connect();
  const call = (wait_seconds: number) => server.call("run_tests", { path: project.root, wait_seconds });
  assert.equal((await call(0.1)).status, "running");
  await eventually(() => project.read("starts.log") === "x", "the test starts");
  assert.equal((await call(0.1)).status, "running");
  project.write({ "go.log": "" });
  const first = await call(55);
  assert.deepEqual([first.verdict, project.read("starts.log")], ["PASSED", "x"]);
  assert.notEqual((await call(55)).run_id, first.run_id);
});

Deno.test("after an edit, a repeated call starts again instead of answering for the old code", async () => {
  using project = makeProject({ "test_x.py": GATED, "starts.log": "" });
  await using server = await connect();
  await server.call("run_tests", { path: project.root, wait_seconds: 0 });
  await eventually(() => project.read("starts.log") === "x", "the test starts");
  project.write({ "test_x.py": "def test_waits(): assert False\n", "go.log": "" });
  assert.equal((await server.call("run_tests", { path: project.root })).verdict, "FAILED");
});
