import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/shell.ts";
import { refusalOf } from "../../src/mcp/http/guard.ts";
import { argumentsForRoot } from "../../src/operations/pytest-arguments.ts";
import { cli, startCli } from "../support/binary.ts";
import { makeFolder, makeProject } from "../support/folder.ts";
import { allEnd, HANGING_TESTS, hangingPids } from "../support/processes.ts";

async function serve(cwd: string, args: string[] = [], env = {}) {
  const child = startCli(["mcp", "--http", "127.0.0.1:0", "--cwd", cwd, ...args], { env });
  const exited = once(child, "exit");
  const [line] = await once(child.stderr.setEncoding("utf8"), "data");
  const url = new URL(/http:\S+/.exec(line)?.[0] ?? assert.fail(line));
  const stop = () => {
    if (child.exitCode === null) process.kill(child.pid, "SIGINT");
    return exited;
  };
  return { url, stop, [Symbol.asyncDispose]: async () => void await stop() };
}

const CLIENTS = {
  async "with a handshake"(url: URL) {
    const client = new Client({ name: "tests", version: "0" });
    await client.connect(new StreamableHTTPClientTransport(url));
    const call = (name: string, args: object, options?: object) =>
      client.callTool({ name, arguments: args }, undefined, options);
    return { call, [Symbol.asyncDispose]: () => client.close() };
  },
  async "without a handshake"(url: URL) {
    const client = new current.Client({ name: "tests", version: "0" }, { versionNegotiation: { mode: "auto" } });
    await client.connect(new current.StreamableHTTPClientTransport(url));
    assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    const call = (name: string, args: object, options?: object) => client.callTool({ name, arguments: args }, options);
    return { call, [Symbol.asyncDispose]: () => client.close() };
  },
};

function statusOf(url: URL, headers: Record<string, string>) {
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "tests", version: "0" } };
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers: { ...usual, ...headers }, agent: false }, (response) => {
      resolve(response.statusCode);
      response.destroy();
    }).on("error", reject).end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
  });
}

const failing = (name: string, output = "") =>
  `<testsuite><testcase classname="c" name="${name}"><failure message="no"/><system-out>${output}</system-out></testcase></testsuite>`;

for (const [generation, connectTo] of Object.entries(CLIENTS)) {
  Deno.test(`several clients ${generation} get their own results, without secrets`, async () => {
    using folder = makeFolder();
    await using server = await serve(folder.root);
    await Promise.all(["a", "b", "c", "d"].map(async (name) => {
      await using client = await connectTo(server.url);
      const triage = await client.call("triage_failures", { raw_text: failing(name, "DB_PASSWORD=hunter2hunter2") });
      const { structuredContent } = await client.call("get_test_failure", {
        test_name: name,
        run_id: triage.structuredContent.run_id,
      });
      assert.equal(structuredContent.stdout, "DB_PASSWORD=[REDACTED]");
    }));
  });

  Deno.test(`a client ${generation} can cancel a run`, async () => {
    using project = makeProject({ "test_x.py": HANGING_TESTS });
    await using server = await serve(project.root);
    await using client = await connectTo(server.url);
    const controller = new AbortController();
    const call = client.call("run_tests", {}, { signal: controller.signal });
    const pids = await hangingPids(project);
    controller.abort();
    await assert.rejects(call);
    await allEnd(pids);
  });
}

Deno.test("the token, Host, Origin, path and size of a request are checked", async () => {
  using folder = makeFolder();
  await using server = await serve(folder.root, ["--http-path", "/t", "--http-allow-host", "proxy.test"], {
    TESTIMONY_MCP_TOKEN: "sesame",
  });
  const authorization = "Bearer sesame";
  assert.equal(await statusOf(server.url, { authorization }), 200);
  assert.equal(await statusOf(server.url, {}), 401);
  assert.equal(await statusOf(server.url, { authorization: "Bearer sesam" }), 401);
  assert.equal(await statusOf(server.url, { authorization, host: "other.test" }), 403);
  assert.equal(await statusOf(server.url, { authorization, origin: "https://other.test" }), 403);
  assert.equal(await statusOf(server.url, { authorization, host: "proxy.test" }), 200);
  assert.equal(await statusOf(new URL("/mcp", server.url), { authorization }), 404);
  assert.equal(await statusOf(server.url, { authorization, "content-length": `${33 * 1024 * 1024}` }), 413);
});

