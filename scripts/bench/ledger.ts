// Measures a generated SQLite history against the ledger's three promises, under Deno and in dist/testimony.
// Usage, on Linux and after `deno task compile`: deno run -A scripts/bench/ledger.ts [RUNS] [TESTS]
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { spawnSync } from "node:child_process";
import { copyFileSync, globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { labelsOf } from "../../src/ledger/import/labels.ts";
import { digestOf, storeRun } from "../../src/ledger/import/store.ts";
import { writeLedger } from "../../src/ledger/storage/open.ts";
import type { Run } from "../../src/model/run.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { DENO_FLAGS } from "../compilers.ts";
import { DENO, fail, ROOT } from "../shell.ts";
import { median } from "./peers/measure.ts";

const [RUNS = 1000, TESTS = 10_000] = process.argv.slice(2).map(Number);
const FEWER_RUNS = RUNS / 10;
const DISTINCT_REPORTS = 25;
const ROUNDS = { query: 31, import: 9 };
const TARGETS = { query: 1.5, import: 2, bytes: 40 };

type Command = [program: string, ...args: string[]];
const RUNTIMES: Record<string, Command> = {
  "deno run": [DENO, "run", ...DENO_FLAGS, "main.ts"],
  "binary": [path.join(ROOT, "dist", "testimony")],
};

let seed = 1;
function random(): number {
  seed = seed * 48271 % 2147483647;
  return seed / 2147483647;
}

/** As pytest writes it: 20 tests a file, times to the millisecond, and one test in a hundred failing half the time. */
function report(): string {
  const cases = Array.from({ length: TESTS }, (_, index) => {
    const file = `tests/test_area_${Math.floor(index / 20)}`;
    const seconds = (index % 97 / 50 * (0.9 + random() / 5) + 0.001).toFixed(3);
    const source = `def test_case_${index}():\n&gt;       assert total(cart) == 775\nE       assert 525 == 775`;
    const failure = `<failure message="assert 525 == 775">${source}\n\n${file}.py:${
      index % 20 * 5 + 2
    }: AssertionError</failure>`;
    const body = index % 100 === 0 && random() < 0.5 ? failure : "";
    return `<testcase classname="${
      file.replace("/", ".")
    }" name="test_case_${index}" time="${seconds}">${body}</testcase>`;
  });
  return `<testsuites><testsuite name="pytest">\n${cases.join("\n")}\n</testsuite></testsuites>\n`;
}

/** Returns the number of passing observations. */
async function generate(folder: string, small: string, large: string): Promise<number> {
  const samples: Run[] = [];
  for (let index = 0; index < DISTINCT_REPORTS; index++) {
    writeFileSync(path.join(folder, "junit.xml"), report());
    samples.push((await readReports(["junit.xml"], { cwd: folder })).run);
  }
  let passed = 0;
  for (let number = 1; number <= RUNS; number++) {
    const run = samples[number % DISTINCT_REPORTS] ?? fail("No sample.");
    const digest = digestOf(run);
    const given = { id: `r${number}`, at: new Date(Date.UTC(2020, 0, 1, number)).toISOString() };
    const labels = labelsOf(given, { project: "shop", branch: "main", commit: `c${number}`, dirty: false }, digest);
    await writeLedger({ db: large, cwd: folder }, (sql) => storeRun(sql, labels, { run, reports: 1, digest }));
    passed += run.counts.passed;
    if (number === FEWER_RUNS) copyFileSync(large, small);
  }
  return passed;
}

/** Does the work once, and gives the milliseconds of CPU time that it took in its own process. */
type Work = () => number | Promise<number>;

interface Cost {
  cpu: number;
  wall: number;
}

/** The two take turns. Other work on the machine adds little to CPU time, and only ever adds to wall time. */
async function race(base: Work, other: Work, rounds: number): Promise<Cost[]> {
  const sides = [base, other].map((work) => ({ work, cpu: [] as number[], wall: Infinity }));
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 === 0 ? sides : sides.toReversed()) {
      const start = performance.now();
      side.cpu.push(await side.work());
      side.wall = Math.min(side.wall, performance.now() - start);
    }
  }
  return sides.map(({ cpu, wall }) => ({ cpu: median(cpu), wall }));
}

function record(name: string, detail: string, value: number, target: number): void {
  const isMet = value <= target;
  if (!isMet) process.exitCode = 1;
  console.log(`${name.padEnd(36)}${value.toFixed(2)} (at most ${target})${isMet ? "" : " MISSED"}  ${detail}`);
}

