import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { pythonOf } from "../../scripts/python-environments.ts";
import { openProject } from "../../src/pytest/project.ts";
import { reportPaths } from "../../src/pytest/report-paths.ts";
import { relativeTo } from "../../src/system/files.ts";
import { type Files, makeFolder } from "../support/folder.ts";

async function configured(folder: { root: string }) {
  const paths = await reportPaths(await openProject(folder.root, { cwd: folder.root }));
  return paths.map((file) => relativeTo(folder.root, file)).filter((file) =>
    ![".report.json", "junit.xml"].includes(file)
  );
}

const AS_PYTEST_READS_THEM: [Files, string][] = [
  [{
    "pytest.ini":
      "; note\n[pytest] # here\naddopts:\n  -q --junitxml=first.xml\n  # --junitxml=no.xml\n  --junit-xml '50% a.xml'\n",
  }, "50% a.xml"],
  [{
    "pytest.toml": '[pytest]\naddopts = ["--junitxml", "a b.xml"]',
    "pytest.ini": "[pytest]\naddopts = --junitxml=no.xml",
  }, "a b.xml"],
  [{ "pyproject.toml": '[tool.pytest]\naddopts = ["--junitxml=native.xml"]' }, "native.xml"],
  [{
    "pyproject.toml": "[project]\nname = 'x'",
    "tox.ini": "[tox]\n",
    "setup.cfg": "[tool:pytest]\r\naddopts = --junitxml=cfg.xml\r\n",
  }, "cfg.xml"],
  [{
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--junitxml=\"q r.xml\"'",
    "tox.ini": "[pytest]\naddopts = --junitxml=no.xml",
  }, "q r.xml"],
];

for (const [files, expected] of AS_PYTEST_READS_THEM) {
  Deno.test(`pytest itself writes the report that we look for: ${Object.keys(files)}`, async () => {
    using folder = makeFolder(files);
    assert.deepEqual(await configured(folder), [expected]);
    spawnSync(pythonOf("pytest9"), ["-m", "pytest"], { cwd: folder.root });
    assert.ok(existsSync(folder.path(expected)));
  });
}

Deno.test("an empty pytest.ini hides the other files, and tox's own command is read where nothing else decides", async () => {
  using hidden = makeFolder({ "pytest.ini": "", "setup.cfg": "[tool:pytest]\naddopts = --junitxml=no.xml" });
  assert.deepEqual(await configured(hidden), []);
  using tox = makeFolder({
    "tox.ini":
      "[testenv]\ncommands =\n  ruff check\n  pytest {posargs} \\\n    --json-report-file={toxinidir}/out/r.json",
  });
  assert.deepEqual(await configured(tox), ["out/r.json"]);
});

Deno.test("a malformed config counts as none, and is named", async () => {
  using folder = makeFolder({ "pyproject.toml": "[tool.pytest" });
  assert.deepEqual(await configured(folder), []);
  assert.match(
    (await openProject(".", { cwd: folder.root })).config?.problem ?? "",
    /^ConfigParseError: .*pyproject\.toml/,
  );
  folder.write({ "setup.cfg": "[tool:pytest]\naddopts = --junitxml=out/r.xml\n" });
  assert.deepEqual(await configured(folder), ["out/r.xml"]);
});

Deno.test("the root is where pytest would put it", async () => {
  using folder = makeFolder({
    ".git/HEAD": "",
    "api/tox.ini": "[pytest]",
    "api/plugin/pyproject.toml": "",
    "lib/setup.py": "",
    "lib/src/x.py": "",
    "plain/tests/test_x.py": "",
  });
  const rootOf = async (given: string) =>
    relativeTo(folder.root, (await openProject(given, { cwd: folder.root })).root);
  assert.deepEqual(await Promise.all(["api/plugin", "lib/src", "plain/tests/test_x.py"].map(rootOf)), [
    "api",
    "lib",
    "plain",
  ]);
});
