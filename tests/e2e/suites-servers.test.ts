// Servers that misbehave: each gives a clear result, and none leaves a process behind.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import {
  eventsOf,
  eventually,
  FAKES,
  HELLO,
  type Json,
  makeSuite,
  runSuite,
  serverWords,
  startMock,
  startShop,
  stdioTarget,
  survivors,
} from "../suites/support.ts";
import { BINARY, cli, cliJson, startCli } from "../support/binary.ts";

const ignore = process.platform === "win32";
const unruly = (fault = "none", options = {}) => ({
  ...stdioTarget("unruly.ts", fault),
  env: { PID_FILE: "pids" },
  ...options,
});
/** A fault must not pass for the error that a test expects. */
const expectingError = (tool: string, target = "it") => ({
  name: tool,
  target,
  calls: [{ tool, expect: { error: true } }],
});

Deno.test("a stdio server that crashes, hangs, floods or prints garbage", { ignore }, async () => {
  const echo = { calls: [{ tool: "echo", args: { a: 1 }, expect: { equals: { a: 1 } } }] };
  const targets = {
    impatient: unruly("none", { call_timeout: "300ms" }),
    crash: unruly("crash"),
    mute: unruly("mute"),
    banner: unruly("banner"),
    stubborn: unruly("stubborn"),
    absent: { type: "mcp", command: "./no-such-server" },
    toolless: unruly("none", { env: { TOOL_LIST: "[]" } }),
  };
  using folder = makeSuite(unruly(), [
    ...["crash", "flood", "flood_lines", "misshapen", "no_such_tool"].map((tool) => expectingError(tool)),
    ...["hang", "garbage", "flood_stderr"].map((tool) => expectingError(tool, "impatient")),
    { name: "crash at start", target: "crash", ...echo, retries: 1 },
    { name: "mute", target: "mute", ...echo, timeout: "2s", retries: 1 },
    ...["banner", "stubborn", "absent", "toolless"].map((target) => ({ name: target, target, ...echo })),
  ], { targets });
  const { code, runs, tests } = await runSuite(folder, ["--parallel", "3"]);
  assert.equal(code, 3);
  assert.deepEqual(tests.filter(({ passed }) => passed).map(({ name }) => name), ["banner", "stubborn"]);
  assert.match(runs.no_such_tool.assertions[0].reason, /lists no such tool/);
  assert.match(runs.crash.error, /exited with code 7 during the call of crash[^]*the disk is on fire/);
  assert.match(runs["crash at start"].error, /exited with code 7 while connecting[^]*the disk is on fire/);
  assert.deepEqual([runs["crash at start"].attempts, runs.mute.attempts, runs.mute.error_kind], [2, 1, "timeout"]);
  assert.match(runs.mute.error, /timed out after 2s, connecting to the server/);
  assert.match(runs.flood.error, /flooded standard output: over 32 MiB/);
  assert.match(runs.flood_lines.error, /flooded standard output: over 100000 lines/);
  for (const name of ["hang", "garbage", "flood_stderr"]) {
    assert.match(runs[name].assertions[0].reason, /no answer within 300ms/);
  }
  assert.ok(folder.read(`${runs.flood_stderr.dir}/console.log`).length < 300_000);
  assert.match(runs.misshapen.assertions[0].reason, /no proper answer/);
  assert.match(eventsOf(runs.garbage, "stdout_noise")[0], /<html>oops/);
  assert.match(eventsOf(runs.banner, "stdout_noise")[0], /Server ready!/);
  assert.match(runs.absent.error, /no-such-server does not exist/);
  assert.match(runs.toolless.error, /offers no tools/);
  assert.deepEqual(await survivors(folder.read("pids")), []);
  const { result } = await cliJson(["read", "out"], { cwd: folder.root });
  assert.deepEqual(["s::crash", "s::mute"].map((id) => result.tests.find((test: Json) => test.id === id).status), [
    "error",
    "failed",
  ]);
});