Deno.test("listening beyond loopback without a token is refused", async () => {
  for (const flags of [["--http", ":0"], ["--http", "0.0.0.0:0"], ["--http", "127.0.0.1:0", "--http-token", ""]]) {
    const { code, stderr } = await cli(["mcp", ...flags]);
    assert.deepEqual([code, /UsageError.*token/.test(stderr)], [2, true]);
  }
});

Deno.test("no path leads out of the served folder", async () => {
  using folder = makeFolder({ "outside/a.xml": failing("secret"), "inside/a.xml": failing("open"), "pytest.ini": "" });
  symlinkSync(folder.path("outside"), folder.path("inside/link"), "junction");
  await using server = await serve(folder.path("inside"));
  await using client = await CLIENTS["with a handshake"](server.url);
  assert.equal((await client.call("triage_failures", { path: "a.xml" })).structuredContent.verdict, "FAILED");
  for (
    const [tool, args] of [
      ["triage_failures", { path: "../outside/a.xml" }],
      ["triage_failures", { paths: ["a.xml", "link/a.xml"] }],
      ["triage_failures", { path: "../*/a.xml" }],
      ["inspect_fixture", { path: folder.path("outside/none.json") }],
      ["run_tests", { tests: ["link/test_x.py::test_a"] }],
      ["run_tests", { args: [`--junitxml=${folder.path("outside/b.xml")}`] }],
      ["run_tests", { args: ["--junitxml=a::b/../../outside/b.xml"] }],
      ["run_tests", { args: ["--debug=link/../b.log"] }],
      ["run_tests", { args: ["-qc../pytest.ini"] }],
      ["run_tests", { args: ["-o", "addopts='../outside'"] }],
      ["run_tests", { args: ["-o", "testpaths=*/a.xml"] }],
      ["run_tests", { args: ["@more-arguments.txt"] }],
      ["run_tests", { interpreter: "link/python" }],
      ["verify_fix", { from: "link/a.xml" }],
      ["investigate_failure", { tests: ["../outside/test_x.py::test_a"] }],
      ["diff_test_results", { base: "a.xml", head: "link/a.xml" }],
      ["suite_run", { config: "link/testimony.yaml" }],
      ["suite_init", { dir: "link/new" }],
      ["suite_generate", { target: "t", source: "s", out: "link/s.yaml" }],
    ]
  ) {
    const { isError, content } = await client.call(tool, args);
    assert.deepEqual([isError, content[0].text.split(":")[0]], [true, "PathOutsideRootError"], JSON.stringify(args));
  }
});

Deno.test(
  "an interrupt stops the server cleanly, with its runs",
  { ignore: process.platform === "win32" },
  async () => {
    using project = makeProject({ "test_x.py": HANGING_TESTS });
    await using server = await serve(project.root);
    await using client = await CLIENTS["with a handshake"](server.url);
    await client.call("run_tests", { wait_seconds: 0 });
    const pids = await hangingPids(project);
    assert.deepEqual(await server.stop(), [0, null]);
    await allEnd(pids);
  },
);

Deno.test("the official conformance suite's generic server scenarios pass", async () => {
  using folder = makeFolder();
  await using server = await serve(folder.root);
  const suite = path.join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const scenarios = [
    "server-initialize",
    "ping",
    "logging-set-level",
    "completion-complete",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
  ];
  for (const scenario of scenarios) {
    const args = ["run", "-A", suite, "server", "--url", server.url.href, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
    assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/, scenario);
  }
});

Deno.test("ordinary pytest arguments pass the confinement", async () => {
  using folder = makeFolder({ "sub/a.txt": "" });
  const args = [
    "-xq",
    "-k",
    "a and not b",
    "--tb=short",
    "--ignore-glob=*.txt",
    "[",
    "../test_a.py::test_b[/etc/$x]",
    "--junitxml=./out/j.xml",
  ];
  const context = { cwd: folder.root, confinedTo: folder.root };
  assert.deepEqual(await argumentsForRoot(args, folder.path("sub"), context), args);
});

Deno.test("beyond loopback, any Host needs a token, and without one only an address is a Host", () => {
  const status = (headers: object, token?: string) =>
    refusalOf(headers, { host: "0.0.0.0", token, allowedHosts: [] })?.status;
  assert.equal(status({ host: "tests.example:8765", authorization: "Bearer t" }, "t"), undefined);
  assert.equal(status({ host: "tests.example:8765" }, "t"), 401);
  assert.equal(status({ host: "tests.example:8765" }), 403);
  assert.equal(status({ host: "192.0.2.1:8765" }), undefined);
  assert.equal(status({ host: "192.0.2.1:8765", origin: "https://tests.example" }), 403);
});
