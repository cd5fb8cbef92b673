import { compareText } from "../../model/text.ts";
import type { ValuePath } from "../values.ts";

/**
 * `unset` is a variable that this environment lacks: a warning in validation, an error in a run.
 * `unsupported` is an error that, inside a test, stops only a run that selects that test.
 */
export type Level = "error" | "warning" | "unset" | "unsupported";

export interface Problem {
  file: string;
  line: number;
  at: ValuePath;
  level: Level;
  message: string;
}

export type Report = (at: ValuePath, message: string, level?: Level) => void;

export function isError({ level }: Problem): boolean {
  return level === "error" || level === "unsupported";
}

function formatPath(at: ValuePath): string {
  return at.map((key, index) => typeof key === "number" ? `[${key}]` : (index ? "." : "") + String(key)).join("");
}

/** One line each, in file order. The cases of one test would otherwise repeat its problems. */
export function formatProblems(problems: Problem[], countsAsError = isError): string[] {
  const lines = problems.toSorted((a, b) => compareText(a.file, b.file) || a.line - b.line).map((problem) => {
    const place = problem.at.length > 0 ? `${formatPath(problem.at)}: ` : "";
    return `${problem.file}:${problem.line}: ${countsAsError(problem) ? "" : "warning: "}${place}${problem.message}`;
  });
  return [...new Set(lines)];
}
