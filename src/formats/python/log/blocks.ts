// The first pass over a log. It cuts the text at every line that looks like one of pytest's rules, and decides
// nothing: a test may have printed that line, and only what comes later can tell.
import { limitExceeded, LIMITS } from "../../../model/limits.ts";
import { BoundedText, detach } from "../../collect.ts";
import type { Listener } from "../terminal/channels.ts";
import { addPart, type Closing, parseClosing, parseSugarClosing } from "./closing.ts";
import { mayBeProgress } from "./progress.ts";
import { isSummaryLine } from "./summary.ts";

/** `text` has no first line of its own, and `quoted` is part of another session that a test printed. */
export type BlockKind = "start" | "banner" | "heading" | "section" | "stop" | "closing" | "text" | "quoted";

export interface Block {
  kind: BlockKind;
  /** The line that opens the block, and the words between its bars. */
  rule: string;
  title: string;
  /** The lines below it, each with its line end, cut in the middle if they are very many. */
  text: string;
  /** Those of the lines that may give a test's status. They are never cut. */
  statusLines: string[];
  closing?: Closing;
}

const KINDS: Record<string, BlockKind> = { "=": "banner", _: "heading", "―": "heading", "-": "section", "!": "stop" };
const GLUED_START = /(?<=[^\s=]|^\S{1,400}\.py(?:::\S{1,400})? )={3,400} test session starts =+$/;
const PLATFORM = /^platform \S+ -- Python \d\S*, pytest-\d/;
const SHOWS_OUTPUT = /^(?:X?FAILURES|ERRORS|X?PASSES|warnings summary|(?:Captured|live log) .*)$/;
const MESSAGE_LINES = 200;
const MOST_LINES = 5 * LIMITS.testsPerRun;

const START_TITLE = "test session starts";
export const CAPTURED = /^Captured (stdout|stderr|log)(?: (?:setup|call|teardown))?$/;

export function isCaptured(block: Block): boolean {
  return block.kind === "section" && CAPTURED.test(block.title);
}

export function isSugar(block: Block): boolean {
  return block.rule.startsWith("―") || block.rule.startsWith("Test session starts");
}

export function wholeText(block: Block): string {
  return block.rule ? `${block.rule}\n${block.text}` : block.text;
}

function titleOfRule(line: string): string | undefined {
  const fill = line.charAt(0);
  let start = 1;
  let end = line.length - 1;
  if (!(fill in KINDS) || line[end] !== fill) return undefined;
  while (line[start] === fill) start++;
  while (end > start && line[end - 1] === fill) end--;
  if (line[start] !== " " || line[end - 1] !== " " || end - start < 3) return undefined;
  const title = line.slice(start + 1, end - 1);
  return /[^_ ]/.test(title) ? title : undefined;
}

function openedBy(line: string): Pick<Block, "kind" | "title" | "closing"> | undefined {
  const title = titleOfRule(line);
  if (title === START_TITLE || line.startsWith("Test session starts (")) return { kind: "start", title: START_TITLE };
  const kind = KINDS[line.charAt(0)];
  const closing = title === undefined
    ? (/^(?:\d|no tests)/.test(line) ? parseClosing(line, true) : parseSugarClosing(line))
    : kind === "banner" && parseClosing(title, false);
  if (closing) return { kind: "closing", title: title ?? line, closing };
  return kind && title !== undefined ? { kind, title } : undefined;
}

export class BlockReader implements Listener {
  busy = false;
  readonly #blocks: Block[] = [];
  #block: Block = { kind: "text", rule: "", title: "", text: "", statusLines: [] };
  #text = new BoundedText();
  #messageLinesLeft = 0;
  #kept = 0;
  /** The sessions that have a header and no closing line yet. */
  #openSessions = 0;
  /** A run without a header has begun a section that holds what tests print. */
  #inQuietRun = false;

  get inRun(): boolean {
    return this.#openSessions > 0 || this.#inQuietRun;
  }

  push(line: string): void {
    const rule = line.trimEnd();
    if (this.#block.closing) {
      if (this.#block.title.startsWith("Results") && line.startsWith(" ")) return this.#addResult(line);
      this.#open({ kind: "text", title: "" }, "");
    }
    const opened = openedBy(rule);
    if (opened) return this.#open(opened, detach(rule));
    // A run that was killed leaves its last line open, and the next one starts on it.
    const glued = rule.endsWith("==") && rule.length < 4000 && rule.includes(START_TITLE)
      ? GLUED_START.exec(rule)
      : null;
    if (glued) return [line.slice(0, glued.index), glued[0]].forEach((part) => this.push(part));
    if (this.#block.kind !== "start" && PLATFORM.test(line)) this.#open({ kind: "start", title: "" }, "");
    this.#addLine(line);
  }

  finish(): Block[] {
    this.#open({ kind: "text", title: "" }, "");
    return this.#blocks;
  }

  #addResult(line: string): void {
    if (this.#block.closing) addPart(this.#block.closing, line.trim());
    this.#text.append(`${line}\n`);
  }

  #addLine(line: string): void {
    this.#text.append(`${line}\n`);
    const isSummary = isSummaryLine(line);
    // With `--tb=line` one block holds every failure.
    if (isSummary || this.#messageLinesLeft > 0 || this.#block.title === "FAILURES" || mayBeProgress(line)) {
      this.#block.statusLines.push(detach(line));
      this.#count();
    }
    this.#messageLinesLeft = isSummary && line.includes(" - ") ? MESSAGE_LINES : this.#messageLinesLeft - 1;
  }

  #open(opened: Pick<Block, "kind" | "title" | "closing">, rule: string): void {
    this.#block.text = detach(this.#text.toString());
    this.#blocks.push(this.#block);
    this.#block = { ...opened, title: detach(opened.title), rule, text: "", statusLines: [] };
    this.#text = new BoundedText();
    this.#messageLinesLeft = 0;
    if (opened.kind === "closing") this.busy = false;
    else if (opened.kind === "start" || /^(?:FAILURES|ERRORS|PASSES|Captured .*)$/.test(opened.title)) this.busy = true;
    this.#followSessions(this.#block);
    this.#count();
  }

  #followSessions({ kind, title, closing }: Block): void {
    // Live logs can part the platform's line from the banner above it.
    if (kind === "start") this.#openSessions = title ? this.#openSessions + 1 : this.#openSessions || 1;
    else if (this.#openSessions === 0) this.#inQuietRun = !closing && (this.#inQuietRun || SHOWS_OUTPUT.test(title));
    else if (closing && !closing.quiet) this.#openSessions--;
  }

  #count(): void {
    if (++this.#kept <= MOST_LINES) return;
    const limit = `${MOST_LINES.toLocaleString("en-US")} headings and results`;
    throw limitExceeded("The log", limit, "Split it, or have pytest write a JUnit report.");
  }
}
