import type { Counts } from "../../model/run.ts";
import { keepEnds, plural } from "../../model/text.ts";
import type { Evidence } from "../../sources/evidence.ts";
import { selectsSuite } from "../../sources/failures/selection.ts";
import { WANTED_CONFIDENCE } from "./repeats.ts";
import { type Judged, type Standing, STATES } from "./state.ts";

const TESTS_LISTED = 200;
const DETAILED_TESTS = 20;
const DIFF_CHARS = 2000;

export interface Verification {
  verdict: "FIXED" | "NOT_FIXED" | "REVIEW";
  summary: string;
  /** What ran. */
  scope: string;
  tests: Standing[];
  /** How many more tests there are than are listed. */
  omitted: number;
  /** Tests whose removal or edit was accepted. */
  accepted: string[];
  run_id: string | null;
  counts: Counts | null;
  warnings: string[];
}

export function nothingToVerify(root: string): Verification {
  const summary = `Nothing to verify: no failure is remembered in ${root}. Failures are remembered from the runs ` +
    "that testimony starts or triages there, or are taken from a report with `from` (--from).";
  const blank = { tests: [], omitted: 0, accepted: [], run_id: null, counts: null, warnings: [] };
  return { verdict: "REVIEW", summary, scope: "nothing was run", ...blank };
}

interface Findings {
  judged: Judged[];
  /** Those of them that were accepted. */
  intended: Judged[];
  doubts: string[];
  evidence: Evidence;
  args: string[];
}

/** Tests that share an edit show it once, and a long list has details only at its head. */
function listed(standings: Judged[]): Standing[] {
  const shown = new Map<string, string>();
  return standings.slice(0, TESTS_LISTED).map(({ test, state, detail, diff, repeats }, index) => {
    if (index >= DETAILED_TESTS) return { test, state, ...repeats && { repeats } };
    const twin = diff && shown.get(diff);
    if (diff && !twin) shown.set(diff, test);
    const edit = twin ? { detail: `It has the same edit as ${twin}.` } : diff && { diff: keepEnds(diff, DIFF_CHARS) };
    return { test, state, ...detail && { detail }, ...edit, ...repeats && { repeats } };
  });
}

export function conclude({ judged, intended, doubts, evidence: { run, run_id }, args }: Findings): Verification {
  const isIntended = new Set(intended);
  const standings = judged.flatMap((standing): Judged[] => {
    if (!isIntended.has(standing)) return [standing];
    return standing.state === "edited" ? [{ ...standing, state: "fixed", detail: "Its edit was accepted." }] : [];
  }).sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  const byState = Map.groupBy(standings, ({ state }) => state);

  const obstacles = [
    ...run.complete ? [] : ["The suite did not run to its end."],
    ...run.counts.passed + run.counts.failed === 0 && run.complete ? ["No test of the suite ran."] : [],
  ];
  const isUnsure = standings.some(({ repeats }) => repeats && repeats.confidence < WANTED_CONFIDENCE);
  const reservations = [...doubts, ...isUnsure ? ["A flaky test needs more repeats than the budget allowed."] : []];
  const isBroken = obstacles.length > 0 || standings.some(({ state }) => state !== "fixed" && state !== "edited");
  const verdict = isBroken ? "NOT_FIXED" : byState.has("edited") || reservations.length > 0 ? "REVIEW" : "FIXED";

  const tallies = [...byState].map(([state, { length }]) => `${length} ${state.replace("_", " ")}`);
  if (intended.length > 0) tallies.push(`${plural(intended.length, "change")} accepted`);
  const part = selectsSuite(args) ? ["the whole suite", ...args].join(" ") : `pytest ${args.join(" ")}`;
  return {
    verdict,
    summary: [`${tallies.join(", ") || "Nothing fails or is lost"}.`, ...obstacles, ...isBroken ? [] : reservations]
      .join(" "),
    scope: `the remembered failures, then ${part} (${plural(run.counts.total, "test")})`,
    tests: listed(standings),
    omitted: Math.max(0, standings.length - TESTS_LISTED),
    accepted: intended.slice(0, TESTS_LISTED).map(({ test }) => test),
    run_id,
    counts: run.counts,
    warnings: run.warnings,
  };
}
