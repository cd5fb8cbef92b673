// The summary for a pull request. It is filled in order of importance until the room is used, and counts the rest.
import { Buffer } from "node:buffer";
import { placeOf } from "../analysis/frames.ts";
import type { FailureGroup } from "../analysis/groups.ts";
import { redact } from "../analysis/redact.ts";
import type { Failure } from "../model/run.ts";
import { code, codeBlock, prose } from "./markdown-text.ts";
import { type Changes, changesByKind, type Gate, type History, type Report } from "./report.ts";
import { safeCause, safeText } from "./safe-text.ts";
import { diffValues } from "./value-diff.ts";
import * as words from "./wording.ts";

/** GitHub's limit for a comment is in characters. Bytes are never fewer, however those are counted. */
export const MARKDOWN_BYTES = 65_536;
/** Each list is cut to its share, so that together they leave about half of the room to the failures. */
const LIST_BYTES = 1_800;
const LIST_ITEMS = 20;
const GROUPS_IN_FULL = 10;
const TESTS_PER_GROUP = 5;
const DIFF_ROWS = 30;
const DIFF_ROW_CHARS = 400;
const QUOTE_CHARS = 1_500;

const EMOJI: Record<words.Tone, string> = { good: "✅", bad: "❌", warn: "⚠️", quiet: "" };
const DIFF_SIGNS = { expected: "-", actual: "+", same: " ", folded: "#" } as const;

/** Renders as many of the items as fit. */
function within<Item>(bytes: number, items: Item[], render: (item: Item) => string): string[] {
  const kept: string[] = [];
  for (const item of items) {
    const text = render(item);
    bytes -= Buffer.byteLength(text) + "\n\n".length;
    if (bytes < 0) break;
    kept.push(text);
  }
  return kept;
}

function list<Item>(items: Item[], render: (item: Item) => string, most = LIST_ITEMS): string {
  const lines = within(LIST_BYTES, items.slice(0, most), (item) => `- ${render(item)}`);
  if (lines.length < items.length) lines.push(`- and ${words.number(items.length - lines.length)} more`);
  return lines.join("\n");
}

function folded(summary: string, content: string): string {
  return `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;
}

function listSection<Item>(heading: string, items: Item[], render: (item: Item) => string, open = true): string[] {
  if (items.length === 0) return [];
  const title = `${heading} (${words.number(items.length)})`;
  return [open ? `**${title}**\n\n${list(items, render)}` : folded(title, list(items, render))];
}

function diffBlock(expected: string, actual: string): string {
  const rows = diffValues(redact(expected), redact(actual));
  const lines = rows.slice(0, DIFF_ROWS).map(({ kind, spans }) =>
    `${DIFF_SIGNS[kind]} ${safeText(spans.map(({ text }) => text).join(""), DIFF_ROW_CHARS)}`
  );
  if (rows.length > lines.length) lines.push(`# and ${words.counted(rows.length - lines.length, "more line")}`);
  return codeBlock(["@@ - expected, + actual @@", ...lines].join("\n"), "diff");
}

function evidenceBlocks({ expected, actual, message, traceback }: Failure): string[] {
  const blocks = [];
  if (expected !== null && actual !== null) blocks.push(diffBlock(expected, actual));
  else if (message?.trim().includes("\n")) blocks.push(codeBlock(safeText(message.trim(), QUOTE_CHARS)));
  if (traceback?.trim() && traceback.trim() !== message?.trim()) {
    blocks.push(folded("Traceback", codeBlock(safeText(traceback.trimEnd(), QUOTE_CHARS))));
  }
  return blocks;
}

function groupLine({ tests, location }: FailureGroup): string {
  return words.counted(tests.length, "test") + (location ? ` at ${code(placeOf(location))}` : "");
}

function groupInFull(group: FailureGroup): string {
  const { failure } = group.tests[0];
  return [
    `#### ${code(safeCause(group))}`,
    `${groupLine(group)}:`,
    list(group.tests, ({ id }) => code(id), TESTS_PER_GROUP),
    ...(failure ? evidenceBlocks(failure) : []),
  ].join("\n\n");
}

function failureSections(groups: FailureGroup[], bytes: number): string[] {
  if (groups.length === 0) return [];
  const full = within(bytes * 0.7, groups.slice(0, GROUPS_IN_FULL), groupInFull);
  const brief = within(
    bytes - Buffer.byteLength(full.join("\n\n")),
    groups.slice(full.length),
    (group) => `- ${code(safeCause(group))}: ${groupLine(group)}, first ${code(group.tests[0].id)}`,
  );
  const leftOut = groups.slice(full.length + brief.length);
  const testsLeftOut = leftOut.reduce((sum, { tests }) => sum + tests.length, 0);
  return [
    "### Failures by cause",
    ...full,
    brief.length > 0 && folded(words.counted(brief.length, "more cause"), brief.join("\n")),
    leftOut.length > 0 && `**Left out to fit: ${words.counted(leftOut.length, "more cause")}, ` +
      `with ${words.counted(testsLeftOut, "failing test")}.** The HTML report has them all.`,
  ].filter((section) => section !== false);
}

function gateSections(gate: Gate): string[] {
  const { word, tone } = words.gateLabel(gate);
  const section = (heading: string, blocking: boolean): string[] =>
    listSection(
      heading,
      gate.decisions.filter(({ blocks }) => blocks === blocking),
      ({ test, reason }) => (test === null ? "" : `${code(test)}: `) + prose(reason),
      blocking,
    );
  return [
    `### ${EMOJI[tone]} ${word}`,
    prose(gate.summary),
    ...listSection("Warnings", gate.warnings ?? [], prose),
    ...section("Blocking", true),
    ...section("Reported without blocking", false),
  ];
}

function changeSections(changes: Changes): string[] {
  return [
    `### Since ${code(changes.base)}`,
    ...listSection("Warnings", changes.warnings, prose),
    ...(changes.tests.length === 0 ? ["No test changed its status."] : []),
    ...changesByKind(changes).flatMap(([kind, tests]) => {
      const { heading, tone } = words.CHANGE_LABELS[kind];
      return listSection(
        heading,
        tests,
        (change) => `${code(change.test)}: ${words.transition(change)}`,
        tone !== "quiet",
      );
    }),
  ];
}

function historySections({ flaky, slower }: History): string[] {
  return [
    ...listSection("Flaky in recent runs", flaky, ({ test }) => code(test), false),
    ...listSection("Slower than usual", slower, (test) => `${code(test.test)}: ${words.slowdown(test)}`, false),
  ];
}

export function renderMarkdown(report: Report): string {
  const { run, groups, gate, changes, history } = report;
  const { word, tone } = words.leadLabel(report);
  const retried = run.tests.filter(({ status, retries }) => status === "passed" && retries > 0);
  const opening = [
    `## ${EMOJI[tone]} ${word}: ${words.headline(run, groups.length)}`,
    `**${words.countsLine(run.counts)}** · ${prose([report.title, ...words.notesOf(report)].join(" · "))}`,
    ...listSection("Warnings", words.warningsOf(report), prose),
    ...(gate ? gateSections(gate) : []),
  ];
  const closing = [
    ...(changes ? changeSections(changes) : []),
    ...listSection("Passed only on retry", retried, ({ id }) => code(id), false),
    ...(history ? historySections(history) : []),
  ];
  const headingsAndCounts = 500;
  const room = MARKDOWN_BYTES - Buffer.byteLength([...opening, ...closing].join("\n\n")) - headingsAndCounts;
  return `${[...opening, ...failureSections(groups, room), ...closing].join("\n\n")}\n`;
}