Deno.test("a schema without a type is tolerated, and a result that breaks its output schema is no refusal", async () => {
  const outputSchema = { type: "object", required: ["total"] };
  const TOOL_LIST = JSON.stringify([{ name: "echo", inputSchema: {} }, {
    name: "two_texts",
    inputSchema: {},
    outputSchema,
  }]);
  const tests = [{ name: "echo", calls: [{ tool: "echo" }] }, expectingError("two_texts")];
  using folder = makeSuite(unruly("none", { env: { TOOL_LIST } }), tests);
  const { runs } = await runSuite(folder);
  assert.deepEqual([runs.echo.passed, runs.echo.metrics.mcp_tools], [true, 2]);
  assert.match(runs.two_texts.assertions[0].reason, /no proper answer.*output schema/);
});

Deno.test("a conversation goes on after a call that times out, and drops content that is not text", async () => {
  const calls = ["hang", "two_texts", "picture"].map((tool) => ({ tool }));
  const models = { ...FAKES, fake: { text: [{ calls }, "Sorry."] } };
  using folder = makeSuite(unruly("none", { call_timeout: "1s", env: {} }), [{ name: "t", scenario: HELLO }], {
    models,
  });
  const { code, runs: { t } } = await runSuite(folder);
  assert.equal(code, 0);
  assert.deepEqual(t.tool_calls.map(({ result }: Json) => result), [{ error: "hang: no answer within 1s" }, [
    "one",
    "two",
  ], {}]);
});

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  Deno.test(`after ${signal} no server is left, and the run directory is not green`, { ignore }, async () => {
    using folder = makeSuite(unruly(), [{ name: "t", calls: [{ tool: "echo" }] }]);
    await runSuite(folder);
    const before = folder.read("pids");
    using hanging = makeSuite(unruly(), [expectingError("hang"), { name: "waiting", calls: [{ tool: "echo" }] }]);
    const child = startCli(["suite", "run", "--parallel", "1", "--out", folder.path("out")], { cwd: hanging.root });
    const closed = new Promise((resolve) => child.on("close", resolve));
    child.stdout.resume();
    child.stderr.resume();
    assert.ok(await eventually(() => existsSync(hanging.path("pids")) && hanging.read("pids") !== ""));
    process.kill(child.pid as number, signal);
    assert.equal(await closed, signal === "SIGINT" ? 3 : null);
    child.stdin.destroy();
    assert.deepEqual(await survivors(before + hanging.read("pids")), []);
    assert.notEqual((await cliJson(["triage", "out"], { cwd: folder.root })).result.verdict, "PASSED");
    if (signal === "SIGKILL") return assert.ok(!existsSync(folder.path("out/summary.json")));
    const { tests } = JSON.parse(folder.read("out/summary.json"));
    assert.deepEqual(tests.map(({ runs }: Json) => runs[0].error_kind), ["cancelled", "cancelled"]);
  });
}

Deno.test("an HTTP server that redirects, drops the connection, floods, hangs or is no MCP server", async () => {
  await using shop = await startShop();
  await using mock = await startMock(({ path }, response) => {
    if (path === "/redirect") return response.writeHead(307, { location: shop.url }).end();
    if (path === "/page") return response.writeHead(200, { "content-type": "text/html" }).end("<html>");
    if (path === "/drop") return void response.socket?.destroy();
    if (path === "/flood") return response.writeHead(200, { "content-type": "application/json" }).end(" ".repeat(34e6));
  });
  const names = ["redirect", "page", "drop", "flood", "hang"];
  const targets = Object.fromEntries(names.map((name) => [name, { type: "mcp", url: `${mock.url}/${name}` }]));
  const tests = names.map((name) => ({ ...expectingError(name, name), timeout: name === "hang" ? "300ms" : "1m" }));
  using folder = makeSuite(shop.target, tests, { targets });
  const { runs } = await runSuite(folder);
  assert.deepEqual(names.map((name) => runs[name].error_kind), ["infra", "infra", "infra", "infra", "timeout"]);
  assert.match(runs.redirect.error, /redirects are refused/);
  assert.match(runs.page.error, /text\/html/);
  assert.match(runs.drop.error, /could not be reached/);
  assert.match(runs.flood.error, /flooded the connection/);
});

