import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import process from "node:process";
import { environmentFolder } from "../../scripts/python-environments.ts";
import { leaksIn, soakHttp, soakStdio } from "../../scripts/bench/soaking.ts";
import { BINARY, cli, cliJson, ENVIRONMENT } from "../support/binary.ts";
import { makeFolder, makeProject } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

const LINUX = { ignore: process.platform !== "linux" };
// The script that stands in for the binary, as in `deno task coverage`, needs files that another user cannot read.
const COMPILED = { ignore: LINUX.ignore || statSync(BINARY).size < 10_000 };
const NOBODY = 65534;
const TESTS = "def test_adds():\n    pass\n\ndef test_total():\n    assert 525 == 775\n";
const report = (name: string) =>
  `<testsuite><testcase classname="cart" name="${name}"><failure message="no ${name}"/></testcase></testsuite>`;

for (const [name, soak] of Object.entries({ stdio: soakStdio, HTTP: soakHttp })) {
  Deno.test(`a short soak over ${name} leaves no descriptor, process or temporary file`, LINUX, async () => {
    assert.deepEqual(leaksIn(await soak({ calls: 150, clients: 5, signal: AbortSignal.timeout(300_000) })), []);
  });
}

Deno.test("a read-only project gets its answers, and a clear refusal of what must be written", COMPILED, () => {
  using folder = makeFolder({ "shop/pytest.ini": "", "shop/test_cart.py": TESTS, "shop/out.xml": report("total") });
  // Root may write anywhere, and another user may be unable to reach the binary where it was built.
  copyFileSync(BINARY, folder.path("testimony"));
  execFileSync("chmod", ["-R", "a=rX", folder.root]);
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const run = (...args: string[]) =>
    spawnSync(folder.path("testimony"), args, {
      cwd: folder.path("shop"),
      env: ENVIRONMENT,
      encoding: "utf8",
      ...user,
    });
  try {
    const triage = run("triage", "out.xml");
    assert.match(triage.stdout, /^FAILED[^]*not kept on disk/);
    assert.match(run("show", "total", "--path", "out.xml").stdout, /no total/);
    for (
      const args of [["ledger", "import", "--project", "shop", "out.xml"], ["report", "out.xml", "--html", "a.html"], [
        "suite",
        "init",
      ]]
    ) {
      const { status, stderr } = run(...args);
      assert.match(stderr, /permission denied/i, args.join(" "));
      assert.doesNotMatch(stderr, /^\s+at /m);
      assert.notEqual(status, 0);
    }
    assert.deepEqual(readdirSync(folder.path("shop")).sort(), ["out.xml", "pytest.ini", "test_cart.py"]);
  } finally {
    execFileSync("chmod", ["-R", "u+w", folder.root]);
  }
});

Deno.test("spaces, accents and shell signs in every path change nothing", async () => {
  const [shop, file] = ["la boutique d'Zoé (1) 100% #$x", "mes tests/test_crème brûlée.py"];
  using folder = makeFolder({ [`${shop}/pytest.ini`]: "", [`${shop}/${file}`]: TESTS, "tmp é/.keep": "" });
  symlinkSync(environmentFolder("pytest9"), folder.path(shop, ".venv"), "junction");
  const options = { cwd: folder.path(shop), env: { TMPDIR: folder.path("tmp é") } };
  const { result } = await cliJson(["pytest", "--", "--junitxml=résultats 1/out.xml"], options);
  assert.deepEqual(result.groups[0].tests, [`${file}::test_total`]);
  assert.match((await cli(["show", "test_total"], options)).stdout, /assert 525 == 775/);
  const input = folder.path(shop, "résultats 1");
  assert.equal((await cli(["ledger", "import", "--project", "é", "--id", "first", input], options)).code, 0);
  assert.equal((await cliJson(["triage", "ledger:first"], options)).result.groups[0].tests[0], `${file}::test_total`);
  await cli(["report", input, "--html", "la page é.html"], options);
  assert.ok(existsSync(folder.path(shop, "la page é.html")));
  assert.deepEqual(readdirSync(folder.path("tmp é")), [".keep"]);
});

Deno.test("links that go round in a circle are passed over, or refused by name", LINUX, async () => {
  // pytest itself would follow the links without end, so it is kept away from them.
  const config = "[pytest]\ntestpaths = tests\n";
  using project = makeProject({ "pytest.ini": config, "tests/test_cart.py": TESTS, "out/a.xml": report("total") });
  const links = { "out/up": "..", "out/self": ".", "out/b.xml": "c.xml", "out/c.xml": "b.xml", "a.yaml": "a.yaml" };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, project.path(link));
  const options = { cwd: project.root };
  for (const args of [["triage", "out"], ["triage", "**/*.xml"], ["pytest", "--", "tests"], ["triage"]]) {
    assert.equal((await cliJson(args, options)).result.counts.failed, 1, args.join(" "));
  }
  for (
    const args of [["triage", "out/b.xml"], ["fixture", "a.yaml"], ["suite", "validate", "a.yaml"], [
      "failed",
      "a.yaml",
    ]]
  ) {
    const { code, stdout, stderr } = await cli(args, options);
    assert.ok((stdout + stderr).includes(args.at(-1)) && !/^\s+at /m.test(stderr), stdout + stderr);
    assert.equal(code, 2, args.join(" "));
  }
});

Deno.test("two agents in one project each get their own answers, and can read each other's runs", async () => {
  using project = makeProject({ "pytest.ini": "", "test_cart.py": TESTS });
  await using first = await connect(["mcp"], { cwd: project.root });
  await using second = await connect(["mcp"], { cwd: project.root });
  const work = async (agent: typeof first, keyword: string) => {
    // Together they make more runs than are kept, so each prunes while the other writes.
    for (let index = 0; index < 15; index++) {
      const { warnings } = await agent.call("triage_failures", { raw_text: report(`${keyword}${index}`) });
      assert.deepEqual(warnings, []);
    }
    return await agent.call("run_tests", { keyword, wait_seconds: 55 });
  };
  const [passing, failing] = await Promise.all([work(first, "adds"), work(second, "total")]);
  assert.deepEqual([passing.verdict, failing.verdict], ["PASSED", "FAILED"]);
  const failure = await first.call("get_test_failure", { test_name: "test_total", run_id: failing.run_id });
  assert.equal(failure.actual, "525");

  const imports = await Promise.all(
    ["a", "b", "c", "d"].map((id) =>
      cli(["ledger", "import", "--project", "shop", "--id", id, "-"], { cwd: project.root, stdin: report(id) })
    ),
  );
  assert.deepEqual(imports.map(({ code, stderr }) => code && stderr), [0, 0, 0, 0]);
  assert.equal((await second.call("list_runs", { project: "shop" })).runs.length, 4);
});
