import { firstLine } from "../../../model/text.ts";
import { type Evidence, withWarnings } from "../../../sources/evidence.ts";
import type { Context } from "../../operation.ts";
import { noTestsAdvice } from "../gather.ts";
import { fitTriage, type Selection } from "./fit.ts";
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
  const { args, exit_code, timed_out, died_in, not_run } = pytest;
  return {
    exit_code,
    selection: args.length > 0 ? firstLine(args.join(" ")) : undefined,
    timed_out: timed_out || undefined,
    died_in: died_in.length > 0 ? died_in.slice(0, DIED_IN_NAMED) : undefined,
    not_run: not_run || undefined,
  };
}

export function answerTriage(evidence: Evidence, selection: Selection, context: Context): Promise<Triage> {
  const remarked = withWarnings(evidence, remarksOn(evidence));
  return fitTriage(remarked, selection, { cwd: context.cwd, fields: factsOf(evidence) });
}
