import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import assert from "node:assert/strict";
import { chmodSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { parse as parseToml } from "smol-toml";
import { BINARY, cli, cliJson, ENVIRONMENT } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const ignore = process.platform === "win32";
const PLACES = {
  claude: [".mcp.json", "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  vscode: [".vscode/mcp.json", "servers"],
  gemini: [".gemini/settings.json", "mcpServers"],
};

for (const [name, [file, key]] of Object.entries(PLACES)) {
  Deno.test(`setup ${name} writes an entry that starts the server, once`, async () => {
    using project = makeFolder();
    const cwd = project.root;
    const printed = await cli(["setup", name, "--print"], { cwd });
    assert.deepEqual(readdirSync(cwd), []);

    assert.equal((await cliJson(["setup", name], { cwd })).result.changes[0].action, "created");
    assert.equal(project.read(file), printed.stdout);
    const written = statSync(project.path(file)).mtimeMs;
    assert.equal((await cliJson(["setup", name], { cwd })).result.changes[0].action, "unchanged");
    assert.equal(statSync(project.path(file)).mtimeMs, written);

    const { command, args, type } = (name === "codex" ? parseToml : JSON.parse)(project.read(file))[key].testimony;
    assert.ok(path.isAbsolute(command));
    assert.equal(type, name === "vscode" ? "stdio" : undefined);
    const client = new Client({ name: "tests", version: "0" });
    await client.connect(new StdioClientTransport({ command, args, cwd, env: ENVIRONMENT, stderr: "ignore" }));
    const { tools } = await client.listTools().finally(() => client.close());
    assert.ok(tools.some((tool) => tool.name === "triage_failures"));
  });
}

Deno.test("setup mends a moved program's path, and keeps the user's flags and variables", async () => {
  const testimony = { command: "/gone/testimony", args: ["--redact", "mcp", "--read-only"], env: { A: "1" } };
  using project = makeFolder({ ".mcp.json": JSON.stringify({ mcpServers: { testimony } }) });
  assert.equal((await cli(["setup", "claude", "--path", project.root])).code, 0);
  const { command, args, env } = JSON.parse(project.read(".mcp.json")).mcpServers.testimony;
  assert.ok(statSync(command).isFile());
  assert.deepEqual([args.slice(-3), env], [testimony.args, testimony.env]);
});

Deno.test("in a copied project, doctor sees that Cursor serves the original, and setup mends it", async () => {
  using original = makeFolder();
  using copy = makeFolder({
    ".cursor/mcp.json": (await cli(["setup", "cursor", "--print"], { cwd: original.root })).stdout,
  });
  assert.match((await cli(["doctor"], { cwd: copy.root })).stdout, /warning +cursor .* not this project/);
  await cli(["setup", "cursor"], { cwd: copy.root });
  assert.equal(JSON.parse(copy.read(".cursor/mcp.json")).mcpServers.testimony.args.at(-1), copy.root);
});

Deno.test("setup leaves a broken file, or an entry for HTTP, as it is", async () => {
  for (const text of ['{"mcpServers": {', '{"mcpServers": {"testimony": {"url": "http://127.0.0.1:1/mcp"}}}']) {
    using project = makeFolder({ ".mcp.json": text });
    const { code, stderr } = await cli(["setup", "claude", "--skill"], { cwd: project.root });
    assert.equal(code, 2);
    assert.match(stderr, /\.mcp\.json.*unchanged/);
    assert.deepEqual([readdirSync(project.root), project.read(".mcp.json")], [[".mcp.json"], text]);
  }
});

Deno.test("setup writes through a link, and keeps a private file private", { ignore }, async () => {
  using project = makeFolder({ "dotfiles/mcp.json": "{}" });
  chmodSync(project.path("dotfiles/mcp.json"), 0o600);
  symlinkSync("dotfiles/mcp.json", project.path(".mcp.json"));
  await cli(["setup", "claude"], { cwd: project.root });
  assert.ok(lstatSync(project.path(".mcp.json")).isSymbolicLink());
  assert.equal(statSync(project.path(".mcp.json")).mode & 0o777, 0o600);
  assert.match(project.read("dotfiles/mcp.json"), /"testimony"/);

  rmSync(project.path("dotfiles/mcp.json"));
  assert.match((await cli(["setup", "claude"], { cwd: project.root })).stderr, /link that leads nowhere/);
  assert.ok(lstatSync(project.path(".mcp.json")).isSymbolicLink());
});

const isScript = statSync(BINARY).size < 4096;

Deno.test("setup names the link on PATH, which outlasts an upgrade", { ignore: ignore || isScript }, async () => {
  using folder = makeFolder();
  symlinkSync(BINARY, folder.path("testimony"));
  const { stdout } = await cli(["setup", "claude", "--print"], { env: { PATH: folder.root } });
  assert.equal(JSON.parse(stdout).mcpServers.testimony.command, folder.path("testimony"));
});

Deno.test("the skill is installed on request, with or without the server", async () => {
  using project = makeFolder();
  const cwd = project.root;
  await cli(["setup", "codex", "--skill-only"], { cwd });
  assert.deepEqual(readdirSync(cwd), [".agents"]);
  await cli(["setup", "claude", "--skill"], { cwd });
  assert.deepEqual(readdirSync(cwd).sort(), [".agents", ".claude", ".mcp.json"]);
  const skill = project.read(".claude/skills/testimony/SKILL.md");
  assert.match(skill, /^---\nname: testimony\ndescription: .{50,1024}\n---\n/);
  assert.equal((await cli(["setup", "claude", "--skill", "--print"])).stdout, skill);
});
