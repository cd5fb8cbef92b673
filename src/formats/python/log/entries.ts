// Chooses the headings that pytest wrote itself, and gives each the text that belongs to it. Captured output is
// verbatim, so a heading below it is believed only as far as the summary, or else its looks, bear it out.
import type { Output } from "../fold.ts";
import { type Block, CAPTURED, isCaptured, isSugar, wholeText } from "./blocks.ts";
import type { Closing } from "./closing.ts";
import { imitatedBlocks } from "./imitation.ts";
import type { Layout } from "./layout.ts";
import { isReportBanner, showsTraceback } from "./sessions.ts";
import type { Mention } from "./summary.ts";
import { type Heading, parseHeading, titleOf } from "./titles.ts";

export interface Entry extends Heading {
  isDoctest: boolean;
  text: string;
  output: Partial<Output>;
  /** The line of the summary or of the progress that names this failure. */
  mention?: Mention;
}

interface Candidate {
  index: number;
  block: Block;
  heading: ReturnType<typeof parseHeading>;
  key: string;
}

const PLUGIN_SECTION =
  /^(?:generated (?:xml|report log) file|JSON report$|coverage: |Generated html report|benchmark\b)/;
const CRASHED_WORKER = /^worker '\w+' crashed while running (['"])(.+)\1$/m;
const SUGAR_PROGRESS = /^ .{0,1000} \d{1,3}% [█▉▊▋▌▍▎▏ ]*$|^\[gw\d+\] [A-Z]+ /m;
const INSTAFAIL_PROGRESS =
  /^(?:[^\s:]{1,400}\.py [.FEsxX]{1,400}(?: {1,400}\[[ \d]{3}%\])?|[.FEsxX]{0,400} {1,400}\[[ \d]{3}%\])$/m;

function keyOf(title: string, isError: boolean): string {
  return `${isError ? "E" : "F"} ${title}`;
}

export function queuesBy<T>(items: T[], key: (item: T) => string): Map<string, T[]> {
  // Each list is reversed, so that `pop` takes its items in order.
  return Map.groupBy(items.toReversed(), key);
}

export function readEntries(layout: Layout, mentions: Mention[], closing?: Closing): Entry[] {
  const { report } = layout;
  const waiting = queuesBy(mentions, ({ id, outcome }) => keyOf(titleOf(id), outcome === "error"));
  const candidates = candidatesIn(report, waiting);
  const remaining = queuesBy(candidates, ({ key }) => key);
  // Of several tests with one title, it is the first whose headings a cut at the top has taken.
  for (const [key, queue] of layout.started || layout.progress.began ? [] : waiting) {
    queue.length = Math.min(queue.length, remaining.get(key)?.length ?? queue.length);
  }
  const imitated = imitatedBlocks(report, closing !== undefined);
  const announced = closing ? closing.failed + closing.errors : Infinity;
  const hasVacancy = mentions.length < announced || [...waiting.keys()].some((key) => !remaining.has(key));
  const hasSurplus = candidates.filter(({ index }) => !imitated.has(index)).length > announced;
  const firstCaptured = report.findIndex(isCaptured);
  const width = widthOf(report.find((block) => isReportBanner(block) || isCaptured(block)));
  const failuresEnd = report.findIndex((block, index) => endsFailures(block) && !imitated.has(index));
  const passesStart = report.findIndex((block, index) =>
    /^(?:X?PASSES|XFAILURES)$/.test(block.title) && !imitated.has(index)
  );

  const chosen: (Candidate & { mention?: Mention })[] = [];
  for (const candidate of candidates) {
    const { index, block, key } = candidate;
    const alike = remaining.get(key) ?? [];
    const queue = waiting.get(key) ?? [];
    const isExposed = firstCaptured >= 0 && index > firstCaptured && !isSugar(block);
    const isOdd = (widthOf(block) !== width && !/^\S \S/.test(block.rule)) || (hasSurplus && !showsTraceback(block));
    const isDoubtful = isExposed && (imitated.has(index) || isOdd);
    const isPastFailures = (passesStart >= 0 && index > passesStart) ||
      (failuresEnd >= 0 && index > failuresEnd && !showsTraceback(block));
    if (queue.length > 0 && (!isDoubtful || alike.length <= queue.length)) {
      chosen.push({ ...candidate, mention: queue.pop() });
    } else if (hasVacancy && !isDoubtful && !isPastFailures) chosen.push(candidate);
    alike.pop();
  }
  // With `--tb=line` no heading follows the last error, whose captured output would run on through the failures.
  const hasFailures = closing ? closing.failed > 0 : mentions.some(({ outcome }) => outcome === "failed");
  const failuresStart = report.findLastIndex((block, index) =>
    hasFailures && block.kind === "banner" && block.title === "FAILURES" && !imitated.has(index)
  );
  // pytest-instafail prints each failure amid the progress, under no banner.
  const progress = layout.started && report[0]?.kind === "heading" ? INSTAFAIL_PROGRESS : undefined;
  const entries = chosen.map(({ index, heading, mention }, place) => {
    const next = chosen[place + 1]?.index ?? (heading.isError && failuresStart > index ? failuresStart : undefined);
    return {
      ...heading,
      mention,
      ...readBody(report.slice(index, next ?? endOfEntries(report, index, imitated)), progress),
    };
  });
  pairLeftovers(entries, mentions);
  return mentions.length < announced ? entries : entries.filter(({ mention }) => mention);
}

function candidatesIn(report: Block[], waiting: Map<string, Mention[]>): Candidate[] {
  const sugared = report.some(isSugar);
  return report.flatMap((block, index) => {
    if (block.kind !== "heading" || isSugar(block) !== sugared) return [];
    const heading = parseHeading(block.title, (title) => waiting.has(keyOf(title, false)));
    // A dead worker's heading is only the file.
    const crashedIn = block.text.length < 4000 ? CRASHED_WORKER.exec(block.text)?.[2] : undefined;
    if (crashedIn) heading.title = titleOf(crashedIn);
    // pytest-sugar's summary calls the errors of fixtures FAILED.
    const isError = sugared ? heading.phase === "collect" : heading.isError;
    return { index, block, heading, key: keyOf(heading.title, isError) };
  });
}

function widthOf(block?: Block): number {
  return [...block?.rule.slice(0, 2000) ?? ""].length;
}

function endsFailures(block: Block): boolean {
  return (isReportBanner(block) && block.title !== "ERRORS" && block.title !== "FAILURES") ||
    (block.kind === "section" && PLUGIN_SECTION.test(block.title)) ||
    (block.kind === "stop" && /^(?:stopping after|Interrupted|KeyboardInterrupt|xdist\.|_pytest\.)/.test(block.title));
}

/** The index of the first block after `start` that pytest prints below the entries. */
export function endOfEntries(report: Block[], start: number, imitated: Set<number>): number {
  let captured = false;
  const end = report.findIndex((block, index) => {
    if (index <= start || imitated.has(index)) return false;
    captured ||= isCaptured(block);
    return endsFailures(block) || (!captured && block.kind === "banner");
  });
  return end < 0 ? report.length : end;
}

/** Splits an entry, from its heading to any `progress` below it, into its traceback and its captured streams. */
export function readBody(blocks: Block[], progress?: RegExp): Pick<Entry, "text" | "output"> {
  const parts: Record<string, string> = { text: "" };
  const resumption = blocks.some(isSugar) ? SUGAR_PROGRESS : progress;
  let part = "text";
  for (const [index, block] of blocks.entries()) {
    if (index === blocks.length - 1 && block.title === "FAILURES") break;
    const stream = block.kind === "section" ? CAPTURED.exec(block.title)?.[1] : undefined;
    const text = index === 0 || stream ? block.text : wholeText(block);
    const progressAt = resumption ? text.search(resumption) : -1;
    part = stream ?? part;
    parts[part] = (parts[part] ?? "") +
      (progressAt < 0 ? text : text.slice(0, progressAt).replace(/(?<!\n)\n+$/, "\n"));
    if (progressAt >= 0) break;
  }
  const { text = "", ...output } = parts;
  return { text, output };
}

/** Plugins give their own items titles that follow from no id. Both lists keep one order. */
function pairLeftovers(entries: Entry[], mentions: Mention[]): void {
  const paired = new Set(entries.map(({ mention }) => mention));
  for (const isError of [false, true]) {
    const untitled = entries.filter((entry) => !entry.mention && entry.isError === isError);
    const unheaded = mentions.filter((mention) => !paired.has(mention) && (mention.outcome === "error") === isError);
    if (untitled.length === unheaded.length) untitled.forEach((entry, index) => entry.mention = unheaded[index]);
  }
}
