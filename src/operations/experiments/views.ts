import type { Verification } from "../../experiments/verify/verdict.ts";
import type { Style } from "../../system/terminal.ts";
import { indent, warningLines } from "../text.ts";

function colouredDiff(diff: string, style: Style): string {
  const paint = (line: string): string =>
    /^(?:---|\+\+\+|@@) /.test(line) ? style.dim(line) : line.startsWith("+") ? style.green(line) : style.red(line);
  return diff.replace(/^[-+@].*/gm, paint);
}

export function verificationText(result: Verification, style: Style): string {
  const { verdict, summary, scope, tests, omitted, accepted, run_id, warnings } = result;
  const colour = verdict === "FIXED" ? style.green : verdict === "NOT_FIXED" ? style.red : style.yellow;
  const headline = `${style.bold(colour(verdict))}  ${summary}`;
  if (run_id === null) return [...warningLines(warnings, style), headline].join("\n");
  const entries = tests.flatMap(({ test, state, detail, diff }) => [
    `  ${(state === "fixed" ? style.green : state === "edited" ? style.yellow : style.red)(state.padEnd(13))}  ${test}`,
    ...[detail, diff && colouredDiff(diff, style)].flatMap((text) => text ? indent(text, "      ") : []),
  ]);
  const acceptable = tests.some(({ state }) => state === "edited" || state === "missing" || state === "skipped");
  return [
    headline,
    style.dim(`Ran ${scope}, as run ${run_id}.`),
    "",
    ...entries,
    ...omitted > 0 ? [`  and ${omitted} more`] : [],
    ...accepted.map((test) => `  ${style.dim("accepted".padEnd(13))}  ${test}`),
    ...warningLines(warnings, style),
    "",
    ...acceptable ? [style.dim("If a removal or an edit is intended: testimony verify --accept TEST")] : [],
    headline,
  ].join("\n");
}