Deno.test("a session of an older HTTP server is kept through its event streams, and then ended", async () => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "the-session" });
  const server = new McpServer({ name: "older", version: "1" });
  let count = 0;
  server.registerTool("count", {}, () => ({ content: [{ type: "text", text: String(++count) }] }));
  await server.connect(transport);
  await using mock = await startMock(({ body }, response) =>
    void transport.handleRequest(response.req, response, body)
  );
  const calls = [1, 2].map((equals) => ({ tool: "count", expect: { equals } }));
  using folder = makeSuite({ type: "mcp", url: mock.url }, [{ name: "t", calls }]);
  const { code, runs, text } = await runSuite(folder);
  assert.equal(code, 0, text);
  const { request } = JSON.parse(folder.read(`${runs.t.dir}/trace.har`)).log.entries.at(-1);
  assert.deepEqual([request.method, mock.requests.at(-1)?.headers["mcp-session-id"]], ["DELETE", "the-session"]);
});

Deno.test("audit reports what clients reject, and calls a tool only when asked", async () => {
  const described = (schema: Json) => ({ description: "An argument", ...schema });
  const tool = (name: string, properties: Json, rest = {}) => (
    { name, description: "A tool", inputSchema: { type: "object", properties }, ...rest }
  );
  const tools = [
    tool("fine", { const: described({ type: "string", format: "date-time", default: { $ref: "data" } }) }),
    tool("ref", { a: described({ $ref: "#" }) }),
    tool("const", { a: described({ type: "array", items: { const: 1 } }) }),
    tool("exclusive_bound", { a: described({ type: "number", exclusiveMinimum: 0 }) }),
    tool("type_array", { a: described({ type: ["string", "null"] }) }),
    tool("array_without_items", { a: described({ type: "array" }) }),
    tool("string_format", { a: described({ type: "string", format: "uuid" }) }),
    tool("invalid_schema", { a: described({ type: "text" }) }),
    tool("missing_argument_description", { a: { type: "string" } }),
    tool("missing_description", {}, { description: " " }),
    tool("long_description", {}, { description: "x".repeat(41_000) }),
    tool("root_union", {}, { inputSchema: { type: "object", anyOf: [{}] } }),
    tool("root_type", {}, { inputSchema: {} }),
    tool("required_undefined", {}, { inputSchema: { type: "object", required: ["a"] } }),
    tool("output_draft", {}, { outputSchema: { $schema: "http://json-schema.org/draft-07/schema#", type: "object" } }),
  ];
  const env = { TOOL_LIST: JSON.stringify([...tools, tool("a.b", {}), tool("n".repeat(55), {})]) };
  const { code, result } = await cliJson(["suite", "audit", "--", ...serverWords("unruly.ts", "banner")], { env });
  assert.equal(code, 1);
  assert.deepEqual(result.findings.map(({ rule, tool }: Json) => [rule, tool]), [
    ["stdout_noise", null],
    ["list_size", null],
    ...tools.slice(1).map(({ name }) => [name, name]),
    ["tool_name", "a.b"],
    ["name_length", "n".repeat(55)],
  ]);

  await using shop = await startShop({ token: "open-sesame" });
  const audit = (...args: string[]) =>
    cli(["suite", "audit", shop.url, "--header", "Authorization: Bearer open-sesame", ...args]);
  assert.match((await audit()).stdout, /^CLEAN[^]*3 tools, \d+ bytes/);
  assert.deepEqual(shop.called, []);
  assert.match((await audit("--call", 'lookup_order={"id":"x"}')).stdout, /No order x\. \[call_failed\]/);
  assert.equal((await cli(["suite", "audit", "--", ...serverWords("unruly.ts", "crash")])).code, 3);
});

Deno.test("audit finds nothing in our own server", async () => {
  const { code, result } = await cliJson(["suite", "audit", "--", BINARY, "mcp"]);
  assert.deepEqual([result.findings, code], [[], 0]);
});

Deno.test("a credential that was never declared as a secret is hidden when the server repeats it", async () => {
  await using mock = await startMock(({ headers }, response) => response.writeHead(401).end(headers.authorization));
  const target = { type: "mcp", url: mock.url, headers: { Authorization: "Bearer ${SHOP_AUTH}" } };
  using folder = makeSuite(target, [{ name: "t", calls: [{ tool: "echo" }] }]);
  const { text } = await runSuite(folder, [], { SHOP_AUTH: "open-sesame" });
  assert.match(text, /Bearer ‹secret:Authorization›/);
  assert.doesNotMatch(text + folder.read("out/tests/t/run-1/trace.har"), /sesame/);
});
