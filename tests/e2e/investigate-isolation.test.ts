import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { globSync } from "tinyglobby";
import { pythonOf } from "../../scripts/python-environments.ts";
import { cli, startCli } from "../support/binary.ts";
import { dedent, makeFolder } from "../support/folder.ts";
import { BROKEN, CART_TESTS, type Folder, investigate, makeRepository, SHOP, WORKING } from "../support/shop.ts";

/** Every file but our own, git's included, with its date. */
function everythingIn({ root }: Folder) {
  const files = globSync("**", { cwd: root, dot: true, followSymbolicLinks: false, ignore: [".testimony", ".venv"] });
  return files.sort().map((file) => {
    const hash = createHash("sha256").update(readFileSync(path.join(root, file))).digest("hex");
    return `${file} ${statSync(path.join(root, file)).mtimeMs} ${hash}`;
  });
}

/** A new environment that has pytest through a .pth file, and a package from a folder of another name. */
function installable(environment: Folder) {
  const python = environment.path("bin", "python");
  const ask = (program: string) =>
    execFileSync(program, ["-c", "import sysconfig; print(sysconfig.get_paths()['purelib'])"]).toString().trim();
  execFileSync(pythonOf("editable"), ["-m", "venv", "--without-pip", environment.root]);
  environment.write({ [path.relative(environment.root, `${ask(python)}/tools.pth`)]: ask(pythonOf("editable")) });
  const project = makeRepository({
    ".gitignore": ".venv\n__pycache__\nbuild\n*.egg-info\n",
    "testimony.yaml": `pytest:\n  interpreter: ${python}\n`,
    "pyproject.toml": dedent(`
      [project]
      name = "cart"
      version = "1"
      [tool.setuptools]
      packages = ["cart"]
      package-dir = { cart = "lib" }
    `),
    "lib/__init__.py": WORKING,
    "tests/test_cart.py": CART_TESTS,
  });
  project.write({ "lib/__init__.py": BROKEN });
  const install = (...flags: string[]) =>
    execFileSync(python, ["-m", "pip", "install", "-q", "--no-index", "--no-build-isolation", ...flags, project.root]);
  return Object.assign(project, { install });
}

Deno.test("an editable install imports the scratch copy, and a plain install is undetermined", async () => {
  using environment = makeFolder();
  using project = installable(environment);
  project.install("--editable");
  const finding = await investigate(project);
  assert.deepEqual([finding.verdict, finding.culprits[0]?.file], ["caused_by_change", "lib/__init__.py"]);

  const child = 'subprocess.run([sys.executable, "-c", "import cart; assert cart.total([1] * 3) == 3"], env={})';
  project.write({
    "tests/test_child.py": `import subprocess, sys\ndef test_child():\n    assert not ${child}.returncode\n`,
  });
  assert.match((await investigate(project, "test_child")).summary, /starts python without PYTHONPATH/);

  project.install();
  const installed = await investigate(project);
  assert.equal(installed.verdict, "undetermined");
  assert.match(installed.summary, /cart is imported from .*site-packages/);
});

Deno.test("code that is loaded from the user's tree by its full path is undetermined, not inherited", async () => {
  using project = makeRepository({ ...SHOP, "cart.py": "", "real.py": WORKING });
  project.write({ "real.py": BROKEN, "cart.py": `exec(open(${JSON.stringify(project.path("real.py"))}).read())\n` });
  project.git("commit", "-q", "-m", "Load", "cart.py");
  const finding = await investigate(project);
  assert.equal(finding.verdict, "undetermined");
  assert.match(finding.summary, /load real\.py from your tree/);
});

Deno.test("kill -9 in the middle of an experiment leaves the tree and the repository as they were", async () => {
  using outside = makeFolder();
  const hangsOnBase = `import time\nopen("made.txt", "w")\nopen(${
    JSON.stringify(outside.path("begun"))
  }, "w")\ntime.sleep(60)\n`;
  const config = "[pytest]\naddopts = --junitxml=junit.xml --cov=. --report-log=log.jsonl --json-report\n";
  using project = makeRepository({ ...SHOP, "pytest.ini": config, "cart.py": hangsOnBase }, "plugins");
  project.write({ "cart.py": "stashed = True\n" });
  project.git("stash");
  project.write({ "cart.py": BROKEN, "staged.txt": "" });
  project.git("add", "staged.txt");
  await cli(["pytest"], { cwd: project.root });
  project.write({ "pytest.ini": config });
  const before = everythingIn(project);

  const child = startCli(["investigate", "test_total"], { cwd: project.root, env: { TMPDIR: outside.root } });
  const closed = once(child, "close");
  while (!existsSync(outside.path("begun")) && child.exitCode === null) await sleep(20);
  assert.ok(child.kill("SIGKILL"));
  child.stdout.resume(), child.stderr.resume(), child.stdin.end();
  await closed;
  assert.deepEqual(everythingIn(project), before);
  assert.equal(globSync("**/made.txt", { cwd: outside.root }).length, 1);
});

Deno.test("a database that --reuse-db keeps is left alone, and a replaced set-up is undetermined", async () => {
  using kept = makeFolder();
  const database = { ENGINE: "django.db.backends.sqlite3", NAME: "unused", TEST: { NAME: kept.path("test.sqlite3") } };
  using project = makeRepository({
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\naddopts = --reuse-db\npythonpath = .\n",
    "settings.py": `DATABASES = {"default": ${JSON.stringify(database)}}\n`,
    "test_rows.py": dedent(`
      from django.db import connection
      def test_rows(transactional_db):
          connection.cursor().execute("create table made_once (n)")
    `),
  }, "plugins");
  await cli(["pytest"], { cwd: project.root });
  const before = everythingIn(kept);
  assert.equal(before.length, 1);
  // It would fail in the kept database, which now has the table.
  assert.equal((await investigate(project, "test_rows", "--reruns", "2")).verdict, "not_reproduced");
  assert.deepEqual(everythingIn(kept), before);

  project.write({ "conftest.py": 'import pytest\n@pytest.fixture(scope="session")\ndef django_db_setup(): pass\n' });
  const replaced = await investigate(project, "test_rows");
  assert.equal(replaced.verdict, "undetermined");
  assert.match(replaced.summary, /replaces django_db_setup/);
});

Deno.test("a test that fails only for being in a copy is undetermined, not inherited", async () => {
  using project = makeRepository({ "test_git.py": 'import os\ndef test_git():\n    assert os.path.exists(".git")\n' });
  const finding = await investigate(project, "test_git");
  assert.equal(finding.verdict, "undetermined");
  assert.match(finding.summary, /In your tree it does not/);
});
