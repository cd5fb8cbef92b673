import assert from "node:assert/strict";
import { VERSION } from "../../src/model/version.ts";
import { cli } from "../support/binary.ts";
import { connect } from "../support/mcp.ts";

Deno.test("--version works before and after a command", async () => {
  for (const args of [["--version"], ["ledger", "--version"]]) {
    assert.deepEqual(await cli(args), { code: 0, stdout: `${VERSION}\n`, stderr: "" });
  }
});

Deno.test("a mistyped command gets a suggestion and exit code 2", async () => {
  const { code, stderr } = await cli(["mpc"]);
  assert.equal(code, 2);
  assert.match(stderr, /Did you mean mcp/);
});

Deno.test("the server announces itself on standard error and stops when its input closes", async () => {
  const { code, stdout, stderr } = await cli(["mcp"]);
  assert.deepEqual({ code, stdout }, { code: 0, stdout: "" });
  assert.match(stderr, /^Starting MCP server/);
});

Deno.test("the server gives its name and version", async () => {
  await using server = await connect();
  assert.deepEqual(server.client.getServerVersion(), { name: "testimony", version: VERSION });
});
