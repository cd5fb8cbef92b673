import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { cli, cliJson } from "../support/binary.ts";
import { dedent } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";
import { BROKEN, commit, type Folder, investigate, makeRepository, SHOP, TOTAL, WORKING } from "../support/shop.ts";

const makeShop = (cart = WORKING) => makeRepository({ ...SHOP, "cart.py": cart });
const placesIn = ({ culprits }: { culprits: { file: string; start_line: number }[] }) =>
  culprits.map(({ file, start_line }) => `${file}:${start_line}`);
const settings = (values: Record<string, number>) =>
  Object.entries(values).map(([name, value]) => `${name} = ${value}\n# Of ${name}.\n`).join("");

function stage(project: Folder, files: Record<string, string>) {
  project.write(files);
  project.git("add", "-A");
}

Deno.test("one hunk is found among harmless ones and halves of a renaming, and tests share the runs", async () => {
  const cart = (helper: string, body: string) =>
    `def ${helper}(prices):\n    return list(prices)\n\n\ndef total(prices):\n    kept = ${body}\n` +
    `    # Adds up.\n    return sum(${helper}(kept))\n`;
  using project = makeRepository({
    ...SHOP,
    "cart.py": cart("copy", "prices"),
    "config.py": settings({ A: 1, B: 1, C: 1 }),
    "tests/test_other.py": "from cart import total\ndef test_other():\n    assert total([1] * 3) > 2\n",
  });
  stage(project, { "config.py": settings({ A: 2, B: 2, C: 2 }) });
  project.write({ "cart.py": cart("listed", "prices[:2]"), "notes.txt": "Untracked.\n" });

  await using server = await connect(["mcp"], { cwd: project.root });
  let answer;
  do answer = await server.call("investigate_failure"); while (answer.status === "running");
  const { findings, pytest_starts } = answer;
  assert.equal(findings.length, 2);
  for (const finding of findings) {
    assert.deepEqual([finding.verdict, finding.first_bad_commit], ["caused_by_change", null]);
    const diff = "@@ -6,1 +6,1 @@\n-    kept = prices\n+    kept = prices[:2]";
    assert.deepEqual(finding.culprits, [{ file: "cart.py", start_line: 6, end_line: 6, diff }]);
  }
  assert.ok(pytest_starts <= 30, `${pytest_starts} starts`);
});

Deno.test("two hunks that fail only together are both found, one staged and one untracked", async () => {
  const cart =
    "import os, config\ndef total(prices):\n    return 0 if config.A and os.path.exists('off') else sum(prices)\n";
  using project = makeRepository({ ...SHOP, "cart.py": cart, "config.py": settings({ A: 0, B: 0 }) });
  stage(project, { "config.py": settings({ A: 1, B: 1 }) });
  project.write({ off: "Yes.\n" });
  assert.deepEqual(placesIn(await investigate(project)), ["config.py:1", "off:1"]);
});

