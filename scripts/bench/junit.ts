// Times `read` on a generated JUnit file. Compile first; it needs GNU time.
//
//     junit.ts [--tests N] [--output-bytes N] [--rounds N] [--python PYTHON_WITH_JUNITPARSER]
//
// `--tests 1000000 --output-bytes 1000` makes a file of 1 GiB.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { formatBytes } from "../../src/model/limits.ts";
import { withTemporaryFolder, writeAtomically } from "../../src/system/files.ts";
import { inBatches } from "../../src/formats/write/entries.ts";
import { fail, ROOT } from "../shell.ts";

const { values } = parseArgs({
  options: {
    "tests": { type: "string", default: "100000" },
    "output-bytes": { type: "string", default: "0" },
    "rounds": { type: "string", default: "5" },
    "python": { type: "string" },
  },
});
const JUNITPARSER = "import sys, junitparser; " +
  "[(c.classname, c.name, c.time, c.result) for s in junitparser.JUnitXml.fromfile(sys.argv[1]) for c in s]";

/** One case in fifty fails. The arrow keeps the output from fitting in one byte a character. */
function* report(count: number, outputBytes: number): Generator<string> {
  const output = "→ a line that the test printed while it ran ...\n".repeat(Math.round(outputBytes / 50));
  yield `<testsuites><testsuite name="pytest" tests="${count}">`;
  for (let index = 0; index < count; index++) {
    const module = `test_part_${Math.floor(index / 100)}`;
    yield `<testcase classname="tests.${module}" name="test_total[order-${index}]" time="0.0${index % 97}">`;
    const claim = `assert ${index} == 1`;
    if (index % 50 === 0) {
      yield `<failure message="${claim}">E   ${claim}\n\ntests/${module}.py:9: AssertionError</failure>`;
    }
    yield `${output && `<system-out>${output}</system-out>`}</testcase>\n`;
  }
  yield "</testsuite></testsuites>";
}

function measure(command: string[]): number[] {
  const { status, stderr } = spawnSync("/usr/bin/time", ["-f", "%e %U %S %M", ...command], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) fail(`${command[0]} failed: ${stderr}`);
  const [wall = NaN, user = NaN, system = NaN, kib = NaN] = stderr.trim().split(/\s/).slice(-4).map(Number);
  return [wall, user + system, kib / 1024];
}

await withTemporaryFolder(async (folder) => {
  const file = path.join(folder, "junit.xml");
  await writeAtomically(file, inBatches(report(Number(values.tests), Number(values["output-bytes"]))));
  const commands = new Map([["testimony", [path.join(ROOT, "dist", "testimony"), "read", "--json", file]]]);
  if (values.python) commands.set("junitparser", [values.python, "-c", JUNITPARSER, file]);
  // The commands take turns, so that a busy machine slows them alike.
  const rounds = Array.from({ length: Number(values.rounds) }, () => [...commands.values()].map(measure));
  console.log(`${values.tests} tests, ${formatBytes(statSync(file).size)}, medians of ${rounds.length}`);
  for (const [index, name] of [...commands.keys()].entries()) {
    const median = (column: number) =>
      rounds.map((round) => round[index]?.[column] ?? NaN).sort((a, b) => a - b)[rounds.length >> 1]?.toFixed(2);
    console.log(`${name}: ${median(0)} s, ${median(1)} s of CPU, ${median(2)} MiB`);
  }
});
