// What a report is made from. Operations gather it; the page, the Markdown and the annotations only present it.
import type { FailureGroup } from "../analysis/groups.ts";
import type { Counts, Run, Status } from "../model/run.ts";
import type { SourceLine } from "../sources/source-lines.ts";

export interface Report {
  /** The project or the suite. */
  title: string;
  /** Short statements under the verdict: where the run came from, its commit, what it cost. */
  notes: string[];
  run: Run;
  /** Why the run may no longer describe the code. */
  stale?: string[];
  /** Largest first. */
  groups: FailureGroup[];
  /** By test id: the lines around the deepest frame in the project's own code. */
  excerpts?: Map<string, SourceLine[]>;
  changes?: Changes;
  history?: History;
  gate?: Gate;
  /** By test id. */
  conversations?: Map<string, Conversation[]>;
}

const CHANGE_KINDS = [
  "regression",
  "added_failing",
  "silenced",
  "cause_changed",
  "still_failing",
  "unknown",
  "fix",
  "removed",
  "added",
  "other",
] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface Change {
  test: string;
  kind: ChangeKind;
  before: Status | null;
  after: Status | null;
}

export interface Changes {
  /** What the run was compared with. */
  base: string;
  warnings: string[];
  tests: Change[];
  /** The files, classes or modules whose tests were all removed. */
  gone: string[];
}

/** The kinds that occur, gravest first. */
export function changesByKind({ tests }: Changes): [ChangeKind, Change[]][] {
  const byKind = [...Map.groupBy(tests, ({ kind }) => kind)];
  return byKind.sort(([left], [right]) => CHANGE_KINDS.indexOf(left) - CHANGE_KINDS.indexOf(right));
}

export interface PastRun {
  id: string;
  /** An ISO instant. */
  at: string;
  commit: string | null;
  complete: boolean;
  counts: Counts;
  duration_ms: number | null;
}

/** `retried` is a pass that took more than one attempt. Null stands for a run without the test. */
export type Outcome = Status | "retried" | null;

export interface FlakyTest {
  test: string;
  /** One for each of the history's runs. */
  outcomes: Outcome[];
}

export interface SlowerTest {
  test: string;
  duration_ms: number;
  median_ms: number;
  /** The earlier readings that gave the median, oldest first. */
  samples_ms: number[];
}

export interface History {
  /** The project and branch that the runs belong to. */
  scope: string;
  /** Oldest first. The reported run is the last, where the ledger holds it. */
  runs: PastRun[];
  /** Flakiest first. */
  flaky: FlakyTest[];
  /** Largest increase first. */
  slower: SlowerTest[];
}

export interface GateDecision {
  /** Null for a decision about the whole run. */
  test: string | null;
  blocks: boolean;
  /** One sentence. */
  reason: string;
  evidence: string[];
  /** The entry that would excuse a flaky test for now. */
  suggested_quarantine?: { test: string; reason: string; until: string };
}

export interface Gate {
  /** What `testimony gate` exits with: 0, 1 or 3. */
  exit_code: number;
  /** One sentence, which names the baseline. */
  summary: string;
  decisions: GateDecision[];
  warnings?: string[];
}

export interface Step {
  kind: "user" | "agent" | "tool";
  /** For a tool, its name. */
  text: string;
  /** JSON text. */
  args?: string;
  result?: string;
  failed?: boolean;
  duration_ms?: number;
}

export interface Assertion {
  name: string;
  pass: boolean;
  score?: number;
  reason: string;
  evidence?: string[];
}

/** One attempt at a suite's test. */
export interface Conversation {
  label: string;
  passed: boolean;
  error?: string;
  stop_reason?: string;
  steps: Step[];
  assertions: Assertion[];
  metrics: Record<string, number>;
}
