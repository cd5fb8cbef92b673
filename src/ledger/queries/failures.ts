import { placeOf } from "../../analysis/frames.ts";
import { groupFailures } from "../../analysis/groups.ts";
import { isFailing, verdictOf } from "../../model/run.ts";
import { compareText, firstLine } from "../../model/text.ts";
import { citationOf, namesOf, OUTCOMES } from "../citations.ts";
import { loadResults } from "../evidence.ts";
import { observationsOf } from "../observations.ts";
import type { FailurePage } from "../results.ts";
import { findRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { inReportOrder } from "../stored-run.ts";
import { nextOffsetOf, pageOf, type Paging } from "./paging.ts";

const EXAMPLES = 3;

export async function failureGroups(sql: Sql, question: { runId: string } & Paging): Promise<FailurePage> {
  const run = await findRun(sql, question.runId);
  const failing = await loadResults(sql, inReportOrder((await observationsOf(sql, run)).filter(isFailing)));
  const stored = new Map(failing.map((entry) => [entry.result, entry]));
  const groups = groupFailures({ tests: [...stored.keys()] });
  return {
    runId: run.id,
    groups: pageOf(groups, question).map(({ fingerprint, error_type, message, location, tests }) => ({
      fingerprint,
      failureType: error_type ?? "",
      count: tests.length,
      message: message && firstLine(message),
      location: location && placeOf(location),
      examples: tests.flatMap((test) => stored.get(test) ?? [])
        .sort((left, right) => compareText(left.known.hash, right.known.hash))
        .slice(0, EXAMPLES)
        .map(({ known, result }) => ({
          ...namesOf(known),
          outcome: OUTCOMES[result.status],
          evidence: citationOf(run, known),
        })),
    })),
    totalGroups: groups.length,
    nextOffset: nextOffsetOf(groups.length, question),
    verdict: verdictOf(run),
    warnings: run.warnings,
  };
}
