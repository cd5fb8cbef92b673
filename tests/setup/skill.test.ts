// The skill is all that some agents know of testimony, so what it teaches must exist.
import assert from "node:assert/strict";
import { split } from "shlex";
import { everyCommand, outlineOf } from "../../src/cli/outline.ts";
import { buildProgram } from "../../src/cli/program.ts";
import { TOOLSETS } from "../../src/operations/catalogue.ts";
import { outputSchemaOf } from "../../src/operations/tool-contract.ts";
import { SKILL } from "../../src/setup/connect.ts";
import { cli } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const LINES = [...SKILL.matchAll(/(?:^ *|`)(testimony [a-z][^`#\n]*)/gm)].map(([, line]) => line.split(" -- ")[0]);

Deno.test("the skill's ledger commands have the flags that they need", async () => {
  using folder = makeFolder();
  for (const line of LINES.filter((line) => line.startsWith("testimony ledger"))) {
    assert.match((await cli(split(line).slice(1), { cwd: folder.root })).stderr, /LedgerNotFoundError/, line);
  }
});

Deno.test("every command and flag in the skill exists", () => {
  const commands = everyCommand(outlineOf(buildProgram({ signal: new AbortController().signal, exitCode: 0 })));
  assert.ok(LINES.length > 10);
  for (const line of LINES) {
    const given = split(line);
    const command = commands.findLast(({ words }) => words.every((word, index) => given[index] === word));
    assert.deepEqual(command?.children, [], line);
    const known = command.flags.flatMap(({ names }) => names);
    assert.deepEqual(given.filter((word) => word.startsWith("-") && !known.includes(word)), [], line);
  }
});

Deno.test("the skill explains each verdict of investigate and verify", () => {
  for (const operation of TOOLSETS.find(({ name }) => name === "experiments")?.operations ?? assert.fail()) {
    const [, verdicts] = /"verdict":\{[^}]*"enum":(\[.*?\])/.exec(JSON.stringify(outputSchemaOf(operation))) ??
      assert.fail();
    for (const verdict of JSON.parse(verdicts)) assert.ok(SKILL.includes(`\`${verdict}\``), verdict);
  }
});

Deno.test("the skill's suite is valid", async () => {
  using folder = makeFolder({ "shop.suite.yaml": /```yaml\n([^`]*)```/.exec(SKILL)?.[1] ?? assert.fail() });
  await cli(["suite", "init"], { cwd: folder.root });
  const { code, stdout, stderr } = await cli(["suite", "validate", "shop.suite.yaml", "--strict"], {
    cwd: folder.root,
  });
  assert.equal(code, 0, stdout + stderr);
});
