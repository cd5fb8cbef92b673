// Joins what the headings, the summary and the progress each know about a session's failures.
import { isTestModule, parseNodeId } from "../../../model/node-id.ts";
import type { Failure } from "../../../model/run.ts";
import { describePythonFailure } from "../failure.ts";
import type { PhaseReport } from "../fold.ts";
import { isSugar } from "./blocks.ts";
import type { Closing } from "./closing.ts";
import { type Entry, readBody, readEntries } from "./entries.ts";
import { readHeader } from "./header.ts";
import type { Layout } from "./layout.ts";
import { readLineStyle } from "./line-style.ts";
import type { Mention } from "./summary.ts";
import { idFrom, SESSION_TITLE, titleOf } from "./titles.ts";

/** A conftest.py that cannot be loaded has no heading to lose, and neither has a failure under `--tb=line`. */
const NO_CUT_ENTRY = / while loading conftest |^\S{1,1000}:\d+: (?:assert |[\w.]{1,200}: )/m;

export interface FailureReport extends PhaseReport {
  /** The id is only the failure's title, which another test may share. */
  untitled?: boolean;
}

export function readFailures(layout: Layout, closing?: Closing): FailureReport[] {
  const mentions = failingMentions(layout);
  const entries = readEntries(layout, mentions, closing);
  if (entries.every(({ isError }) => isError)) {
    for (const entry of readLineStyle(layout.report, mentions, closing !== undefined)) entries.push(entry);
  }
  if (!layout.started) addCutEntry(entries, mentions, layout);
  const byMention = new Map(entries.map((entry) => [entry.mention, entry]));
  const announced = closing ? closing.failed + closing.errors : Infinity;
  // A message of several lines can imitate lines of the summary.
  const isInvented = (mention: Mention) => entries.length >= announced && !byMention.has(mention);
  const named = mentions.filter((mention) => !isInvented(mention)).map((mention) => {
    const entry = byMention.get(mention);
    return entry ? reportOf(entry, mention.id, mention) : withoutEntry(mention);
  });
  return withTeardownsJoined([...named, ...unnamedReports(entries, layout)]);
}

/** An error in teardown with only a title belongs to the one failed test of that title, if there is one. */
function withTeardownsJoined(reports: FailureReport[]): FailureReport[] {
  const isLoose = ({ untitled, phase }: FailureReport) => untitled && phase === "teardown";
  if (!reports.some(isLoose)) return reports;
  const failed = Map.groupBy(
    reports.filter(({ untitled, phase }) => !untitled && phase === "call"),
    ({ id }) => titleOf(id),
  );
  return reports.map((report) => {
    const [test, namesake] = isLoose(report) ? failed.get(report.id) ?? [] : [];
    return test && !namesake ? { ...report, id: test.id, untitled: false } : report;
  });
}

/** The summary may list only failures or only errors, or be cut off. A verbose progress names them all. */
function failingMentions({ summary, progress }: Layout): Mention[] {
  return (["failed", "error"] as const).flatMap((outcome) => {
    const listed = summary.filter((mention) => mention.outcome === outcome);
    const shown = progress.named.filter((report) => report.outcome === outcome);
    const ids = new Set(listed.map(({ id }) => id));
    return [...listed, ...shown.filter(({ id }) => !ids.has(id))];
  });
}

function describe(text: string, mention?: Mention): Failure {
  const failure = describePythonFailure({ text, message: mention?.message });
  // What the summary left of a class's name is no message.
  const isStub = failure.message === "..." ||
    (!failure.error_type && /^[\w.]{0,200}\.\.\.$/.test(failure.message ?? ""));
  return isStub ? { ...failure, message: null } : failure;
}

function withoutEntry(mention: Mention): FailureReport {
  const isModule = mention.outcome === "error" && !mention.id.includes("::");
  const failure = mention.message ? describe("", mention) : undefined;
  return { ...mention, id: mention.id || SESSION_TITLE, failure, phase: isModule ? "collect" : undefined };
}

