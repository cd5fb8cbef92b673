import type { Experiment, Finding } from "../../experiments/investigate/finding.ts";
import type { Investigation } from "../../experiments/investigate/investigate.ts";
import type { Verification } from "../../experiments/verify/verdict.ts";
import type { Style } from "../../system/terminal.ts";
import { indent, labelled, placeText, warningLines } from "../text.ts";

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
  const acceptable = tests.some(({ state }) => ["edited", "missing", "skipped", "not_run"].includes(state));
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

function experimentLine({ setup, passed, failed, other, other_outcome }: Experiment): string {
  const counts = [
    passed && `${passed} passed`,
    failed && `${failed} failed`,
    other && `${other} other (${other_outcome})`,
  ];
  return `${setup}: ${counts.filter(Boolean).join(", ")}`;
}

function findingText(finding: Finding, root: string, style: Style): string {
  const { test, verdict, summary, failure, culprits, first_bad_commit, polluters, reproduce, experiments } = finding;
  const lines = [
    ...labelled("failure", failure, style),
    summary,
    ...culprits.flatMap(({ file, start_line, diff, prerequisite }) => [
      placeText({ file, line: start_line }, style, root) +
      (prerequisite ? style.dim("  (needed to get that far)") : ""),
      indent(colouredDiff(diff, style)),
    ]),
    ...labelled("first bad commit", first_bad_commit, style),
    ...labelled("polluters", polluters.join("\n") || null, style),
    ...labelled("reproduce", reproduce, style),
    ...labelled("experiments", experiments.map((each) => style.dim(experimentLine(each))).join("\n") || null, style),
  ];
  const colour = verdict === "undetermined" ? style.yellow : style.cyan;
  return `${style.bold(colour(verdict))}  ${test}\n${indent(lines.join("\n"))}\n`;
}

export function investigationText({ summary, root, findings, omitted, warnings }: Investigation, style: Style): string {
  if (findings.length === 0) return summary;
  return [
    `${style.bold(summary)}\n`,
    ...findings.map((finding) => findingText(finding, root, style)),
    ...labelled("not investigated", omitted.tests.join("\n") || null, style),
    ...warningLines(warnings, style),
    style.bold(summary),
  ].join("\n");
}
