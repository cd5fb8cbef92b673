import { groupFailures } from "../../src/analysis/groups.ts";
import { makeFailure, makeRun, makeTest } from "../../src/model/run.ts";
import { changesSince } from "../../src/report/changes.ts";
import type { Report } from "../../src/report/report.ts";

export const HOSTILE = [
  "</script><script>window.broken = true</script>",
  '<img src="x.png" onerror="window.broken = true"><!--',
  "</title></style></details><h1>big</h1> &lt;",
  "**bold** [link](page.html) ![image](x.png) www.example.invalid https://example.invalid @someone #12",
  "a | b \\| c",
  "`one` ``two`` ```",
  "::error::boom ##[error]boom %0A, 100%",
  "__proto__",
  "\x1b[31mred\x1b]8;;x\x07 \u202eflipped",
  "first\n::error::second\r```\n# third",
];

export const SECRET = `ghp_${"a1B2".repeat(9)}`;

export function passing(id: string, fields = {}) {
  return makeTest({ id, name: id, status: "passed", duration_ms: 5, ...fields });
}

export function failing(id: string, failure = {}, fields = {}) {
  return passing(id, { status: "failed", failure: makeFailure(failure), ...fields });
}

export function reportOf(tests, { run: fields = {}, ...rest } = {}): Report {
  const run = makeRun({ format: "junit", tests, ...fields });
  return { title: "shop", notes: [], run, groups: groupFailures(run), ...rest };
}

function pastRuns(count: number) {
  return Array.from({ length: count }, (_, index) => ({
    id: `run-${index}`,
    at: new Date(Date.UTC(2026, 0, 1 + index)).toISOString(),
    commit: null,
    complete: index !== 1,
    counts: { total: 10, passed: 10 - index % 3, failed: index % 3, skipped: 0 },
    duration_ms: 1000 + index * 40,
  }));
}

/** A report with one text in every place where a user's words can go. */
export function reportSaying(text: string): Report {
  const frames = [{ file: text, line: 3, function: text, source: text, locals: { value: text } }];
  const failure = { error_type: text, message: text, traceback: text, actual: text, expected: `not ${text}`, frames };
  const tests = [
    failing(text, failure, { stdout: text, stderr: text, log: text, suite: text }),
    passing(`skipped ${text}`, { status: "skipped", skip_reason: text }),
    passing(`retried ${text}`, { retries: 1 }),
  ];
  const report = reportOf(tests, { title: text, notes: [text], run: { warnings: [text] } });
  const base = makeRun({ format: "junit", tests: [passing(text), failing(`gone ${text}`)] });
  const decision = { test: text, blocks: true, reason: text, evidence: [text] };
  const steps = [{ kind: "user", text }, { kind: "tool", text, args: text, result: text, failed: true }];
  const assertions = [{ name: text, pass: false, reason: text, evidence: [text] }];
  return {
    ...report,
    excerpts: new Map([[text, [{ line: 3, text }]]]),
    changes: changesSince({ label: text, run: base }, report.run),
    gate: {
      exit_code: 1,
      summary: text,
      warnings: [text],
      decisions: [{ ...decision, suggested_quarantine: { test: text, reason: text, until: "2030-01-01" } }],
    },
    history: {
      scope: text,
      runs: pastRuns(3).map((run) => ({ ...run, id: text })),
      flaky: [{ test: text, outcomes: ["passed", null, "failed"] }],
      slower: [{ test: text, duration_ms: 90, median_ms: 10, samples_ms: [9, 10, 11] }],
    },
    conversations: new Map([[text, [{
      label: text,
      passed: false,
      error: text,
      steps,
      assertions,
      metrics: { cost_usd: 0.0031 },
    }]]]),
  };
}

/** An ordinary failing run, with a base and a history. */
export function shopReport(): Report {
  const keyError = {
    error_type: "KeyError",
    message: "'IE'",
    frames: [
      { file: "tests/test_tax.py", line: 9, source: "assert tax(cents, country)" },
      { file: "shop/cart.py", line: 11, function: "tax", source: "percent = TAX_PERCENT[country]" },
      { file: "/usr/lib/python3/collections.py", line: 70, library: true },
    ],
  };
  const total = { error_type: "AssertionError", message: "totals differ", expected: "total 775", actual: "total 525" };
  const tests = [
    ...Array.from({ length: 150 }, (_, index) => passing(`tests/test_cart.py::test_add[${index}]`)),
    failing("tests/test_cart.py::test_total", total, { stdout: "pricing two mugs" }),
    failing("tests/test_tax.py::test_rate[99]", keyError),
    failing("tests/test_tax.py::test_rate[100]", keyError),
    passing("tests/test_tax.py::test_current", { status: "skipped", skip_reason: "needs the rates service" }),
    passing("tests/test_export.py::test_catalogue", { duration_ms: 2400 }),
    passing("tests/test_export.py::test_webhook", { retries: 2 }),
  ];
  const report = reportOf(tests);
  const earlier = [...tests.map(({ id }) => passing(id)), failing("tests/test_old.py::test_refund")];
  return {
    ...report,
    changes: changesSince({ label: "main.xml", run: makeRun({ format: "junit", tests: earlier }) }, report.run),
    history: {
      scope: "shop on main",
      runs: pastRuns(4),
      flaky: [{ test: "tests/test_export.py::test_webhook", outcomes: ["passed", null, "failed", "retried"] }],
      slower: [{
        test: "tests/test_export.py::test_catalogue",
        duration_ms: 2400,
        median_ms: 800,
        samples_ms: [790, 800, 830],
      }],
    },
  };
}
