import assert from "node:assert/strict";
import { poetryHash } from "../../src/pytest/environments.ts";
import { findInterpreter } from "../../src/pytest/interpreter.ts";
import { openProject } from "../../src/pytest/project.ts";
import { relativeTo } from "../../src/system/files.ts";
import { type Files, makeFolder } from "../support/folder.ts";

function environment(folder: string, { pytest = true, python = "bin/python", mark = "pyvenv.cfg" } = {}): Files {
  const packages = python.endsWith(".exe") ? "Lib" : "lib/python3.12";
  return {
    [`${folder}/${python}`]: "",
    [`${folder}/${mark}`]: "",
    ...pytest && { [`${folder}/${packages}/site-packages/pytest/__init__.py`]: "" },
  };
}

const LAYOUTS: [string, (root: string) => Files, string][] = [
  [
    ".venv before venv",
    () => ({ ...environment("repo/app/.venv"), ...environment("repo/app/venv") }),
    "repo/app/.venv/bin/python",
  ],
  [
    "the one with pytest",
    () => ({ ...environment("repo/app/.venv", { pytest: false }), ...environment("repo/app/.tox/py312") }),
    "repo/app/.tox/py312/bin/python",
  ],
  [
    "its own without pytest, not one from PATH",
    () => environment("repo/app/venv", { pytest: false }),
    "repo/app/venv/bin/python",
  ],
  [
    "Windows",
    () => environment("repo/app/.venv", { python: "Scripts/python.exe" }),
    "repo/app/.venv/Scripts/python.exe",
  ],
  ["any name", () => environment("repo/app/py312"), "repo/app/py312/bin/python"],
  ["a uv workspace", () => environment("repo/.venv"), "repo/.venv/bin/python"],
  [
    "Pipenv",
    (root) => ({
      ...environment("home/.local/share/virtualenvs/app-x"),
      "home/.local/share/virtualenvs/app-x/.project": root,
    }),
    "home/.local/share/virtualenvs/app-x/bin/python",
  ],
  [
    "conda",
    () => ({
      "repo/app/environment.yml": "name: lab\n",
      ...environment("home/miniforge3/envs/lab", { mark: "conda-meta/history" }),
    }),
    "home/miniforge3/envs/lab/bin/python",
  ],
  ["PATH, not a stranger's above the repository", () => environment(".venv"), "bin/python3"],
];

async function found(layout: (root: string) => Files) {
  using folder = makeFolder({ "repo/.git/HEAD": "", "repo/app/pytest.ini": "", "bin/python3": "" });
  const root = folder.path("repo/app");
  folder.write(layout(root));
  const host = { platform: "linux", home: folder.path("home"), env: { PATH: folder.path("bin") } };
  return relativeTo(folder.root, await findInterpreter(await openProject(root, { cwd: root }), host));
}

const posixPaths = { ignore: Deno.build.os === "windows" };

for (const [name, layout, expected] of LAYOUTS) {
  Deno.test(
    `the interpreter is found on disk: ${name}`,
    posixPaths,
    async () => assert.equal(await found(layout), expected),
  );
}

Deno.test("Poetry's active environment is found by the hash of the project's path", posixPaths, async () => {
  const python = await found((root) => {
    const [cache, name] = ["home/.cache/pypoetry/virtualenvs", `app-${poetryHash(root, "linux")}`];
    return {
      ...environment(`${cache}/app-00000000-py3.11`),
      ...environment(`${cache}/${name}-py3.11`),
      ...environment(`${cache}/${name}-py3.12`),
      [`${cache}/envs.toml`]: `[${name}]\nminor = "3.11"\n`,
    };
  });
  assert.match(python, /app-(?!00000000).{8}-py3\.11\/bin\/python$/);
});
