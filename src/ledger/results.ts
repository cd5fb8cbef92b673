// The ledger's answers. Fields that TestLedger has keep its camelCase; those that it lacks are snake_case.
import { z } from "zod";
import { CHANGE_KINDS } from "../analysis/compare.ts";
import { DECISION_KINDS } from "../analysis/gate-kinds.ts";
import { ASSESSMENTS, STRONG_SIGNS } from "../analysis/stability.ts";
import { TIMING_STATUSES } from "../analysis/timings.ts";
import { VERDICTS } from "../model/run.ts";

const text = z.string();
const maybeText = text.nullable();
const texts = z.array(text);
const count = z.int();
const nextOffset = count.nullable().describe("Null on the last page");
const outcome = z.enum(["PASSED", "FAILURE", "ERROR", "SKIPPED"]);
const named = { testId: text, test: text.describe("The runner's own id"), className: text, name: text };

const runMeta = z.object({
  id: text,
  project: text,
  branch: text,
  commit: maybeText,
  at: text,
  variant: text.optional(),
});

export const importedShape = z.object({
  run: runMeta,
  inserted: z.boolean(),
  reports: count,
  tests: count,
  digest: text,
  complete: z.boolean(),
  warnings: texts,
  shard: z.object({ index: count, total: count, attempt: count, missing: z.array(count) }).optional(),
});

export const summaryShape = z.object({
  run: runMeta,
  tests: count,
  passed: count,
  failed: count,
  skipped: count,
  retryHints: count,
  verdict: z.enum(VERDICTS),
  complete: z.boolean(),
  warnings: texts,
  missing_shards: z.array(count).optional(),
});

export const runPageShape = z.object({ runs: z.array(summaryShape), nextOffset });

export const failurePageShape = z.object({
  runId: text,
  groups: z.array(z.object({
    fingerprint: text,
    failureType: text,
    count,
    message: maybeText,
    location: maybeText,
    examples: z.array(z.object({ ...named, outcome, evidence: text })),
  })),
  totalGroups: count,
  nextOffset,
  verdict: z.enum(VERDICTS),
  warnings: texts,
});

const change = {
  testId: text,
  test: text,
  name: text,
  before: outcome.nullable(),
  after: outcome.nullable(),
  evidence: texts,
};

export const comparisonShape = z.object({
  base: text,
  head: text,
  counts: z.partialRecord(z.enum(CHANGE_KINDS), count),
  changes: z.array(z.object({ kind: z.enum(CHANGE_KINDS), ...change })),
  nextOffset,
  vanished: z.array(z.object(change)).describe("Passed in the base, absent from the head"),
  newly_skipped: z.array(z.object(change)).describe("Passed in the base, skipped in the head"),
  cause_changed: z.array(z.object({ ...change, before_cause: maybeText, after_cause: maybeText })),
  other_counts: z.object({ vanished: count, newly_skipped: count, cause_changed: count }),
  other_next_offset: nextOffset.describe("Pages the three lists above"),
  head_complete: z.boolean(),
  warnings: texts,
});

const sighting = { outcome: outcome.nullable(), retryFailures: count, evidence: maybeText };
const assessment = z.enum(ASSESSMENTS);

export const historyShape = z.object({
  testId: text,
  test: text,
  scope: text,
  observed: count,
  missing: count,
  transitions: count,
  intermittent: z.boolean(),
  assessment,
  note: text,
  history: z.array(z.object({ run: runMeta, ...sighting, run_complete: z.literal(false).optional() })),
});

const observation = z.object({
  ...named,
  report: maybeText,
  line: count.nullable().describe("In the report"),
  suite: text,
  outcome,
  seconds: z.number(),
  failureType: text,
  message: text,
  detail: text,
  fingerprint: maybeText,
  retryFailures: count,
  truncated: z.boolean(),
  location: text.optional(),
  actual: text.optional(),
  expected: text.optional(),
  stdout: text.optional(),
  stderr: text.optional(),
  log: text.optional(),
  earlier_attempts: z.array(z.object({ attempt: count, outcome, cause: maybeText })).optional(),
});

export const evidenceShape = z.object({ evidence: text, test: observation });

const rated = {
  assessment,
  strong_signs: z.array(z.enum(STRONG_SIGNS)),
  failure_rate: z.number().describe("The share of its runs in which an attempt failed"),
  failure_rate_interval: z.object({ low: z.number(), high: z.number() }).describe("95%, Wilson"),
};

