import { plural } from "../../../model/text.ts";
import type { Style } from "../../../system/terminal.ts";
import { indent, labelled, placeText, warningLines } from "../../text.ts";
import type { Triage, TriageGroup } from "../triage/shape.ts";
import { provenanceLines, verdictLine } from "./heading.ts";

export function localsText(locals: Record<string, string> | undefined): string | undefined {
  return locals && Object.entries(locals).map(([name, value]) => `${name} = ${value}`).join("\n") || undefined;
}

function historyText(history: TriageGroup["history"]): string | undefined {
  if (!history) return undefined;
  const { status, since, or_earlier, new_tests, last_seen } = history;
  const run = (seen: NonNullable<typeof since>): string =>
    `run ${seen.run}${seen.commit ? ` (commit ${seen.commit.slice(0, 10)})` : ""}`;
  return [
    status + (since ? ` since ${run(since)}${or_earlier ? " or earlier" : ""}` : ""),
    ...new_tests ? [`new in ${plural(new_tests, "test")}`] : [],
    ...last_seen ? [`last seen in ${run(last_seen)}`] : [],
  ].join(", ");
}

export function groupText(group: TriageGroup, style: Style, root?: string): string {
  const { count, error_type, message, location, tests, example } = group;
  const [headline = "", ...more] = (message ?? "").split("\n");
  const cause = [error_type && style.red(error_type), headline].filter(Boolean).join(": ") || "no detail in the source";
  const rest = count > tests.length ? [`and ${count - tests.length} more`] : [];
  const body = [
    ...more,
    ...location ? [`at ${placeText(location, style, root)}`] : [],
    ...example?.source ? [example.source] : [],
    ...labelled("actual", example?.actual, style),
    ...labelled("expected", example?.expected, style),
    ...labelled("locals", localsText(example?.locals), style),
    ...labelled("called from", example?.called_from?.join("\n"), style),
    ...(["traceback", "stdout", "stderr", "log"] as const).flatMap((field) => labelled(field, example?.[field], style)),
    ...labelled("history", historyText(group.history), style),
    ...labelled(count === 1 ? "test" : "tests", [...tests, ...rest].join("\n"), style),
    style.dim(`group ${group.fingerprint}`),
  ];
  return `${style.bold(`${count} x`)} ${cause}\n${indent(body.join("\n"))}`;
}

function nextSteps({ run_id, counts, omitted, stale }: Triage, group?: string): string[] {
  const again = `testimony triage --run ${run_id}`;
  const more = omitted.next_offset === undefined ? [] : [
    group
      ? `More of this group: ${again} --group ${group} --offset ${omitted.next_offset}`
      : `${plural(omitted.groups, "group")} not shown: ${again} --offset ${omitted.next_offset}`,
  ];
  return [
    ...more,
    ...omitted.warnings ? [`${plural(omitted.warnings, "warning")} not shown: raise --max-chars`] : [],
    ...counts.failed > 0 ? [`One test in full: testimony show TEST --run ${run_id}`] : [],
    ...omitted.tests > 0 && !group ? ["A group's tests: add --group F to triage"] : [],
    ...stale ? ["To run pytest now: add --refresh"] : [],
  ];
}

export function triageText(triage: Triage, style: Style, { group }: { group?: string } = {}): string {
  const verdict = verdictLine(triage, style) + (triage.selection ? `, with ${triage.selection}` : "");
  return [
    [verdict, ...provenanceLines(triage, style), ...warningLines(triage.warnings, style)].join("\n"),
    ...triage.groups.map((shown) => groupText(shown, style, triage.root)),
    [...nextSteps(triage, group).map(style.dim), verdict].join("\n"),
  ].join("\n\n");
}
