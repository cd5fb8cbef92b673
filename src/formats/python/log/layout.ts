// The parts of one session: its progress, its report of failures, and its summary.
import { type Block, isCaptured, isSugar } from "./blocks.ts";
import { imitatedBlocks } from "./imitation.ts";
import type { Progress } from "./progress.ts";
import { isReportBanner, progressOf, type Session, showsTraceback } from "./sessions.ts";
import { type Mention, readSummary } from "./summary.ts";
import { parseHeading } from "./titles.ts";

export interface Layout {
  started: boolean;
  /** What was printed while the tests ran. In a log that was cut at the top, whatever comes first. */
  running: Block[];
  report: Block[];
  progress: Progress;
  summary: Mention[];
}

/** Other tools underline their headings too, as tox does its summary. */
const TEST_TITLE = /test|^ERROR |[._[]/i;
const SUMMARY_TITLE = "short test summary info";

export function layOut({ blocks, closing }: Session): Layout {
  const [first] = blocks;
  const started = first?.kind === "start";
  const opensReport = (block: Block) =>
    isReportBanner(block) || isCaptured(block) ||
    (block.kind === "heading" && (isSugar(block) || (!started && TEST_TITLE.test(block.title))));
  const startAfter = (index: number) => {
    const found = blocks.findIndex((block, at) => at > index && opensReport(block));
    return found < 0 ? blocks.length : found;
  };
  let reportStart = startAfter(-1);
  let progress = progressOf(blocks.slice(0, reportStart));
  // Output that is not captured stands among the progress, and so does any report that a test imitates.
  const lastImitation = blocks.findLastIndex((block) => block.kind === "closing");
  if (started && !progress.measured && !isSugar(first) && lastImitation >= 0) {
    const resumed = startAfter(lastImitation);
    // The classic style shows no measure either, but there the imitation stands inside the real report.
    const wasRunning = /^(?:ERRORS|FAILURES)$/.test(blocks[resumed]?.title ?? "") ||
      (closing ? closing.failed + closing.errors === 0 : progressOf(blocks.slice(lastImitation, resumed)).began);
    if (wasRunning) progress = progressOf(blocks.slice(0, reportStart = resumed));
  }
  // pytest-instafail prints each failure as it happens, with no banner before it.
  const isEntry = (block: Block) => block.kind === "heading" && showsTraceback(block);
  // It also parts the last letters from their measure.
  const isMeasured = progress.measured || blocks.some(({ statusLines }) => statusLines.some(isLoneMeasure));
  const firstHeading = started && isMeasured ? blocks.findIndex(isEntry) : -1;
  if (firstHeading >= 0) reportStart = Math.min(reportStart, firstHeading);
  const [running, report] = [blocks.slice(0, reportStart), blocks.slice(reportStart)];
  const mayBeTail = !started && !progress.began && !report.some((block) => block.kind === "heading");
  return {
    started,
    running,
    report,
    progress,
    summary: summaryOf(report, mayBeTail ? running : [], closing !== undefined),
  };
}

function isLoneMeasure(line: string): boolean {
  return line.startsWith(" ") && line.trim() === "[100%]";
}

/** `tail` is the text of a log that may have been cut below the summary's banner. */
function summaryOf(report: Block[], tail: Block[], closed: boolean): Mention[] {
  const headings = report.filter((block) => block.kind === "heading");
  const titles = new Set(headings.map((block) => parseHeading(block.title, () => true).title));
  const start = report.findLastIndex((block) => block.kind === "banner" && block.title === SUMMARY_TITLE);
  if (start < 0) {
    return readSummary(tail.flatMap((block) => block.statusLines), titles).filter(({ id }) => /^\S+\.py$|::/.test(id));
  }
  // A message of several lines may hold rules, or a whole run, but an imitated summary has a closing line or
  // captured output after it.
  const rest = report.slice(start).filter((block) => block.kind !== "quoted");
  const isImitation = imitatedBlocks(report, closed).has(start) ||
    rest.some((block) => block.kind === "closing" || isCaptured(block));
  return isImitation ? [] : readSummary(rest.flatMap((block) => block.statusLines), titles);
}