function recordRace(name: string, [base, other]: Cost[], target: number): void {
  if (!base || !other) fail("A race has two sides.");
  const both = (clock: keyof Cost): string => `${base[clock].toFixed(1)} and ${other[clock].toFixed(1)} ms`;
  record(name, `median CPU ${both("cpu")}; best wall ${both("wall")}`, other.cpu / base.cpu, target);
}

/** Of all the threads of a running process. */
function cpuTimeOf(pid: number | null): number {
  const threads = globSync(`/proc/${pid}/task/*/schedstat`);
  return threads.reduce((sum, file) => sum + parseInt(readFileSync(file, "utf8")), 0) / 1e6;
}

function cpuTimeOfCommand(command: Command): number {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@" >/dev/null';
  const env = { ...process.env, LC_ALL: "C" };
  const { status, stderr } = spawnSync("bash", ["-c", script, "-", ...command], { cwd: ROOT, env, encoding: "utf8" });
  if (status !== 0) fail(stderr);
  const [user = NaN, system = NaN] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return (user + system) * 1000;
}

function questions(newest: number): Record<string, Record<string, unknown>> {
  const [runId, scope] = [`r${newest}`, { project: "shop", branch: "main" }];
  return {
    list_runs: scope,
    run_summary: { runId },
    failure_groups: { runId },
    compare_runs: { baseId: `r${newest - 1}`, headId: runId },
    test_history: { ...scope, testId: "test_case_100" },
    test_evidence: { runId, testId: "test_case_100" },
    test_stability: { runId },
    performance_regressions: { runId },
    find_tests: { query: "525 ==" },
  };
}

/** Through a running server, so that start-up time does not hide how a query grows. */
async function measureQueries(
  runtime: string,
  [command, ...args]: Command,
  small: string,
  large: string,
): Promise<void> {
  async function serve(db: string, newest: number): Promise<{ client: Client; call(name: string): Promise<number> }> {
    const client = new Client({ name: "bench", version: "0" });
    const transport = new StdioClientTransport({
      command,
      args: [...args, "ledger", "serve", "--db", db],
      cwd: ROOT,
      stderr: "ignore",
    });
    await client.connect(transport);
    async function call(name: string): Promise<number> {
      const before = cpuTimeOf(transport.pid);
      const answer = await client.callTool({ name, arguments: questions(newest)[name] });
      if (answer.isError) fail(JSON.stringify(answer.content));
      return cpuTimeOf(transport.pid) - before;
    }
    return { client, call };
  }
  const [few, many] = [await serve(small, FEWER_RUNS), await serve(large, RUNS)];
  for (const name of Object.keys(questions(RUNS))) {
    recordRace(
      `${runtime}: ${name}`,
      await race(() => few.call(name), () => many.call(name), ROUNDS.query),
      TARGETS.query,
    );
  }
  await Promise.all([few.client.close(), many.client.close()]);
}

await withTemporaryFolder(async (folder) => {
  const [small, large, junit] = [
    path.join(folder, "small.db"),
    path.join(folder, "large.db"),
    path.join(folder, "junit.xml"),
  ];
  const passed = await generate(folder, small, large);
  const bytes = statSync(large).size;
  record("bytes per passing observation", `${bytes} / ${passed}`, bytes / passed, TARGETS.bytes);

  console.log(`\nQueries at ${FEWER_RUNS} and at ${RUNS} runs of ${TESTS} tests`);
  for (const [runtime, command] of Object.entries(RUNTIMES)) await measureQueries(runtime, command, small, large);

  console.log(`\nWhole commands: read, and import into the ${RUNS} runs or into no ledger`);
  let imports = 0;
  for (const [runtime, command] of Object.entries(RUNTIMES)) {
    const run = (...rest: string[]): number => cpuTimeOfCommand([...command, ...rest]);
    const labels = ["--project", "shop", "--branch", "main", "--commit", "c0"];
    const ledgers = { "import": () => large, "first import": () => path.join(folder, `new-${imports}.db`) };
    for (const [name, db] of Object.entries(ledgers)) {
      const importOne = (): number => run("ledger", "import", junit, "--id", `i${++imports}`, "--db", db(), ...labels);
      recordRace(`${runtime}: ${name}`, await race(() => run("read", junit), importOne, ROUNDS.import), TARGETS.import);
    }
  }
});
