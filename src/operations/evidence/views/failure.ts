import type { Style } from "../../../system/terminal.ts";
import { indent, labelled, placeText, warningLines } from "../../text.ts";
import type { TestFailure } from "../get-test-failure.ts";
import { provenanceLines } from "./heading.ts";
import { localsText } from "./triage.ts";

export function failureText(failure: TestFailure, style: Style): string {
  const { nodeid, outcome, error_type, message, stale, location, root } = failure;
  const verdict = `${style.bold(style.red(outcome.toUpperCase()))}${stale ? style.yellow(" (STALE)") : ""}: ${nodeid}`;
  const frames = failure.frames.flatMap(({ locals, ...frame }) =>
    labelled(`locals at ${placeText(frame, style, root)}`, localsText(locals), style)
  );
  const sections = [
    [verdict, ...provenanceLines(failure, style), ...warningLines(failure.warnings, style)],
    [
      [error_type && style.red(error_type), message].filter(Boolean).join(": "),
      ...location ? [`at ${placeText(location, style, root)}`] : [],
      ...failure.source_lines ? [indent(failure.source_lines)] : [],
      ...labelled("actual", failure.actual, style),
      ...labelled("expected", failure.expected, style),
    ],
    frames,
    ...(["traceback", "stdout", "stderr", "log"] as const).map((field) =>
      labelled(field, failure[field]?.trimEnd(), style)
    ),
    [verdict],
  ];
  return sections.map((lines) => lines.join("\n")).filter(Boolean).join("\n\n");
}
