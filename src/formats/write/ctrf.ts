// The Common Test Report Format. What its schema has no field for goes under `extra.testimony`.
import { countTests, type Run, type TestResult } from "../../model/run.ts";
import { VERSION } from "../../model/version.ts";
import { entriesOf, inBatches } from "./entries.ts";

function isFlaky({ status, retries }: TestResult): boolean {
  return status === "passed" && retries > 0;
}

/** `JSON.stringify` leaves out the fields that are undefined. */
function ctrfTest(test: TestResult): object {
  const { id, status, failure, expected_failure } = test;
  return {
    name: test.name || id || "(unnamed)",
    status: status === "error" ? "failed" : status,
    rawStatus: status === "error" ? status : undefined,
    duration: Math.round(test.duration_ms ?? 0),
    suite: test.suite?.split(" / "),
    message: failure?.message ?? test.skip_reason,
    trace: failure?.traceback ?? undefined,
    filePath: test.file,
    line: test.line,
    retries: test.retries || undefined,
    flaky: isFlaky(test) || undefined,
    stdout: test.stdout?.split("\n"),
    stderr: test.stderr?.split("\n"),
    threadId: test.worker,
    extra: {
      testimony: {
        id,
        status,
        expected_failure,
        error_type: failure?.error_type ?? undefined,
        actual: failure?.actual ?? undefined,
        expected: failure?.expected ?? undefined,
      },
    },
  };
}

function summaryOf(run: Run, tests: TestResult[]): object {
  const { total, passed, failed, skipped } = countTests(tests);
  // The schema demands both times. A local time is taken as UTC, so that the output is the same on every machine.
  const started = run.started_at?.replace(/T[\d:.]+$/, "$&Z");
  const start = Date.parse(started ?? "") || 0;
  const duration = Math.round(run.duration_ms ?? tests.reduce((sum, test) => sum + (test.duration_ms ?? 0), 0));
  const flaky = tests.filter(isFlaky).length;
  return { tests: total, passed, failed, skipped, pending: 0, other: 0, flaky, start, stop: start + duration };
}

function* pieces(run: Run): Generator<string, void> {
  const tests = entriesOf(run);
  yield `{
  "reportFormat": "CTRF",
  "specVersion": "0.0.0",
  "generatedBy": "testimony ${VERSION}",
  "results": {
    "tool": ${JSON.stringify({ name: run.runner ?? run.format })},
    "summary": ${JSON.stringify(summaryOf(run, tests))},
    "tests": [`;
  for (const [index, test] of tests.entries()) yield `${index > 0 ? "," : ""}\n      ${JSON.stringify(ctrfTest(test))}`;
  yield "\n    ]\n  }\n}\n";
}

export function writeCtrf(run: Run): Iterable<string> {
  return inBatches(pieces(run));
}
