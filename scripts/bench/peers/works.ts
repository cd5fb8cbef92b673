// Each piece of work that is measured: how to do it with testimony, and what it is compared with.
import { rmSync } from "node:fs";
import path from "node:path";
import { environmentFolder, pythonOf } from "../../python-environments.ts";
import { ROOT } from "../../shell.ts";
import { FAILING_ONE_IN, junit, makeProject, save, SHORT_TESTS, TEN_FAILURES, verboseLog } from "./inputs.ts";
import { type Call, type Command, type Job, timeProcess, timeSession } from "./measure.ts";

export const ALLURE = { package: "allure@3.18.0", folder: path.join(ROOT, ".cache", "allure") };
const EVIDENCE_SERVER: Command = [path.join(environmentFolder("peers"), "bin", "pytest-evidence-mcp")];
const JUNITPARSER = "import sys, junitparser; " +
  "[(c.classname, c.name, c.time, c.result) for s in junitparser.JUnitXml.fromfile(sys.argv[1]) for c in s]";
const RUST_PARSER = "import sys, test_results_parser as p; p.parse_junit_xml(open(sys.argv[1], 'rb').read()).testruns";

export interface Work {
  name: string;
  rounds: number;
  prepare?(folder: string): Promise<unknown>;
  ours(testimony: Command, folder: string): ReturnType<Job>;
  /** By the peer's name. */
  peers?: Record<string, (folder: string) => ReturnType<Job>>;
}

/** Kept runs would spare a later round work that the first one does. */
function afresh(folder: string): string {
  rmSync(path.join(folder, ".testimony"), { recursive: true, force: true });
  return folder;
}

function command(exitCode: number, ...args: string[]): Work["ours"] {
  return (testimony, folder) => timeProcess([...testimony, ...args], afresh(folder), exitCode);
}

function sessions(use?: (call: Call, folder: string) => Promise<void>): Pick<Work, "ours" | "peers"> {
  const session = (server: Command, folder: string): ReturnType<Job> => {
    afresh(folder);
    return timeSession(server, use && ((call) => use(call, folder)));
  };
  return {
    ours: (testimony, folder) => session([...testimony, "mcp"], folder),
    peers: { "pytest-evidence-mcp": (folder) => session(EVIDENCE_SERVER, folder) },
  };
}

async function readTen(call: Call, path: string, nameOf: (n: number) => string): Promise<void> {
  for (let n = 0; n < 10; n++) await call("get_test_failure", { path, test_name: nameOf(n) });
}

function atTwoSizes(name: string, work: (count: number) => Omit<Work, "name" | "rounds">): Work[] {
  return [100_000, 1_000_000].map((count) => ({
    name: `${name}, ${count.toLocaleString("en-US")} tests`,
    rounds: count > 100_000 ? 3 : 7,
    ...work(count),
  }));
}

export const WORKS: Work[] = [
  { name: "Spawn until `tools/list`", rounds: 11, ...sessions() },
  {
    name: "List and read ten failures, no report",
    rounds: 3,
    prepare: (folder) => makeProject(folder, TEN_FAILURES),
    ...sessions(async (call, path) => {
      await call("list_failed_tests", { path });
      await readTen(call, path, (n) => `test_wrong[${n}]`);
    }),
  },
  {
    name: "Read ten failures of a 100,000-test report",
    rounds: 3,
    prepare: (folder) => makeProject(folder, {}).then(() => save(folder, "junit.xml", junit(100_000))),
    ...sessions((call, path) => readTen(call, path, (n) => `test_total[order-${n * 100 * FAILING_ONE_IN}]`)),
  },
  ...atTwoSizes("`triage` of JUnit", (count) => ({
    prepare: (folder) => save(folder, "junit.xml", junit(count)),
    ours: command(1, "triage", "junit.xml"),
    peers: {
      "junitparser": (folder) => timeProcess([pythonOf("peers"), "-c", JUNITPARSER, "junit.xml"], folder),
      "test-results-parser": (folder) => timeProcess([pythonOf("peers"), "-c", RUST_PARSER, "junit.xml"], folder),
    },
  })),
  {
    name: "`triage` of JUnit, 1 GiB",
    rounds: 1,
    prepare: (folder) => save(folder, "junit.xml", junit(1_000_000, { outputBytes: 1000 })),
    ours: command(1, "triage", "junit.xml"),
  },
  ...atTwoSizes("`triage` of a `pytest -v` log", (count) => ({
    prepare: (folder) => save(folder, "pytest.log", verboseLog(count)),
    ours: command(1, "triage", "pytest.log"),
  })),
  ...atTwoSizes("`diff` of two JUnit files", (count) => ({
    prepare: (folder) =>
      Promise.all([save(folder, "a.xml", junit(count, { green: true })), save(folder, "b.xml", junit(count))]),
    ours: command(1, "diff", "a.xml", "b.xml"),
  })),
  {
    name: "Run 2,000 tests of 2 ms",
    rounds: 7,
    prepare: (folder) => makeProject(folder, SHORT_TESTS),
    ours: command(0, "pytest", "--", "-q"),
    peers: { "`pytest -q`": (folder) => timeProcess([pythonOf("pytest9"), "-m", "pytest", "-q"], folder) },
  },
  {
    name: "HTML report of 10,000 tests",
    rounds: 3,
    prepare: (folder) => save(folder, "results/junit.xml", junit(10_000)),
    ours: command(0, "report", "results", "--html", "report.html"),
    peers: {
      "Allure 3": (folder) =>
        timeProcess(
          [path.join(ALLURE.folder, "node_modules/.bin/allure"), "awesome", "results", "--single-file"],
          folder,
        ),
    },
  },
];
