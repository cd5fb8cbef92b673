import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { BINARY, cli, ENVIRONMENT } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

Deno.test("the tool list is under 24 KB, flat, and carries safety hints", async () => {
  await using server = await connect();
  const { tools } = await server.client.listTools();
  assert.ok(JSON.stringify(tools).length < 24_000, `${JSON.stringify(tools).length} characters`);
  assert.ok((server.client.getInstructions() ?? "").length < 2048);
  for (const { name, description, annotations, inputSchema } of tools) {
    assert.ok(description && description.length < 2048, name);
    assert.deepEqual(Object.keys(annotations ?? {}), [
      "readOnlyHint",
      "destructiveHint",
      "idempotentHint",
      "openWorldHint",
    ]);
    for (const [key, schema] of Object.entries(inputSchema.properties ?? {})) {
      const { type } = schema.type === "array" ? schema.items : schema;
      assert.ok(["string", "number", "integer", "boolean"].includes(type), `${name}.${key}`);
      assert.doesNotMatch(
        JSON.stringify(schema),
        /"(\$ref|const|exclusiveM\w+|anyOf|oneOf|format)":/,
        `${name}.${key}`,
      );
    }
  }
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]));
  assert.deepEqual([hints.run_tests, hints.triage_failures, hints.inspect_fixture], [false, false, true]);
});

Deno.test("every tool has a docs resource, and every evidence tool a prompt", async () => {
  await using server = await connect();
  for (const { name, inputSchema } of (await server.client.listTools()).tools) {
    const { contents } = await server.client.readResource({ uri: `docs://tools/${name}` });
    const contract = JSON.parse(contents[0].text);
    assert.deepEqual([contract.name, contract.input_schema, contract.output_schema.type], [
      name,
      inputSchema,
      "object",
    ]);
  }
  await assert.rejects(server.client.readResource({ uri: "docs://tools/nothing" }));

  const prompts = (await server.client.listPrompts()).prompts.map(({ name }) => name);
  for (const tool of ["triage_failures", "list_failed_tests", "inspect_fixture", "parse_pytest_output", "run_tests"]) {
    assert.ok(prompts.includes(`${tool}_prompt`), tool);
  }
  const { messages } = await server.client.getPrompt({
    name: "get_test_failure_prompt",
    arguments: { test_name: "test_a", path: "/p" },
  });
  assert.match(messages[0].content.text, /`get_test_failure` tool with test_name='test_a', path='\/p'/);
  await assert.rejects(server.client.getPrompt({ name: "get_test_failure_prompt" }), /test_name/);
});

Deno.test("bad arguments are tool errors that start with a name", async () => {
  await using server = await connect();
  assert.match(await server.error("get_test_failure"), /^UsageError: test_name is required/);
  assert.match(await server.error("triage_failures", { pth: "." }), /^UsageError: Unknown argument pth.*path/);
  assert.match(await server.error("triage_failures", { max_chars: "lots" }), /^UsageError: max_chars/);
  await assert.rejects(server.client.callTool({ name: "nothing" }), /Unknown tool/);
});

Deno.test("--toolsets and --read-only choose the tools", async () => {
  await using server = await connect(["mcp", "--toolsets", "evidence", "--read-only"]);
  const { tools } = await server.client.listTools();
  const names = ["triage_failures", "get_test_failure", "list_failed_tests", "parse_pytest_output", "inspect_fixture"];
  assert.deepEqual(tools.map(({ name }) => name), names);
  assert.ok(tools.every(({ annotations }) => annotations?.readOnlyHint));
  assert.match((await cli(["mcp", "--toolsets", "evidense"])).stderr, /UsageError: .*Choose from: evidence/);
});

Deno.test("a client of the generation without a handshake is served too", async () => {
  using folder = makeFolder({ "a.json": '{"price": 1.0}' });
  const client = new Client({ name: "tests", version: "0" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp"], cwd: folder.root, env: ENVIRONMENT, stderr: "ignore" }),
  );
  try {
    assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    const { structuredContent } = await client.callTool({ name: "inspect_fixture", arguments: { path: "a.json" } });
    assert.deepEqual(structuredContent.types, { price: "float" });
  } finally {
    await client.close();
  }
});
