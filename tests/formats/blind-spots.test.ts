import assert from "node:assert/strict";
import { asksForExitCode, verdictOf, withExitCode } from "../../src/model/run.ts";
import { readReports } from "../../src/sources/reports/read.ts";
import { makeFolder } from "../support/folder.ts";
import { read } from "./reading.ts";

const go = (Package: string, Action = "pass") =>
  [{ Action, Package, Test: "TestA" }, { Action, Package }].map((event) => `${JSON.stringify(event)}\n`).join("");
const VITEST = '{"testResults": [{"name": "/a.test.js", "assertionResults": [{"title": "a", "status": "passed"}]}]}';
const RSPEC = JSON.stringify({
  version: "3.12.0",
  examples: [{ id: "./a_spec.rb[1:1]", full_description: "a", status: "passed", file_path: "./a_spec.rb" }],
  summary: { example_count: 1, failure_count: 0 },
});

Deno.test("a green report that could hide a failure says so, until the exit code is known", async () => {
  for (const report of [go("cart"), VITEST, RSPEC]) {
    const run = await read(report);
    assert.deepEqual([verdictOf(run), run.warnings.map(asksForExitCode)], ["PASSED", [true]]);
    assert.deepEqual(withExitCode(run, 0).warnings, []);
    const killed = withExitCode(run, 137);
    assert.deepEqual([verdictOf(killed), killed.warnings.map(asksForExitCode)], ["INCOMPLETE", [false]]);
  }
});

Deno.test("several reports say it once, and not at all beside a failure", async () => {
  using folder = makeFolder({ "a.jsonl": go("a"), "b.jsonl": go("b"), "c.jsonl": go("c", "fail") });
  const warnings = async (...files: string[]) => (await readReports(files, { cwd: folder.root })).run.warnings;
  assert.equal((await warnings("a.jsonl", "b.jsonl")).length, 1);
  assert.deepEqual(await warnings("a.jsonl", "c.jsonl"), []);
});
