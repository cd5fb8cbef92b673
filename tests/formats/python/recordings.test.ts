import assert from "node:assert/strict";
import { isFailing, type TestResult, verdictOf } from "../../../src/model/run.ts";
import { type Expected, read, recording, RECORDINGS, scenarioOf } from "./recordings.ts";

// What a recording does not show. There a fact may be null, but never wrong.
const LACKS_DETAIL = /-line|-no\.|no-summary/;
const LACKS_OUTPUT = /7-line|-no\.|uncaptured|^unittest.*(?:-v|django)/;
const UNNAMED: Record<string, string[]> = {
  "unittest-3.8.log": ["classic.test_desk.DeskCase.test_cap"],
};

function check(file: string, { id, status, failure, stdout }: TestResult, expected: Expected) {
  const same = (got: unknown, wanted: unknown, fact: string) => {
    if (!LACKS_DETAIL.test(file) || (got ?? null) !== null) assert.deepEqual(got, wanted, `${id}: ${fact}`);
  };
  assert.equal(status, expected.status ?? "failed", id);
  same(failure?.error_type, expected.type, "error_type");
  // Only -vv shows long values whole.
  if (!(id.endsWith("test_long_values") && file.includes("-vv"))) {
    same(failure?.actual, expected.values?.[0] ?? null, "actual");
    same(failure?.expected, expected.values?.[1] ?? null, "expected");
  }
  if (expected.message) same(failure?.message?.slice(0, expected.message.length), expected.message, "message");
  if (expected.phase) same(failure?.phase, expected.phase, "phase");
  if (expected.stdout && !LACKS_OUTPUT.test(file)) assert.ok(stdout?.endsWith(expected.stdout), `${id}: ${stdout}`);
  if (expected.place && !/-line|-no\./.test(file)) {
    const frame = failure?.frames.findLast(({ library }) => !library);
    assert.deepEqual([frame?.file.replace("/home/dev/library/", ""), frame?.function, frame?.source], expected.place);
  }
}

for (const file of RECORDINGS) {
  Deno.test(`the recording ${file} gives its scenario's results`, async () => {
    const { complete, counts, failures } = scenarioOf(file);
    const run = await read(recording(file));
    const failing = run.tests.filter(isFailing);
    const ids = Object.keys(failures).filter((id) => !UNNAMED[file]?.includes(id));
    assert.deepEqual(failing.map(({ id }) => id).sort(), ids.sort());
    for (const test of failing) check(file, test, failures[test.id]);
    assert.equal(run.complete, complete, run.warnings.join("\n"));
    if (counts) assert.deepEqual([run.counts.passed, run.counts.failed, run.counts.skipped], counts);
    if (!complete) assert.ok(run.warnings.length > 0 && verdictOf(run) !== "PASSED");
    if (/^main|^passing/.test(file)) assert.deepEqual(run.warnings, []);
    if (/^stopped|^uncollected/.test(file)) assert.equal(run.stopped_early, true);
  });
}

Deno.test("a pass on the second attempt is one passed test with a retry", async () => {
  for (const file of ["retried.log", "retried.json", "retried.jsonl"]) {
    const { tests } = await read(recording(file));
    const { status, retries, failure } = tests.find(({ name }) => name === "test_second_time");
    assert.deepEqual([status, retries, failure], ["passed", 1, null], file);
  }
});

Deno.test("a teardown error follows the test's own failure in the traceback", async () => {
  for (const file of ["main-7.log", "main-sugar.log", "main.json", "main.jsonl"]) {
    const { failure } = (await read(recording(file))).tests.find(({ name }) => name === "test_count");
    assert.match(failure.traceback, /IndexError[^]*Also failed in teardown:[^]*the drawer is stuck/, file);
  }
});

Deno.test("skips, logs, durations and the root are read where the source has them", async () => {
  const json = await read(recording("main.json"));
  const byName = (run, name) => run.tests.findLast((test) => test.name === name);
  assert.equal(json.root, "/home/dev/library");
  assert.equal(byName(json, "test_fine").log, "WARNING desk: Ida is late");
  assert.ok(byName(json, "test_fine").duration_ms > 0);
  for (const file of ["main.json", "main.jsonl", "main-9-vv-locals.log"]) {
    const run = await read(recording(file));
    assert.equal(byName(run, "test_amnesty").skip_reason, "no amnesty this year", file);
    assert.equal(byName(run, "test_rounding").expected_failure, true, file);
    assert.equal(run.root, "/home/dev/library", file);
  }
  assert.equal(byName(await read(recording("passing.log")), "test_open").stdout, "the doors are open\n");
});

Deno.test("a run that did not finish says why", async () => {
  const causes = {
    "unfinished-coverage.log": /Coverage failure|coverage of 99%/,
    "unfinished-exit.jsonl": /test_ending.py::test_ending/,
    "unfinished-internal.log": /conftest.py:2.*RuntimeError: the hook is broken/,
    "unfinished-interrupt.log": /KeyboardInterrupt/,
    "unfinished-option.log": /--no-such-option/,
    "unfinished-path.log": /not found: tests\/test_absent.py/,
    "unfinished-quit.log": /closing time/,
  };
  for (const [file, cause] of Object.entries(causes)) {
    assert.match((await read(recording(file))).warnings.join(), cause);
  }
});
