import { EXIT } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { DiffResult } from "./shape.ts";

/** What `--strict` objects to beyond regressions, if anything. */
export function strictObjection({ silenced, findings, statuses = [], tests }: DiffResult): {
  exitCode: number;
  reason: string;
} | null {
  const addedFailing = findings.filter(({ rule }) => rule === "ADDED-FAILING").length;
  const reasons = [
    silenced.length > 0 && plural(silenced.length, "silenced test"),
    addedFailing > 0 && plural(addedFailing, "added failing test"),
  ].filter(Boolean);
  if (reasons.length > 0) return { exitCode: EXIT.negative, reason: reasons.join(" and ") };
  const unknown = new Set(tests?.unknown);
  const lost = statuses.filter(({ test, base }) => base === "fail" && unknown.has(test)).length;
  return lost > 0 ? { exitCode: EXIT.noAnswer, reason: `${plural(lost, "failing test")} with no new result` } : null;
}

export function exitCodeOf(result: DiffResult, strict: boolean): number {
  if (result.verdict === "REGRESSED") return EXIT.negative;
  const objection = strict ? strictObjection(result) : null;
  return objection?.exitCode ?? (result.verdict === "INCOMPLETE" ? EXIT.noAnswer : EXIT.good);
}
