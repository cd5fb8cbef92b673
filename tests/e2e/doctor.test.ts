import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, utimesSync } from "node:fs";
import { pythonOf } from "../../scripts/python-environments.ts";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder, makeProject } from "../support/folder.ts";

const TESTS = { "pytest.ini": "[pytest]\n", "test_cart.py": "open('ran', 'w')\n" };
const REPORT = '<testsuite name="pytest" tests="1"><testcase classname="test_cart" name="test_total"/></testsuite>';

async function examine(cwd: string, args: string[] = [], env = {}) {
  const { code, result } = await cliJson(["doctor", ...args], { cwd, env });
  const checks: { name: string; status: string; detail: string; fix: string | null }[] = result.checks;
  for (const { status, fix } of checks) assert.equal(fix === null, status === "ok");
  const found = Object.fromEntries(
    checks.map(({ name, status, detail, fix }) => [name, `${status}: ${detail} ${fix}`]),
  );
  return { code, found };
}

Deno.test("doctor finds nothing to mend in a project that is set up, and runs no test", async () => {
  using project = makeProject(TESTS);
  const cwd = project.root;
  project.git("init");
  project.git("commit", "--allow-empty", "-m", "Start");
  await cli(["setup", "claude", "--skill"], { cwd });
  project.write({ "junit.xml": REPORT });
  utimesSync(project.path("junit.xml"), Date.now() / 1000 + 1, Date.now() / 1000 + 1);
  await cli(["ledger", "import", "junit.xml"], { cwd });

  const { code, found } = await examine(cwd);
  assert.equal(code, 0);
  assert.deepEqual(Object.keys(found), ["config", "interpreter", "pytest", "reports", "git", "claude", "ledger"]);
  assert.deepEqual(Object.values(found).filter((line) => !line.startsWith("ok")), []);
  assert.match(found.pytest, /pytest 9\./);
  assert.match(found.ledger, /1 run/);
  assert.ok(!existsSync(project.path("ran")));
});

Deno.test("doctor reports every fault at once, each with its remedy, and writes nothing", async () => {
  using project = makeFolder({
    ...TESTS,
    "testimony.yaml": "pytest:\n  interpeter: python\n",
    "junit.xml": REPORT,
    ".mcp.json": '{"mcpServers": {"testimony": {"command": "/gone/testimony", "args": ["mcp"]}}}',
    ".codex/config.toml": "[mcp_servers",
    ".gemini/skills/testimony/SKILL.md": "old",
    "history.db": "This is no database, though it is long enough to be taken for one.".repeat(20),
  });
  execFileSync(pythonOf("pytest9"), ["-m", "venv", "--without-pip", project.path(".venv")]);
  utimesSync(project.path("junit.xml"), 1e9, 1e9);

  const { code, found } = await examine(project.root, ["--db", "history.db"]);
  assert.equal(code, 1);
  assert.match(found.config, /^problem: .*interpeter/);
  assert.match(found.pytest, /^problem: .*No module named 'pytest'.*-m pip install/);
  assert.match(found.reports, /^warning: junit.xml is out of date/);
  assert.match(found.git, /^warning: .*git init/);
  assert.match(found.claude, /^problem: .*no such program.*testimony setup claude/);
  assert.match(found.codex, /^problem: .*config.toml: line 1/);
  assert.match(found.gemini, /^warning: .*--skill-only/);
  assert.match(found.ledger, /^problem: .*corrupt/);
  assert.ok(!existsSync(project.path(".testimony")));
});

Deno.test("a missing Python is a problem only where there are pytest tests", async () => {
  using project = makeFolder({ "package.json": "{}" });
  const env = { PATH: project.root };
  const other = await examine(project.root, [], env);
  assert.equal(other.code, 0);
  assert.match(other.found.git, /^warning: git is not on PATH/);

  project.write(TESTS);
  const { code, stdout } = await cli(["doctor"], { cwd: project.root, env });
  assert.equal(code, 1);
  assert.match(stdout, /^NOT_READY: 1 problem.*problem +interpreter +Found no Python.*\nNOT_READY[^\n]*\n$/s);
});

Deno.test("doctor asks a wrapper for pytest's version", async () => {
  const config = (...command: string[]) => ({ "testimony.yaml": JSON.stringify({ pytest: { command } }) });
  using project = makeFolder(config(pythonOf("pytest8"), "-m", "pytest"));
  assert.match((await examine(project.root)).found.pytest, /^ok: pytest 8\./);
  project.write(config("no-such-wrapper"));
  assert.match((await examine(project.root)).found.pytest, /^problem: .*pytest\.command/);
});
