// A small project for the experiments: a cart whose total can be right or wrong.
import { cliJson } from "./binary.ts";
import { dedent, type Files, makeProject } from "./folder.ts";

export const TOTAL = "tests/test_cart.py::test_total";
export const WORKING = "def total(prices):\n    return sum(prices)\n";
export const BROKEN = "def total(prices):\n    return sum(prices[:2])\n";

export const CART_TESTS = dedent(`
  import pytest

  from cart import total


  @pytest.fixture
  def prices():
      return [100, 425, 250]


  def check(actual, expected):
      assert actual == expected


  def test_total(prices):
      check(total(prices), 775)


  def test_empty():
      assert total([]) == 0
`);

export const SHOP: Files = {
  ".gitignore": ".venv\n__pycache__\n",
  "pytest.ini": "[pytest]\n",
  "cart.py": BROKEN,
  "tests/test_cart.py": CART_TESTS,
  "tests/test_other.py": "def test_other():\n    pass\n",
};

export type Folder = ReturnType<typeof makeProject>;

export function commit(project: Folder, files: Files = {}) {
  project.write(files);
  project.git("add", "-A");
  project.git("commit", "-q", "--allow-empty", "-m", "Change");
  return project.git("rev-parse", "HEAD");
}

export function makeRepository(files: Files, environment?: string) {
  const project = makeProject({ ".gitignore": SHOP[".gitignore"], "pytest.ini": "[pytest]\n", ...files }, environment);
  project.git("init", "-q", "-b", "main");
  commit(project);
  return project;
}

export function statesOf(result: { tests: { test: string; state: string }[] }) {
  return Object.fromEntries(result.tests.map(({ test, state }) => [test.split("::").at(-1), state]));
}

/** The first finding. Unless told otherwise it confirms only once, which is enough where nothing is flaky. */
export async function investigate(project: Folder, ...args: string[]) {
  const quickly = args.includes("--confirmations") ? [] : ["--confirmations", "1"];
  const { result } = await cliJson(["investigate", ...quickly, ...args], { cwd: project.root });
  return result.findings[0];
}

/** A test whose results, run by run, are the letters of a file outside the project. After the last it passes. */
export function scripted(file: string) {
  return dedent(`
    import pathlib
    def test_coin():
        file = pathlib.Path(${JSON.stringify(file)})
        results = file.read_text()
        file.write_text(results[1:])
        if results.startswith("F"):
            raise TimeoutError
  `);
}
