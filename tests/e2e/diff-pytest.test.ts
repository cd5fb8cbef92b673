// pytest itself writes the base and the head, each in every format that it has.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { pythonOf } from "../../scripts/python-environments.ts";
import { cliJson } from "../support/binary.ts";
import { dedent, makeFolder } from "../support/folder.ts";

const tests = (rate: number, lookUp: string) =>
  dedent(`
    import pytest

    class TestCart:
        @pytest.mark.parametrize("name", ["a.b", "c::d e"])
        def test_names(self, name):
            pass

        def test_total(self):
            assert 100 * ${rate} == 200

    def test_discount():
        assert ${rate} == 3

    def test_look_up():
        ${lookUp}

    def test_always():
        assert ${rate} == 0
  `);

const FORMATS = ["junit.xml", ".report.json", "log.jsonl", "terminal.txt"];

Deno.test("any format of the base against any of the head gives one answer, as do their folders", async () => {
  using project = makeFolder();
  for (const [side, source] of [["base", tests(2, "{}['tea']")], ["head", tests(3, "None.price")]]) {
    project.write({ "tests/test_cart.py": source });
    const reports = [
      `--junitxml=${side}/junit.xml`,
      "--json-report",
      `--json-report-file=${side}/.report.json`,
      `--report-log=${side}/log.jsonl`,
    ];
    const pytest = ["-B", "-m", "pytest", "-v", "-p", "no:sugar", "-p", "no:cacheprovider", ...reports];
    project.write({ [`${side}/terminal.txt`]: spawnSync(pythonOf("plugins"), pytest, { cwd: project.root }).stdout });
  }
  const formats = FORMATS.map((format, index) => [`base/${format}`, `head/${FORMATS.at(index - 1)}`]);
  for (const inputs of [...formats, ["base", "head"]]) {
    const { code, result } = await cliJson(["diff", ...inputs], { cwd: project.root });
    assert.deepEqual([code, result.counts], [1, {
      regressions: 1,
      fixes: 1,
      added: 0,
      removed: 0,
      still_failing: 2,
      unchanged: 2,
      other_changes: 0,
    }], inputs.join(" "));
    assert.equal(result.findings[0].test, "tests/test_cart.py::TestCart::test_total");
    assert.match(result.findings[0].cause, /assert \(100 \* 3\) == 200/);
    assert.deepEqual(result.cause_changed.map(({ test }) => test), ["tests/test_cart.py::test_look_up"]);
  }
});
