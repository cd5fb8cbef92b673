// Hides one polluter among 1,000 tests, and times `investigate` and detect-test-pollution on it, turn by turn.
// Usage: deno run -A scripts/bench/polluter.ts [CASES] [MILLISECONDS_PER_TEST]
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { fail } from "../shell.ts";
import { BINARY, DETECT_TEST_POLLUTION, preparePython, PYTHON, run, seeded } from "./packages.ts";

const [FILES, TESTS_PER_FILE] = [20, 50];
const VICTIM = "tests/test_victim.py::test_victim";
const [count = 5, testMs = 0] = process.argv.slice(2).map(Number);

/** Returns the polluter's id. */
function writeSuite(folder: string, polluter: number): string {
  const fileOf = (index: number): string => `tests/test_${String(index).padStart(2, "0")}.py`;
  const write = (file: string, text: string): void => writeFileSync(path.join(folder, file), text);
  mkdirSync(path.join(folder, "tests"));
  write("pytest.ini", "[pytest]\npythonpath = .\n");
  write("state.py", "flags = {}\n");
  write("tests/test_victim.py", "import state\n\ndef test_victim():\n    assert not state.flags\n");
  for (let file = 0; file < FILES; file++) {
    const tests = Array.from({ length: TESTS_PER_FILE }, (_, index) => {
      const number = file * TESTS_PER_FILE + index;
      const body = number === polluter ? "state.flags['debug'] = True" : `assert sum(range(${number})) >= 0`;
      return `def test_${number}():\n    time.sleep(${testMs / 1000})\n    ${body}\n`;
    });
    write(fileOf(file), `import time\nimport state\n\n${tests.join("\n")}`);
  }
  return `${fileOf(Math.floor(polluter / TESTS_PER_FILE))}::test_${polluter}`;
}

preparePython();
const random = seeded(1);
const totals = { ours: 0, theirs: 0 };
for (let round = 0; round < count; round++) {
  await withTemporaryFolder((folder) => {
    const polluter = writeSuite(folder, random(FILES * TESTS_PER_FILE));
    // As for a user who has just seen the failure: bytecode is cached, and testimony has no run of its own yet.
    run(folder, PYTHON, "-m", "pytest");
    const ours = run(folder, BINARY, "investigate", VICTIM, "--json", "--interpreter", PYTHON);
    const theirs = run(folder, DETECT_TEST_POLLUTION, "--failing-test", VICTIM, "--tests", "tests");
    const { findings, pytest_starts } = JSON.parse(ours.stdout);
    if (findings[0].polluters.join() !== polluter) fail(`testimony did not find ${polluter}: ${ours.stdout}`);
    if (!theirs.stdout.includes(polluter)) fail(`detect-test-pollution did not find ${polluter}: ${theirs.stdout}`);
    totals.ours += ours.seconds;
    totals.theirs += theirs.seconds;
    const times = `${ours.seconds.toFixed(1)} s (${pytest_starts} experiments) against ${theirs.seconds.toFixed(1)} s`;
    return Promise.resolve(console.log(`${polluter}: ${times}`));
  });
}
console.log(`testimony took ${(totals.ours / totals.theirs).toFixed(2)} times as long as detect-test-pollution`);
process.exitCode = totals.ours <= totals.theirs ? 0 : 1;
