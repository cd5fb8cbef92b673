// GitHub Actions workflow commands that mark the failing lines.
import { ownFrames, placeOf } from "../analysis/frames.ts";
import type { FailureGroup } from "../analysis/groups.ts";
import { parseNodeId } from "../model/node-id.ts";
import { type TestResult, verdictOf } from "../model/run.ts";
import { defuseCiCommands } from "../system/terminal.ts";
import type { Report } from "./report.ts";
import type { Repository } from "./repository.ts";
import { safeCause, safeLine, safeText } from "./safe-text.ts";
import { counted, doubtsOf, gateLabel, headline, number, VERDICT_LABELS, warningsOf } from "./wording.ts";

/** GitHub keeps 50 annotations for a job. It shows 10 of each level for a step, and the rest only in the log. */
export const MAX_ANNOTATIONS = 50;
const SHOWN_PER_LEVEL = 10;
const MESSAGE_CHARS = 1500;
const VALUE_CHARS = 400;
const TESTS_NAMED = 5;

interface Place {
  file?: string;
  line?: number | null;
}

interface Mark extends Place {
  level: "error" | "warning";
  tests: [TestResult, ...TestResult[]];
}

function percentEncode(text: string, characters: RegExp): string {
  return text.replace(characters, encodeURIComponent);
}

function command(level: string, { file, line }: Place, title: string, message: string): string {
  const properties = Object.entries({ file, line: file && line, title })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${percentEncode(defuseCiCommands(safeLine(String(value))), /[%\r\n:,]/g)}`);
  return `::${level} ${properties.join(",")}::${percentEncode(defuseCiCommands(message), /[%\r\n]/g)}`;
}

/** The deepest of the project's own frames that the repository has, or else where the test is defined. */
function placeOfTest(test: TestResult, repository: Repository): Place {
  const node = parseNodeId(test.id);
  const home = test.file ?? (node.file.endsWith(".py") ? node.file : null);
  const places = [...ownFrames(test.failure).toReversed(), ...(home ? [{ file: home, line: test.line }] : [])];
  for (const locate of [repository.find, repository.assume]) {
    for (const place of places) {
      const file = locate(place.file, test);
      if (file) return { file, line: place.line };
    }
  }
  return {};
}

function marksOf({ tests }: FailureGroup, excused: Set<string | null>, repository: Repository): Mark[] {
  const marks = new Map<string, Mark>();
  const places = new Map<string, Place>();
  for (const test of tests) {
    // Looking on the disk once for each distinct stack keeps a run with 100,000 failures quick.
    const stack = [test.module, test.file, test.class_name, test.line, test.failure?.frames.map(placeOf) ?? []].join();
    const place = places.get(stack) ?? placeOfTest(test, repository);
    if (test.failure?.frames.length) places.set(stack, place);
    const level = excused.has(test.id) ? "warning" : "error";
    const key = `${level} ${place.file} ${place.line}`;
    if (!marks.get(key)?.tests.push(test)) marks.set(key, { ...place, level, tests: [test] });
  }
  return [...marks.values()];
}

function annotationOf(mark: Mark): string {
  const [{ id, failure }, ...others] = mark.tests;
  const value = (label: string, text?: string | null): string[] =>
    typeof text === "string" ? [`${label}: ${safeText(text, VALUE_CHARS)}`] : [];
  const furtherLines = safeText(failure?.message?.trim() ?? "", MESSAGE_CHARS).split("\n").slice(1);
  const message = [
    safeCause(failure),
    ...furtherLines,
    ...value("expected", failure?.expected),
    ...value("actual", failure?.actual),
    ...others.slice(0, TESTS_NAMED).map((test) => `also: ${safeLine(test.id)}`),
    ...(others.length > TESTS_NAMED ? [`and ${number(others.length - TESTS_NAMED)} more`] : []),
  ];
  const title = safeLine(id, 200) + (others.length > 0 ? ` and ${counted(others.length, "other test")}` : "");
  return command(mark.level, mark, title, message.join("\n"));
}

/** What no failing line would show: a run that proves nothing, a gate that blocks, or a doubt. */
function runAnnotations(report: Report): string[] {
  const { run, groups, gate } = report;
  const verdict = verdictOf(run);
  const commands = [];
  if (!run.complete || (verdict !== "PASSED" && groups.length === 0)) {
    const message = safeText([`${headline(run, groups.length)}.`, ...warningsOf(report)].join("\n"), MESSAGE_CHARS);
    commands.push(command("error", {}, VERDICT_LABELS[run.complete ? verdict : "INCOMPLETE"].word, message));
  }
  if (gate?.exit_code) commands.push(command("error", {}, gateLabel(gate).word, safeText(gate.summary, MESSAGE_CHARS)));
  const doubts = doubtsOf(report).join("\n");
  if (doubts) commands.push(command("warning", {}, "Doubtful results", safeText(doubts, MESSAGE_CHARS)));
  return commands;
}

export function renderAnnotations(report: Report, repository: Repository): string[] {
  const decisions = report.gate?.decisions ?? [];
  const excused = new Set(decisions.map(({ test }) => test));
  for (const { test, blocks } of decisions) if (blocks) excused.delete(test);
  // One line of every cause comes before the second line of any.
  const marks = report.groups
    .flatMap((group) => marksOf(group, excused, repository).map((mark, turn) => ({ ...mark, turn })))
    .sort((a, b) => Number(a.level === "warning") - Number(b.level === "warning") || a.turn - b.turn);
  const commands = runAnnotations(report);
  const printed = marks.slice(0, MAX_ANNOTATIONS - commands.length - 1);
  for (const mark of printed) commands.push(annotationOf(mark));
  if (commands.length > SHOWN_PER_LEVEL) {
    const message =
      `Tests failed at ${counted(marks.length, "place")}. This step's log has ${printed.length} of them, ` +
      `GitHub marks at most ${SHOWN_PER_LEVEL} errors a step, and the job summary has the causes.`;
    commands.push(command("notice", {}, "More failures", message));
  }
  return commands;
}