function reportOf(entry: Entry, id: string, mention?: Mention): FailureReport {
  const failure = describe(entry.text, mention);
  const worker = /^\[(gw\d+)\] /.exec(entry.text)?.[1];
  const outcome = entry.isError ? "error" : "failed";
  // A conftest.py that cannot be loaded fails the collection of the session itself.
  const named = id && id !== SESSION_TITLE ? id : failure.frames.find(({ library }) => !library)?.file ?? SESSION_TITLE;
  const subtest = entry.subtest ?? mention?.subtest;
  return { id: named, outcome, phase: entry.phase, subtest, failure, output: entry.output, details: { worker } };
}

/** Without a line that names it, a failure's file follows from the order of the progress, or from its traceback. */
function unnamedReports(entries: Entry[], { progress, started, running }: Layout): FailureReport[] {
  const hasLetter = (entry: Entry) => entry.phase !== "collect" && entry.subtest === undefined;
  const lettersOf = (isError: boolean) =>
    entries.filter((entry) => hasLetter(entry) && entry.isError === isError).length;
  // The classic style shows no measure, so there the letters count only if there is one for each entry.
  const isAccounted = progress.files.failed.length === lettersOf(false) &&
    progress.files.errors.length === lettersOf(true);
  const isInOrder = started && (progress.measured || isAccounted) && !running.some(isSugar);
  const { root } = readHeader(running[0]);
  const places = { failed: 0, errors: 0 };
  return entries.flatMap((entry) => {
    const kind = entry.isError ? "errors" : "failed";
    const lettered = hasLetter(entry) && isInOrder ? progress.files[kind][places[kind]++] : undefined;
    if (entry.mention) return [];
    const report = reportOf(entry, entry.title);
    if (entry.phase === "collect") return report;
    const file = /:\d+$|^\[/.test(entry.title)
      ? undefined
      : lettered ?? fromRoot(definingFile(entry, report.failure), root);
    return file ? { ...report, id: idFrom(file, entry.title, entry.isDoctest) } : { ...report, untitled: true };
  });
}

function fromRoot(file: string | undefined, root: string | undefined): string | undefined {
  return root && file?.startsWith(root) && /[\\/]/.test(file.charAt(root.length)) ? file.slice(root.length + 1) : file;
}

function definingFile({ title, isDoctest, isError }: Entry, failure?: Failure): string | undefined {
  const name = parseNodeId(idFrom("", title, false)).scopes.at(-1);
  const frames = failure?.frames ?? [];
  const frame = isDoctest ? frames[0] : frames.find((frame) => frame.function === name);
  // Where pytest shows no `def`, as in a pasted excerpt, a test's traceback still starts in its own file.
  const [first] = frames;
  const [, fileName = ""] = /([^\\/]{1,255})$/.exec(first?.file.slice(-255) ?? "") ?? [];
  // A fixture that a test module defines serves only that module's tests.
  const isOwn = first?.function ? isError && isTestModule(fileName) : /test.{0,255}\.py$/.test(fileName);
  return (frame ?? (isOwn ? first : undefined))?.file;
}

/** A log that was cut at the top may start in the middle of a failure. */
function addCutEntry(entries: Entry[], mentions: Mention[], { running, report }: Layout): void {
  const [first] = running;
  if (!first || !/^E {3}/m.test(first.text) || NO_CUT_ENTRY.test(first.text)) return;
  const headed = report.findIndex((block) => block.kind === "heading" || block.kind === "banner");
  const body = readBody([...running, ...report.slice(0, headed < 0 ? undefined : headed)]);
  const { error_type, frames } = describePythonFailure({ text: body.text });
  const following = entries[0]?.mention ? mentions.indexOf(entries[0].mention) : mentions.findLastIndex(isFailed) + 1;
  const mention = report[headed]?.title === "FAILURES" ? undefined : mentions[following - 1];
  const cut = { ...body, phase: "call", isError: false, isDoctest: false } as const;
  if (mention && isFailed(mention) && error_type) {
    const stated = describePythonFailure({ message: mention.message }).error_type;
    if (stated === error_type || stated === null) entries.push({ ...cut, title: "", mention });
  } else if (mentions.length + entries.length === 0 && error_type) {
    entries.push({ ...cut, title: frames.find((frame) => frame.function)?.function ?? "unknown test" });
  }
}

function isFailed({ outcome }: Mention): boolean {
  return outcome === "failed";
}
