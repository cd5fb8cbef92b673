// What the ledger adds to a report: its plots, and for a stored run the gate's verdict.
import type { Sighting } from "../../analysis/history.ts";
import { DEFAULT_POLICY } from "../../analysis/timings.ts";
import { type GateOptions, gateRun } from "../../ledger/gate/verdict.ts";
import { knownKeysOf } from "../../ledger/import/identities.ts";
import { flakiestFirst, suspectsIn } from "../../ledger/queries/stability.ts";
import { scanTimings } from "../../ledger/queries/timings.ts";
import { findRun, type StoredRun } from "../../ledger/runs.ts";
import { describeScope, pastOf } from "../../ledger/scopes.ts";
import type { Sql } from "../../ledger/storage/engine.ts";
import type { Run } from "../../model/run.ts";
import type { Gate, History, Outcome } from "../../report/report.ts";
import type { Context } from "../operation.ts";
import { ask } from "./shared.ts";
import { shortCommit } from "./views.ts";

export interface LedgerReportData {
  /** Absent where the ledger has no runs of the project. */
  history?: History;
  gate?: Gate;
  notes: string[];
  title?: string;
  base?: { label: string; run: Run };
}

const RUNS_PLOTTED = 60;
const TESTS_PLOTTED = 30;

function outcomeOf(sighting: Sighting | undefined): Outcome {
  return sighting?.status === "passed" && sighting.retries > 0 ? "retried" : sighting?.status ?? null;
}

async function historyOf(sql: Sql, runs: StoredRun[], head: StoredRun | Run): Promise<History | undefined> {
  const newest = runs.at(-1);
  if (!newest) return undefined;
  const baseline = runs.filter((run) => run !== head).slice(-DEFAULT_POLICY.window);
  const results = "key" in head
    ? head
    : new Map([...await knownKeysOf(sql, newest.project, head.tests)].map(([test, key]) => [key, test]));
  const { slower } = await scanTimings(sql, results, baseline, DEFAULT_POLICY);
  const borrowed = runs[0]?.branch === newest.branch ? "" : `, after ${runs[0]?.branch}`;
  return {
    scope: describeScope(newest) + borrowed,
    runs: runs.map(({ id, at, commit, complete, counts, duration_ms }) => ({
      id,
      at,
      commit,
      complete,
      counts,
      duration_ms,
    })),
    flaky: flakiestFirst(await suspectsIn(sql, runs)).slice(0, TESTS_PLOTTED)
      .map(({ known, timeline }) => ({ test: known.id, outcomes: timeline.map(outcomeOf) })),
    slower: slower.map(({ known, head_ms, medianSeconds, readings }) => ({
      test: known.id,
      duration_ms: head_ms,
      median_ms: Number((medianSeconds * 1000).toFixed(6)),
      samples_ms: readings.filter((reading) => reading !== null),
    })),
  };
}

/** Without a `runId`, the run is not stored, and is set against the history of the working folder. */
export function ledgerReportData(
  { run, runId, baselineBranch, quarantine }: { run: Run; runId?: string } & Omit<GateOptions, "cwd">,
  context: Context,
): Promise<LedgerReportData> {
  return ask(context, async (sql) => {
    if (runId === undefined) {
      const history = await historyOf(sql, await pastOf(sql, context.cwd, RUNS_PLOTTED, baselineBranch), run);
      return { history, notes: history ? [] : ["the ledger has no runs of this project"] };
    }
    const stored = await findRun(sql, runId);
    const { gate, base } = await gateRun(sql, stored, { cwd: context.cwd, baselineBranch, quarantine });
    const { id, project, branch, variant, commit } = stored;
    return {
      title: project,
      notes: [
        `run ${id}`,
        `branch ${branch}`,
        variant && `variant ${variant}`,
        commit && `commit ${shortCommit(commit)}`,
      ]
        .flatMap((note) => note || []),
      history: await historyOf(sql, await pastOf(sql, stored, RUNS_PLOTTED, gate.baseline_branch), stored),
      gate,
      ...(base && gate.baseline && { base: { label: `${gate.baseline.id} on ${gate.baseline.branch}`, run: base } }),
    };
  });
}
