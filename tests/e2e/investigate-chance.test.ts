import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { cli, cliJson, ENVIRONMENT } from "../support/binary.ts";
import { dedent, makeFolder, makeProject } from "../support/folder.ts";
import { type Folder, investigate, makeRepository, scripted, statesOf } from "../support/shop.ts";

const STATE = { "pytest.ini": "[pytest]\n", "state.py": "seen = set()\n" };
const VICTIM = "import state\ndef test_victim():\n    assert not {'a', 'b'} <= state.seen\n";

function manyTests(marks: Record<number, string>) {
  return dedent(`
    import pytest, state
    @pytest.mark.parametrize("n", range(60))
    def test_n(n):
        state.seen.update(${JSON.stringify(marks)}.get(str(n), ""))
  `);
}

function exitCodeOf(command: string, project: Folder) {
  return spawnSync("sh", ["-c", command], { cwd: project.root, env: ENVIRONMENT }).status;
}

Deno.test("a polluter is found without git, and verify then runs it before its victim", async () => {
  using project = makeProject({ ...STATE, "test_a.py": manyTests({ 37: "ab" }), "test_z.py": VICTIM });
  const finding = await investigate(project);
  assert.deepEqual([finding.verdict, finding.polluters], ["order_dependent", ["test_a.py::test_n[37]"]]);
  assert.equal(exitCodeOf(finding.reproduce, project), 1);

  const { result } = await cliJson(["verify", "--", "test_z.py"], { cwd: project.root });
  assert.deepEqual(statesOf(result), { test_victim: "still_failing" });
});

Deno.test("two polluters that are needed together are found among the tests of the victim's worker", async () => {
  const pollutes = (mark: string) => `def test_${mark}():\n    state.seen.add("${mark}")\n`;
  using project = makeProject({
    ...STATE,
    "pytest.ini": "[pytest]\naddopts = -n 2 --dist loadfile\n",
    "test_elsewhere.py": "import state\ndef test_both():\n    state.seen.update('ab')\n",
    "test_here.py": `${["a", "x", "b"].map(pollutes).join("")}${VICTIM}`,
  });
  const finding = await investigate(project);
  assert.deepEqual(finding.polluters, ["test_here.py::test_a", "test_here.py::test_b"]);
  assert.equal(exitCodeOf(finding.reproduce, project), 1);
});

Deno.test("a file whose import pollutes is blamed, though its tests run later", async () => {
  const importing = "import state\nstate.seen.update('ab')\ndef test_late():\n    pass\n";
  using project = makeProject({ ...STATE, "test_a.py": VICTIM, "test_z.py": importing }, "pytest7");
  await cli(["pytest", "--", ".", "--tb", "short"], { cwd: project.root });
  const finding = await investigate(project, "test_victim");
  assert.deepEqual(finding.polluters, ["test_z.py"]);
  assert.match(finding.reproduce, /pytest --tb short test_z/);
  assert.equal(exitCodeOf(finding.reproduce, project), 1);
});

Deno.test("a file that cannot be imported after its namesake is order dependent", async () => {
  const test = "def test_it():\n    pass\n";
  using project = makeProject({ ...STATE, "a/test_twin.py": test, "b/test_twin.py": test });
  const finding = await investigate(project);
  assert.deepEqual([finding.test, finding.polluters], ["b/test_twin.py", ["a/test_twin.py"]]);
});

Deno.test("a hash seed that decides is given", async () => {
  using project = makeProject({
    ...STATE,
    "test_set.py": "def test_set():\n    assert list({'a', 'b'}) == ['a', 'b']\n",
  });
  const finding = await investigate(project, "test_set", "--reruns", "4", "--confirmations", "2");
  assert.equal(finding.verdict, "flaky");
  assert.ok(finding.reproduce.startsWith(`PYTHONHASHSEED=${finding.hash_seed} `));
  assert.equal(exitCodeOf(finding.reproduce, project), 1);
});

Deno.test("a flaky test does not make a hunk guilty, even if it fails and passes just as if one were", async () => {
  using outside = makeFolder({ results: "FFFFP" + "FP".repeat(10) });
  using project = makeRepository({ "test_coin.py": scripted(outside.path("results")), "notes.txt": "Before.\n" });
  project.write({ "notes.txt": "After.\n" });
  const { verdict, culprits, runs, failure_rate, hash_seed } = await investigate(
    project,
    "--reruns",
    "6",
    "--confirmations",
    "5",
  );
  assert.deepEqual([verdict, culprits, hash_seed, runs.passed + runs.failed], ["flaky", [], undefined, 6]);
  assert.ok(failure_rate.low < runs.failed / 6 && runs.failed / 6 < failure_rate.high);
});

Deno.test("a failure that does not come back is not reproduced, with the rate that is ruled out", async () => {
  using outside = makeFolder({ results: "F" });
  using project = makeProject({ ...STATE, "test_coin.py": scripted(outside.path("results")) });
  const finding = await investigate(project, "--reruns", "3");
  assert.deepEqual([finding.verdict, finding.runs], ["not_reproduced", { passed: 3, failed: 0 }]);
  assert.match(finding.summary, /rules out a failure rate above 56%/);

  project.write({ "state.py": "" });
  assert.match((await cli(["investigate"], { cwd: project.root })).stdout, /^Nothing to investigate/);
});

Deno.test("a file that a polluter leaves behind does not reach the next experiment", async () => {
  using project = makeProject({
    ...STATE,
    "test_files.py": dedent(`
      import os
      def test_locks():
          open("lock", "w").close()
      def test_victim():
          assert not os.path.exists("lock")
    `),
  });
  await cli(["pytest"], { cwd: project.root });
  rmSync(project.path("lock"));
  assert.deepEqual((await investigate(project, "test_victim")).polluters, ["test_files.py::test_locks"]);
});

Deno.test("a test that needs an earlier one is run after it, and is neither inherited nor polluted", async () => {
  const state = (value: string) => `rows = {}\ndef add():\n    rows.update(${value})\n`;
  using project = makeRepository({
    "state.py": state("a=1, b=1"),
    "test_steps.py": dedent(`
      import state
      def test_add():
          state.add()
      def test_same_failure_as_alone():
          assert state.rows["a"]
      def test_other_failure_than_alone():
          assert state.rows["b"] == 1
    `),
  });
  project.write({ "state.py": state("b=2") });
  const { result } = await cliJson(["investigate", "--confirmations", "1"], { cwd: project.root });
  assert.equal(result.summary, "2 caused_by_change.");
  for (const { summary } of result.findings) assert.match(summary, /after test_steps\.py::test_add\. .* state\.py:3/);
});