export const stabilityShape = z.object({
  head: runMeta,
  window: count,
  minTransitions: count,
  runs: z.array(runMeta),
  snapshot: text,
  totalTests: count,
  intermittentTests: count,
  retryRecoveryTests: count,
  shortHistoryTests: count,
  totalCandidates: count,
  candidates: z.array(z.object({
    ...named,
    signals: z.array(z.enum(["INTERMITTENT_OUTCOMES", "PASSED_AFTER_RETRY"])),
    passed: count,
    failed: count,
    skipped: count,
    missing: count,
    transitions: count,
    sameCommitTransitions: count,
    retryRecoveryRuns: count,
    retryFailures: count,
    ...rated,
    history: z.array(z.object({ runId: text, ...sighting })),
  })),
  nextOffset,
  flaky: z.array(
    z.object({ testId: text, test: text, ...rated, outcomes: text.describe("A letter a run: P F R(etried) S -") }),
  )
    .describe("Strong signs first, then by the low end of the interval"),
  total_flaky: count,
  flaky_next_offset: nextOffset,
  note: text,
});

export const timingsShape = z.object({
  head: runMeta,
  policy: z.object({ window: count, minSamples: count, minIncreaseMs: count, minIncreasePercent: count }),
  baselineRuns: z.array(runMeta),
  snapshot: text,
  status: z.enum(TIMING_STATUSES),
  ...{
    totalTests: count,
    eligibleTests: count,
    evaluatedTests: count,
    insufficientSamples: count,
    ignoredTests: count,
  },
  totalRegressions: count,
  regressions: z.array(z.object({
    ...named,
    headSeconds: z.number(),
    medianSeconds: z.number(),
    increaseSeconds: z.number(),
    evidence: text,
    samples: z.array(z.object({ runId: text, seconds: z.number(), evidence: text })),
  })),
  nextOffset,
  head_complete: z.boolean(),
  note: text,
});

export const findingsShape = z.object({
  projects: z.array(z.object({
    project: text,
    branches: z.array(
      z.object({ branch: text, variant: text.optional(), runs: count, latest_run: text, latest_at: text }),
    ),
    total_branches: count,
  })),
  tests: z.array(z.object({
    ...named,
    project: text,
    matched: z.enum(["name", "failure"]),
    last_seen: z.object({ runId: text, outcome, evidence: text }).nullable().describe("Null if not in the window"),
    excerpt: text.optional(),
  })),
  total_tests: count,
  searched_runs: count,
  nextOffset,
});

export const prunedShape = z.object({ dry_run: z.boolean(), removed: count, kept: count, removed_runs: texts });

const citedRun = z.object({ run: text, commit: maybeText, at: text, evidence: text });

export const groupHistoryShape = z.object({
  status: z.enum(["new", "known", "flaky"]),
  since: citedRun.optional().describe("Where a known failure began"),
  or_earlier: z.boolean().optional().describe("That run is the oldest that was looked at"),
  new_tests: count.optional().describe("Tests of a known group that were not failing this way"),
  last_seen: citedRun.optional().describe("The latest earlier failure with this cause"),
});

export const gateShape = z.object({
  verdict: z.enum(["PASSED", "BLOCKED", "UNDETERMINED"]),
  exit_code: count,
  summary: text,
  run: runMeta,
  baseline_branch: text,
  baseline: runMeta.extend({ chosen_by: z.enum(["nearest_ancestor", "newest_earlier"]) }).nullable(),
  counts: z.partialRecord(z.enum(DECISION_KINDS), count),
  decisions: z.array(z.object({
    kind: z.enum(DECISION_KINDS),
    test: maybeText.describe("Null for a decision about the run or a module"),
    blocks: z.boolean(),
    reason: text,
    evidence: texts,
    suggested_quarantine: z.object({ test: text, reason: text, until: text }).optional(),
  })),
  warnings: texts,
});

export type GateResult = z.infer<typeof gateShape>;
export type GroupHistory = z.infer<typeof groupHistoryShape>;
export type Outcome = z.infer<typeof outcome>;
export type RunMeta = z.infer<typeof runMeta>;
export type Imported = z.infer<typeof importedShape>;
export type Summary = z.infer<typeof summaryShape>;
export type RunPage = z.infer<typeof runPageShape>;
export type FailurePage = z.infer<typeof failurePageShape>;
export type Comparison = z.infer<typeof comparisonShape>;
export type TestHistory = z.infer<typeof historyShape>;
export type Evidence = z.infer<typeof evidenceShape>;
export type Stability = z.infer<typeof stabilityShape>;
export type Timings = z.infer<typeof timingsShape>;
export type Findings = z.infer<typeof findingsShape>;
export type Pruned = z.infer<typeof prunedShape>;
