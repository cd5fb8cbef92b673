// What the ledger holds: its projects and branches, and the tests whose names or failures have some text.
import type { Failure } from "../../model/run.ts";
import { compareText } from "../../model/text.ts";
import { citationOf, namesOf, OUTCOMES } from "../citations.ts";
import type { EvidenceBody } from "../evidence.ts";
import { timelinesOf } from "../observations.ts";
import type { Findings } from "../results.ts";
import { newestRuns, partsOf, type Scope, selectRuns, type StoredRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { unsealed } from "../storage/sealed.ts";
import { type KnownTest, testsOfProject } from "../tests.ts";
import { nextOffsetOf, pageOf, type Paging } from "./paging.ts";

export interface FindQuestion extends Paging {
  query?: string;
  project?: string;
  branch?: string;
  window: number;
}

interface Match {
  project: string;
  known: KnownTest;
  /** Newest first. For a match in a failure, only the run that has it. */
  runs: StoredRun[];
  excerpt?: string;
}

const BRANCHES_SHOWN = 20;
const EXCERPT_MARGIN = 80;

async function projectsIn(sql: Sql, { project, branch }: FindQuestion): Promise<Findings["projects"]> {
  const rows = await sql.query<Scope & { runs: number; latest_at: string }>(
    `SELECT project, branch, variant, CAST(COUNT(*) AS INTEGER) AS runs, MAX(ran_at) AS latest_at FROM runs
     GROUP BY project, branch, variant ORDER BY project, latest_at DESC, branch, variant`,
  );
  const wanted = rows.filter((row) =>
    (project ?? row.project) === row.project && (branch ?? row.branch) === row.branch
  );
  const projects: Findings["projects"] = [];
  for (const [name, scopes] of Map.groupBy(wanted, (row) => row.project)) {
    const branches: Findings["projects"][number]["branches"] = [];
    for (const scope of scopes.slice(0, BRANCHES_SHOWN)) {
      const { variant, runs, latest_at } = scope;
      const [latest] = await newestRuns(sql, scope, { limit: 1 });
      branches.push({
        branch: scope.branch,
        ...(variant && { variant }),
        runs,
        latest_run: latest?.id ?? "",
        latest_at,
      });
    }
    projects.push({ project: name, branches, total_branches: scopes.length });
  }
  return projects;
}

function excerptOf(failure: Failure | null | undefined, needle: string): string | undefined {
  const text = `${[failure?.error_type, failure?.message].filter(Boolean).join(": ")}\n${failure?.traceback ?? ""}`;
  const at = text.toLowerCase().indexOf(needle);
  if (at < 0) return undefined;
  const start = Math.max(text.lastIndexOf("\n", at) + 1, at - EXCERPT_MARGIN);
  return text.slice(start, at + needle.length + EXCERPT_MARGIN).split("\n", 1)[0]?.trim().toWellFormed();
}

/** The engines' own `LIKE` differ on case, so the text is searched here. */
async function failuresWith(sql: Sql, runs: StoredRun[], needle: string): Promise<Map<number, Omit<Match, "known">>> {
  const found = new Map<number, Omit<Match, "known">>();
  const parts = await partsOf(sql, runs);
  for (const run of runs) {
    for (const { part } of parts.filter((candidate) => candidate.counts && candidate.run === run.key)) {
      const rows = await sql.query<{ test: number; body: string }>(
        "SELECT test, body FROM evidence WHERE part = ? AND fingerprint IS NOT NULL",
        [part],
      );
      for (const { test, body } of rows.filter((row) => !found.has(row.test))) {
        const excerpt = excerptOf(unsealed<EvidenceBody>(body).failure, needle);
        if (excerpt !== undefined) found.set(test, { project: run.project, runs: [run], excerpt });
      }
    }
  }
  return found;
}

async function matchesIn(sql: Sql, project: string, runs: StoredRun[], needle: string): Promise<Match[]> {
  const failures = await failuresWith(sql, runs, needle);
  const matches = (await testsOfProject(sql, project)).flatMap((known): Match | [] => {
    const isNamed = known.hash === needle || [known.id, known.name].some((text) => text.toLowerCase().includes(needle));
    const failure = failures.get(known.test);
    return isNamed ? { project, known, runs } : failure ? { ...failure, known } : [];
  });
  return matches.sort((left, right) => compareText(left.known.id, right.known.id));
}

async function describe(sql: Sql, page: Match[]): Promise<Findings["tests"]> {
  const described = new Map<Match, Findings["tests"][number]>();
  for (const [runs, matches] of Map.groupBy(page, (match) => match.runs)) {
    const timelines = await timelinesOf(sql, runs, matches.map(({ known }) => known.test));
    for (const match of matches) {
      const { project, known, excerpt } = match;
      const timeline = timelines.get(known.test) ?? [];
      const index = timeline.findIndex(Boolean);
      const [run, seen] = [runs[index], timeline[index]];
      described.set(match, {
        ...namesOf(known),
        project,
        matched: excerpt === undefined ? "name" : "failure",
        last_seen: run && seen
          ? { runId: run.id, outcome: OUTCOMES[seen.status], evidence: citationOf(run, known) }
          : null,
        ...(excerpt !== undefined && { excerpt }),
      });
    }
  }
  return page.flatMap((match) => described.get(match) ?? []);
}

export async function findTests(sql: Sql, question: FindQuestion): Promise<Findings> {
  const { query, branch, window } = question;
  const projects = await projectsIn(sql, question);
  let matches: Match[] = [];
  let searched = 0;
  for (const { project } of projects) {
    if (query === undefined) break;
    const runs = branch === undefined
      ? await selectRuns(sql, "WHERE project = ? ORDER BY ran_at DESC, id DESC LIMIT ?", [project, window])
      : await newestRuns(sql, { project, branch }, { limit: window });
    searched += runs.length;
    matches = matches.concat(await matchesIn(sql, project, runs, query.toLowerCase()));
  }
  return {
    projects,
    tests: await describe(sql, pageOf(matches, question)),
    total_tests: matches.length,
    searched_runs: searched,
    nextOffset: nextOffsetOf(matches.length, question),
  };
}
