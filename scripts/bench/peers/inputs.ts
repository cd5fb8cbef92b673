// Generated reports, logs and projects. In each report one test in fifty fails.
import { mkdir, symlink } from "node:fs/promises";
import path from "node:path";
import { inBatches } from "../../../src/formats/write/entries.ts";
import { writeAtomically } from "../../../src/system/files.ts";
import { environmentFolder } from "../../python-environments.ts";

export const FAILING_ONE_IN = 50;

function testAt(index: number): { module: string; name: string; fails: boolean; traceback: string } {
  const module = `test_part_${Math.floor(index / 100)}`;
  const traceback = `    def test_total(order):\n>       assert total(order) == 1\nE       assert ${index} == 1\n\n` +
    `tests/${module}.py:9: AssertionError`;
  return { module, name: `test_total[order-${index}]`, fails: index % FAILING_ONE_IN === 0, traceback };
}

/** `outputBytes` of output for each test, with an arrow that keeps it from fitting in one byte a character. */
export function* junit(count: number, { outputBytes = 0, green = false } = {}): Generator<string> {
  const printed = "→ a line that the test printed while it ran ...\n".repeat(Math.round(outputBytes / 50));
  const failures = green ? 0 : Math.ceil(count / FAILING_ONE_IN);
  yield `<testsuites><testsuite name="pytest" tests="${count}" failures="${failures}" timestamp="2026-01-01T00:00:00">`;
  for (let index = 0; index < count; index++) {
    const { module, name, fails, traceback } = testAt(index);
    yield `<testcase classname="tests.${module}" name="${name}" time="0.0${index % 97}">`;
    if (fails && !green) yield `<failure message="assert ${index} == 1">${traceback.replace(">", "&gt;")}</failure>`;
    yield `${printed && `<system-out>${printed}</system-out>`}</testcase>\n`;
  }
  yield "</testsuite></testsuites>";
}

export function* verboseLog(count: number): Generator<string> {
  const bar = (title: string, mark = "="): string => `${mark.repeat(20)} ${title} ${mark.repeat(20)}\n`;
  const failing: ReturnType<typeof testAt>[] = [];
  yield `${bar("test session starts")}platform linux -- Python 3.11.7, pytest-9.2.0\ncollected ${count} items\n\n`;
  for (let index = 0; index < count; index++) {
    const test = testAt(index);
    if (test.fails) failing.push(test);
    const percent = String(Math.floor(100 * (index + 1) / count)).padStart(3);
    yield `tests/${test.module}.py::${test.name} ${test.fails ? "FAILED" : "PASSED"} [${percent}%]\n`;
  }
  yield `\n${bar("FAILURES")}`;
  for (const { name, traceback } of failing) yield `${bar(name, "_")}\n${traceback}\n`;
  yield bar("short test summary info");
  for (const { module, name } of failing) yield `FAILED tests/${module}.py::${name} - assert\n`;
  yield bar(`${failing.length} failed, ${count - failing.length} passed in 9.00s`);
}

export function save(folder: string, file: string, pieces: Iterable<string>): Promise<void> {
  return writeAtomically(path.join(folder, file), inBatches(pieces));
}

export async function makeProject(root: string, files: Record<string, string>): Promise<void> {
  await mkdir(root, { recursive: true });
  await symlink(environmentFolder("pytest9"), path.join(root, ".venv"), "junction");
  for (const [file, text] of Object.entries({ "pytest.ini": "", ...files })) await save(root, file, [text]);
}

function parametrized(name: string, count: number, body: string): string {
  return `@pytest.mark.parametrize("n", range(${count}))\ndef test_${name}(n):\n    ${body}\n\n`;
}

export const TEN_FAILURES = {
  "test_a.py": `import pytest\n\n${parametrized("fine", 190, "assert n >= 0")}${
    parametrized("wrong", 10, "assert n == -1")
  }`,
};

export const SHORT_TESTS = { "test_a.py": `import time, pytest\n\n${parametrized("nap", 2000, "time.sleep(0.002)")}` };

const CAUSES = {
  price: 'return {}[f"sku-{n}"]',
  share: "return n / 0",
  label: 'raise ValueError(f"no label for {n}")',
  first: "return [][n]",
  name: "return n.name",
};

export const FIVE_CAUSES = {
  "shop.py": Object.entries(CAUSES).map(([name, body]) => `def ${name}(n):\n    ${body}\n`).join("\n\n"),
  "test_a.py": `import pytest, shop\n\n${
    Object.keys(CAUSES).map((name) => parametrized(name, 100, `assert shop.${name}(n)`)).join("")
  }`,
};
