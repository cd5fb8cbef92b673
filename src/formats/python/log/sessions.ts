// Finds where each session starts and ends. Tests print whole pytest runs and closing lines of their own, so a
// closing line counts only if it agrees with the progress before it and the report does not go on after it.
import { type Block, isCaptured, isSugar } from "./blocks.ts";
import type { Closing } from "./closing.ts";
import { type Header, readHeader } from "./header.ts";
import { isBareProgress, type Progress, readProgress } from "./progress.ts";

export interface Session {
  /** Without the closing line. */
  blocks: Block[];
  closing?: Closing;
  /** The text that follows the closing line. */
  after: string;
  /** `pytest.exit` with a code of its own is announced below the closing line. */
  lateStop?: Block;
}

interface Extent {
  /** The index of the closing block, or else of the first block past the session. */
  end: number;
  closing?: Closing;
  /** The report of another session goes on after this one. */
  continued: boolean;
  nested: [number, number][];
}

const REPORT_BANNER =
  /^(?:ERRORS|X?FAILURES|X?PASSES|warnings summary(?: \(final\))?|(?:short|rerun) test summary info|slowest .*durations|tests coverage)$/;
/** These keep the search linear. */
const MOST_DOUBTS = 100;
const MOST_QUOTED_RUNS = 10;

export function isReportBanner({ kind, title }: Block): boolean {
  return kind === "banner" && REPORT_BANNER.test(title);
}

export function showsTraceback({ text }: Block): boolean {
  return /^(?:E {3}|\S.{0,500}:\d+: \w*$|.{0,20}Traceback \(most|\[XPASS\(strict\)\]|worker '.{1,20}' crashed)/m.test(
    text,
  );
}

export function progressOf(blocks: Block[]): Progress {
  return readProgress(blocks.flatMap((block) => block.kind === "quoted" ? [] : block.statusLines));
}

export function splitSessions(blocks: Block[]): Session[] {
  const finder = new ExtentFinder(blocks);
  const sessions: Session[] = [];
  for (let start = 0; start < blocks.length;) {
    const { end, closing, nested } = finder.extentOf(start);
    const own = blocks.slice(start, end);
    for (const [first, last] of nested) {
      for (let index = first; index <= last && index < end; index++) {
        const block = blocks[index];
        if (block) own[index - start] = { ...block, kind: "quoted" };
      }
    }
    const after = closing ? blocks[end + 1]?.text ?? "" : "";
    const next = blocks[end + 2];
    const lateStop = closing && next?.kind === "stop" && !after.trim() ? next : undefined;
    // The text below it may be the progress of the next run.
    if (lateStop) blocks[end + 2] = { ...lateStop, kind: "text", rule: "", title: "" };
    // pytest prints a usage error below the closing line.
    const below = blocks[end + 1];
    const hasUsageError = closing && below?.statusLines.length === 0 && after.trimStart().startsWith("ERROR: ") &&
      closing.passed + closing.failed + closing.errors === 0;
    if (hasUsageError) own.push(below);
    sessions.push({ blocks: own, closing, after, lateStop });
    start = hasUsageError ? end + 2 : closing ? end + 1 : end;
  }
  return sessions;
}

class ExtentFinder {
  readonly #extents = new Map<number, Extent>();

  constructor(private readonly blocks: Block[]) {
    // From the last to the first, so that a session finds those inside it already measured.
    for (let index = blocks.length - 1; index >= 0; index--) {
      if (blocks[index]?.kind === "start") this.#extents.set(index, this.#measure(index));
    }
  }

  extentOf(start: number): Extent {
    return this.#extents.get(start) ?? this.#measure(start);
  }

  #measure(start: number): Extent {
    const first = this.blocks[start];
    const started = first?.kind === "start";
    const header = readHeader(first);
    const running = first ? [first] : [];
    const nested: Extent["nested"] = [];
    let progress: Progress | undefined;
    let fallback: Extent | undefined;
    let exact: Extent | undefined;
    let captured = false;
    let doubts = 0;
    let index = start + 1;
    for (let block; (block = this.blocks[index]) && doubts < MOST_DOUBTS; index++) {
      captured ||= isCaptured(block);
      if (captured || block.closing || isReportBanner(block)) progress ??= progressOf(running);
      if (block.kind === "start") {
        const last = started || captured ? this.#endOfQuoted(index, captured, header, progress) : undefined;
        if (last === undefined) break;
        if (last === index) doubts++;
        nested.push([index, index = last]);
      } else if (block.closing && progress && !(started && block.closing.quiet)) {
        const extent = { end: index, closing: block.closing, continued: this.#continuesAfter(index), nested };
        const agrees = agreesWith(block.closing, progress, header);
        if (isExact(block.closing, progress)) exact = extent;
        const isCertain = started ? exact === extent || (!captured && isSugar(first)) : !captured;
        if (agrees ? isCertain || !extent.continued : !started && !captured) return exact ?? extent;
        if (agrees) fallback = extent;
        if (fallback || !started) doubts++;
      } else if (!progress) running.push(block);
    }
    return exact ?? fallback ?? { end: index, continued: false, nested };
  }

  /** Where a session that a test printed ends, or undefined if this one is no quotation but the next run. */
  #endOfQuoted(start: number, captured: boolean, header: Header, progress?: Progress): number | undefined {
    const { end, closing, continued } = this.extentOf(start);
    const inner = readHeader(this.blocks[start]);
    if (captured && !inner.setting && inner.selected === undefined) return start;
    if (continued) return end;
    if (!captured) return undefined;
    if (!closing) return end === this.blocks.length ? end - 1 : undefined;
    // The inner run was killed, and took the outer one's closing line for its own.
    return progress && isExact(closing, progress) && inner.selected !== header.selected ? start : undefined;
  }

  /** Whether a report goes on after `end`, once any whole runs that follow are passed over. */
  #continuesAfter(end: number): boolean {
    let inQuietRun = false;
    let quietRuns = 0;
    for (let index = end + 1, block; (block = this.blocks[index]) && quietRuns < MOST_QUOTED_RUNS; index++) {
      if (block.kind === "start") return !inQuietRun && (this.#extents.get(index)?.continued ?? false);
      if (inQuietRun) {
        inQuietRun = !block.closing?.quiet;
        if (!inQuietRun) quietRuns++;
      } else if (block.closing || isCaptured(block) || isReportBanner(block)) return true;
      else if (block.kind === "heading" && showsTraceback(block)) return true;
      else inQuietRun = block.statusLines.some(isBareProgress);
    }
    return false;
  }
}

export function covers(closing: Closing, { seen }: Progress): boolean {
  // pytest-sugar and plugins that retry may move a test between failures and errors.
  return closing.failed + closing.errors >= seen.failed + seen.errors && closing.passed >= seen.passed;
}

function agreesWith(closing: Closing, progress: Progress, { selected, parallel }: Header): boolean {
  const isPossible = selected === undefined || parallel || progress.finished || closing.passed <= selected;
  return isPossible && covers(closing, progress);
}

function isExact(closing: Closing, { seen, finished }: Progress): boolean {
  return finished && closing.failed === seen.failed && closing.errors === seen.errors && closing.passed === seen.passed;
}
