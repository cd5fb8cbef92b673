// The compiled server behind the official 1.x client, which shares no code with the product's SDK.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import assert from "node:assert/strict";
import { ROOT } from "../../scripts/shell.ts";
import { BINARY, type CliOptions, ENVIRONMENT } from "./binary.ts";

/** Use as `await using server = await connect()`. */
export async function connect(args = ["mcp"], { cwd = ROOT, env }: CliOptions = {}) {
  const transport = new StdioClientTransport({
    command: BINARY,
    args,
    cwd,
    env: { ...ENVIRONMENT, ...env },
    stderr: "ignore",
  });
  const client = new Client({ name: "tests", version: "0" });
  await client.connect(transport);

  async function callTool(name: string, toolArgs: Record<string, unknown>) {
    const answer = await client.callTool({ name, arguments: toolArgs });
    return { answer, text: (answer.content as { text: string }[])[0].text };
  }

  return {
    client,
    pid: transport.pid,
    /** The result of a call that must succeed. */
    async call(name: string, toolArgs = {}) {
      const { answer, text } = await callTool(name, toolArgs);
      assert.ok(!answer.isError, text);
      assert.deepEqual(answer.structuredContent, JSON.parse(text));
      return JSON.parse(text);
    },
    /** The text of a call that must be a tool error. */
    async error(name: string, toolArgs = {}) {
      const { answer, text } = await callTool(name, toolArgs);
      assert.ok(answer.isError, `Expected a tool error, got ${text}`);
      return text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