Deno.test("on a clean branch the base is the merge base, and the first bad commit is named", async () => {
  using project = makeShop();
  project.git("switch", "-q", "-c", "topic");
  commit(project, { "a.txt": "a\n" });
  const bad = commit(project, { "cart.py": BROKEN });
  commit(project, { "b.txt": "b\n" });
  const finding = await investigate(project);
  assert.deepEqual([placesIn(finding), finding.first_bad_commit], [["cart.py:2"], bad]);
  assert.match(finding.summary, /merge base with main/);

  project.write({ "c.txt": "c\n" });
  assert.match((await investigate(project)).summary, /same way on the base \(HEAD.* your commits since main/);
});

Deno.test("no commit is blamed where the base has a fix that the branch lacks", async () => {
  using project = makeShop(BROKEN);
  project.git("branch", "topic");
  commit(project, { "cart.py": WORKING });
  project.git("switch", "-q", "topic");
  commit(project, { "a.txt": "a\n" });
  const finding = await investigate(project, "--base", "main");
  assert.deepEqual([placesIn(finding), finding.first_bad_commit], [["cart.py:2"], null]);
  assert.match(finding.summary, /a fix that you lack/);
});

Deno.test("in a file that was moved, the line is blamed and the move is a prerequisite", async () => {
  const front = (module: string) => `from ${module} import total\n`;
  using project = makeRepository({ ...SHOP, "cart.py": front("old"), "old.py": settings({ A: 1 }) + WORKING });
  project.git("mv", "old.py", "new.py");
  project.write({ "cart.py": front("new"), "new.py": settings({ A: 1 }) + BROKEN });
  const finding = await investigate(project);
  assert.deepEqual(placesIn(finding), ["new.py:4", "cart.py:1", "new.py:1"]);
  assert.deepEqual(finding.culprits.map((culprit: { prerequisite?: true }) => culprit.prerequisite), [
    undefined,
    true,
    true,
  ]);
});

Deno.test("a hunk that only alters the values in the failure is no culprit", async () => {
  const cart = (limit: number, sign: number) =>
    `LIMIT = ${limit}\n\n\ndef total(prices):\n    return sum(prices[::${sign}][:LIMIT])\n`;
  using project = makeShop(cart(9, 1));
  project.write({ "cart.py": cart(2, -1) });
  assert.deepEqual(placesIn(await investigate(project)), ["cart.py:1"]);
});

Deno.test("a new doctest is kept while the code in its own file is varied", async () => {
  const config = "[pytest]\naddopts = --doctest-modules\n";
  using project = makeRepository({ "pytest.ini": config, "cart.py": WORKING });
  project.write({ "cart.py": `"""\n>>> total([1, 2, 3])\n6\n"""\n${BROKEN}` });
  assert.deepEqual(placesIn(await investigate(project)), ["cart.py:6"]);
});

Deno.test("a failure that the base has too is inherited, also where its tests need an ignored file", async () => {
  using project = makeRepository({ ...SHOP, ".gitignore": ".venv\nlocal.py\n", "cart.py": `import local\n${BROKEN}` });
  project.write({ "local.py": "", "notes.txt": "Harmless.\n" });
  const { code, stdout } = await cli(["investigate", "test_total", "--confirmations", "1"], { cwd: project.root });
  assert.equal(code, 0);
  assert.match(stdout, /^1 inherited\.\n.*fails the same way on the base \(HEAD, .*\n1 inherited\.\n$/s);
});

Deno.test("a different failure on the base is said to be different", async () => {
  using project = makeShop("def total(prices):\n    return sum(prices[:1])\n");
  project.write({ "cart.py": BROKEN });
  const finding = await investigate(project, TOTAL);
  assert.deepEqual([finding.verdict, finding.base_failure], ["caused_by_change", "AssertionError: assert 100 == 775"]);
  assert.match(finding.summary, /fails in a different way/);
});

Deno.test("so is one that differs only where pytest shortens the values", async () => {
  const text = (middle: string) => `TEXT = "a" * 99 + "${middle}" + "a" * 99\n`;
  const test = 'from words import TEXT\ndef test_text():\n    assert TEXT == "a" * 199\n';
  using project = makeRepository({ "words.py": text("b"), "test_words.py": test });
  project.write({ "words.py": text("c") });
  assert.match((await investigate(project)).summary, /fails in a different way/);
});

Deno.test("a new test is kept while the rest is varied", async () => {
  using project = makeRepository({ "cart.py": WORKING });
  project.write({ "cart.py": BROKEN, "tests/test_cart.py": SHOP["tests/test_cart.py"] });
  const finding = await investigate(project);
  assert.deepEqual(placesIn(finding), ["cart.py:2"]);
  assert.match(finding.summary, /the test is new/);
});

Deno.test("a deleted module is the culprit of an import error, in a project below the repository's top", async () => {
  using project = makeRepository({
    "api/pytest.ini": "[pytest]\n",
    "api/tax/__init__.py": "RATE = 1\n",
    "api/test_tax.py": dedent(`
      import tax
      def test_rate():
          assert tax.RATE
    `),
  });
  rmSync(project.path("api/tax"), { recursive: true });
  const { result } = await cliJson(["investigate", "--path", "api"], { cwd: project.root });
  assert.deepEqual([result.findings[0].test, placesIn(result.findings[0])], ["test_tax.py", ["tax/__init__.py:1"]]);
});

Deno.test("a base that does not exist is refused, and a spent budget is undetermined", async () => {
  using project = makeShop(BROKEN);
  const refused = await cli(["investigate", "--base", "absent"], { cwd: project.root });
  assert.deepEqual([refused.code, /absent is no commit/.test(refused.stderr)], [2, true]);
  const { code, result } = await cliJson(["investigate", "--budget", "0.01"], { cwd: project.root });
  assert.deepEqual([code, result.findings[0].verdict], [3, "undetermined"]);
  assert.match(result.findings[0].summary, /time budget/);
});
