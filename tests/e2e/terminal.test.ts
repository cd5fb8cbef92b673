// The command line on a real pseudo-terminal.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import process from "node:process";
import { pythonOf } from "../../scripts/python-environments.ts";
import { BINARY, cli, ENVIRONMENT } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const ESCAPE = "\x1b";
const posix = { ignore: process.platform === "win32" };

function onTerminal(args: string[], cwd: string, variables = {}): string {
  const env = { ...ENVIRONMENT, NO_COLOR: "", TERM: "xterm", ...variables };
  const spawn = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", BINARY, ...args];
  return spawnSync(pythonOf("pytest9"), spawn, { cwd, env, encoding: "utf8" }).stdout;
}

Deno.test(
  "a terminal gets progress, colour and links to lines, and a test's own escapes stay text",
  posix,
  async () => {
    using folder = makeFolder({
      "pytest.ini": "",
      "testimony.yaml": `pytest: { interpreter: ${JSON.stringify(pythonOf("pytest9"))} }`,
      "test_cart.py": 'def test_total():\n    raise ValueError("\\x1bc wiped")\n',
    });
    const shown = onTerminal(["pytest"], folder.root);
    assert.ok(shown.startsWith(`\r${ESCAPE}[2K`), shown);
    assert.ok(shown.includes(`${ESCAPE}[31mFAILED`), shown);
    assert.ok(shown.includes(`/test_cart.py#2${ESCAPE}\\`), shown);
    assert.ok(shown.includes("wiped") && !shown.includes(`${ESCAPE}c`), shown);

    const plain = [
      onTerminal(["triage"], folder.root, { NO_COLOR: "1" }).split(`\r${ESCAPE}[2K`).join(""),
      onTerminal(["triage"], folder.root, { TERM: "dumb" }),
      (await cli(["triage"], { cwd: folder.root, env: { NO_COLOR: "", TERM: "xterm" } })).stdout,
    ];
    for (const text of plain) assert.ok(text.includes("FAILED") && !text.includes(ESCAPE), text);
  },
);

Deno.test("a terminal gets a test's history as a strip, where a pipe gets JSON", posix, async () => {
  const report = (result: string) => `<testsuite><testcase classname="a" name="b">${result}</testcase></testsuite>`;
  using folder = makeFolder({ "good.xml": report(""), "bad.xml": report('<failure message="no"/>') });
  const cwd = folder.root;
  for (const [id, file] of ["good.xml", "bad.xml", "good.xml"].entries()) {
    await cli(["ledger", "import", file, "--id", `run-${id}`], { cwd });
  }
  assert.match(onTerminal(["ledger", "stability", "--run", "run-2"], cwd, { NO_COLOR: "1" }), /·✗·/);
  assert.ok(JSON.parse((await cli(["ledger", "stability", "--run", "run-2"], { cwd })).stdout));
});
