// Real packages from PyPI with their own tests, and a Python to run them, under .cache/bench.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { pythonOf } from "../python-environments.ts";
import { fail, ROOT } from "../shell.ts";

const CACHE = path.join(ROOT, ".cache", "bench");
const TOOLS = ["pytest==9.2.0", "detect-test-pollution==1.2.0"];

export const BINARY: string = path.resolve(ROOT, process.env.TESTIMONY_BINARY ?? "dist/testimony");
export const PYTHON: string = path.join(CACHE, "python", "bin", "python");
export const DETECT_TEST_POLLUTION: string = path.join(path.dirname(PYTHON), "detect-test-pollution");

export interface Package {
  name: string;
  version: string;
  /** The files to edit. */
  source: string[];
  /** Chooses its quick tests. */
  config: string;
}

export const PACKAGES: Package[] = [
  {
    name: "toolz",
    version: "1.2.0",
    source: ["toolz/{itertoolz,dicttoolz,recipes}.py"],
    config: "testpaths = toolz/tests/test_itertoolz.py toolz/tests/test_dicttoolz.py toolz/tests/test_recipes.py",
  },
  {
    name: "cachetools",
    version: "8.0.5",
    source: ["src/cachetools/{__init__,keys,func}.py"],
    config: "pythonpath = src\naddopts = --ignore-glob=*thread*",
  },
  {
    name: "sqlparse",
    version: "0.6.1",
    source: ["sqlparse/{engine,filters}/*.py", "sqlparse/sql.py"],
    config: "testpaths = tests/test_grouping.py tests/test_format.py tests/test_split.py",
  },
];

// A setting such as PYTHONDONTWRITEBYTECODE would slow one side more than the other. It has to go from our own
// environment, which Deno's `spawnSync` passes on whatever its `env` says.
for (const name of Object.keys(process.env)) if (name.startsWith("PYTHON")) delete process.env[name];

/** Runs a command, and gives what it printed and how long it took. */
export function run(
  cwd: string,
  command: string,
  ...args: string[]
): { code: number | null; stdout: string; seconds: number } {
  const started = performance.now();
  const { status, stdout } = spawnSync(command, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  return { code: status, stdout, seconds: (performance.now() - started) / 1000 };
}

function must(cwd: string, command: string, ...args: string[]): void {
  if (run(cwd, command, ...args).code !== 0) fail(`Failed: ${command} ${args.join(" ")}`);
}

export function preparePython(): void {
  if (existsSync(DETECT_TEST_POLLUTION)) return;
  mkdirSync(CACHE, { recursive: true });
  must(CACHE, pythonOf("pytest9"), "-m", "venv", "python");
  must(CACHE, PYTHON, "-m", "pip", "install", ...TOOLS);
}

/** Unpacks a package's source distribution into a folder, as a git repository with one commit. */
export function checkOut({ name, version, config }: Package, folder: string): void {
  const release = `${name}-${version}`;
  if (!existsSync(path.join(CACHE, release))) {
    must(CACHE, PYTHON, "-m", "pip", "download", "--no-deps", "--no-binary", name, `${name}==${version}`);
    must(CACHE, "tar", "xzf", `${release}.tar.gz`);
  }
  cpSync(path.join(CACHE, release), folder, { recursive: true });
  writeFileSync(path.join(folder, "pytest.ini"), `[pytest]\n${config}\n`);
  must(folder, "git", "init", "-q");
  must(folder, "git", "add", "-A");
  must(folder, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", release);
}

/** Whole numbers below a bound, the same for the same seed. */
export function seeded(seed: number): (bound: number) => number {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(state / 2 ** 32 * bound);
  };
}
