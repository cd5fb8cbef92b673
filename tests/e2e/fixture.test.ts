import assert from "node:assert/strict";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const FILES = {
  "orders.yaml": `orders:\n${"- total: 1.0\n".repeat(11)}- total: no\n`,
  "settings.toml": "retries = 1\n",
  "broken.json": "[1,]",
};

Deno.test("the command and the tool give the same shape", async () => {
  using folder = makeFolder(FILES);
  await using server = await connect(["mcp"], { cwd: folder.root });
  for (const path of [...Object.keys(FILES), "absent.json"]) {
    const { code, result } = await cliJson(["fixture", path], { cwd: folder.root });
    assert.deepEqual(await server.call("inspect_fixture", { path }), result);
    assert.deepEqual([result.valid, code], [!path.endsWith(".json"), path === "absent.json" ? 2 : 0]);
  }
});

Deno.test("the text lines up paths and types", async () => {
  using folder = makeFolder(FILES);
  assert.deepEqual((await cli(["fixture", "orders.yaml"], { cwd: folder.root })).stdout.split("\n"), [
    "VALID: 2 fields, 0 null",
    "  orders[].total    float",
    "  orders[11].total  boolean",
    "orders[] stands for 11 items",
    "VALID: 2 fields, 0 null",
    "",
  ]);
});
