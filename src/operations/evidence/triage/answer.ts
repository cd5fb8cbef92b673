import type { FailureGroup } from "../../../analysis/groups.ts";
import { isExpected } from "../../../model/errors.ts";
import { firstLine } from "../../../model/text.ts";
import { type Evidence, withWarnings } from "../../../sources/evidence.ts";
import type { Context } from "../../operation.ts";
import { noTestsAdvice } from "../gather.ts";
import { fitTriage, type Selection, type Trimmings } from "./fit.ts";
import type { Triage } from "./shape.ts";

const DIED_IN_NAMED = 10;

function remarksOn(evidence: Evidence): string[] {
  const { counts, complete } = evidence.run;
  if (counts.total > 0 && counts.skipped === counts.total) {
    return ["Every test was skipped, so nothing was shown to work."];
  }
  return counts.total === 0 && complete && evidence.pytest ? [`NoTestsCollectedError: ${noTestsAdvice(evidence)}`] : [];
}

/** What only a run that we started can tell, where there is something to tell. */
function factsOf({ pytest }: Evidence): Partial<Triage> {
  if (!pytest) return {};
  const { args, addopts = "", exit_code, timed_out, died_in, not_run } = pytest;
  return {
    exit_code,
    selection: firstLine([addopts, ...args].join(" ").trim()) || undefined,
    timed_out: timed_out || undefined,
    died_in: died_in.length > 0 ? died_in.slice(0, DIED_IN_NAMED) : undefined,
    not_run: not_run || undefined,
  };
}

/** A ledger that cannot be read must not keep the failures from being shown. */
async function historyOf(
  groups: FailureGroup[],
  evidence: Evidence,
  context: Context,
): ReturnType<Trimmings["history"]> {
  if (groups.length === 0) return { marks: [], warnings: [] };
  const { historyOfGroups } = await import("../../../ledger/group-history.ts");
  const { settings: { db }, confinedTo, signal } = context;
  const cwd = db || evidence.named ? context.cwd : evidence.root ?? context.cwd;
  try {
    const place = { db, cwd, confinedTo, signal, root: evidence.run.root, runId: evidence.ledger_run };
    return { marks: await historyOfGroups(groups, place) ?? [], warnings: [] };
  } catch (error) {
    if (!isExpected(error)) throw error;
    return { marks: [], warnings: [`The groups have no history. ${error.name}: ${error.message}`] };
  }
}

export function answerTriage(evidence: Evidence, selection: Selection, context: Context): Promise<Triage> {
  return fitTriage(withWarnings(evidence, remarksOn(evidence)), selection, {
    cwd: context.cwd,
    fields: factsOf(evidence),
    history: (groups) => historyOf(groups, evidence, context),
  });
}
