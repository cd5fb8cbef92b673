// What the readers of whole documents share.
import { isFailing, makeRun, type Run, type Status, type TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";
import { ExpectedError } from "../../model/errors.ts";
import type { XmlElement } from "./tree.ts";
import { present } from "./values.ts";

/** A word that is not in the table is refused: guessing could turn a failure into a pass. */
export function statusIn(table: Record<string, Status>, word: string, element: XmlElement): Status {
  const status = Object.entries(table).find(([known]) => known.toLowerCase() === word.trim().toLowerCase())?.[1];
  if (status) return status;
  const finding = `The test at line ${element.line} has the unknown result "${firstLine(word, 60)}".`;
  throw new ExpectedError("UnreadableReportError", `${finding} Known results: ${Object.keys(table).join(", ")}.`);
}

export interface Summary extends Pick<Run, "format" | "runner" | "started_at" | "duration_ms"> {
  /** The report's own summary says that the run failed. */
  failed: boolean;
  /** Reasons to take the run as incomplete. */
  doubts?: string[];
}

export function runOf(tests: TestResult[], { format, failed, doubts = [], ...facts }: Summary): Run {
  const unexplained = failed && doubts.length === 0 && !tests.some(isFailing);
  const warnings = unexplained ? ["The report's summary counts a failure that no test shows."] : doubts;
  return makeRun({ format, tests, complete: warnings.length === 0, warnings, ...present(facts) });
}
