// CI systems put a prefix before every line, and may interleave the lines of several jobs or containers. No list of
// prefixes is kept: whatever stands before a line that only the runner writes is a prefix, and the lines that share
// it, times aside, are one channel.
import { stripAnsi } from "../../ansi.ts";

export interface Listener {
  push(line: string): void;
  /** In the middle of a run, where a prefixed line is something that a test printed. */
  readonly busy: boolean;
  /** The next line stands inside a run. Unlike `busy`, this outlasts a whole run that a test printed. */
  readonly inRun: boolean;
}

/** The offset in the line at which the runner's own words start, or -1. */
export type FindAnchor = (line: string) => number;

interface Channel<T> {
  prefix: RegExp;
  listener: T;
  /** The last line, which the next may continue. */
  held?: string;
}

const MOST_CHANNELS = 256;
const REMEMBERED_LINES = 2000;
const LONGEST_PREFIX = 400;

// Buildkite's timestamps, and the byte order mark that GitHub writes at the start of each step.
// deno-lint-ignore no-control-regex
const INVISIBLE = /\x1b_bk;t=\d{1,20}\x07|\ufeff/g;
const ANNOTATION = /^##\[(?:error|warning)\]/;
const GITLAB_STREAM = /\d\d[OE][ +]$/;
const CHANGING =
  /(\d{4}[-/]\d\d[-/]\d\d|\d{1,4}(?::\d\d){1,2}(?:[.,]\d+)?|(?<![^\s[+])\d+(?:\.\d+)?(?=m?s?(?:[\s\]:|]|$))|\d{5,}|(?<=\S) +(?=\S)|^ +(?=\d))/;

export function visible(line: string): string {
  return stripAnsi(line.includes("\x1b_") || line.includes("\ufeff") ? line.replace(INVISIBLE, "") : line);
}

/** What a terminal shows of a line that was redrawn. */
function lastDrawn(line: string): string {
  return line.includes("\r") ? line.split("\r").findLast((part) => part.trim()) ?? "" : line;
}

export function isPrefix(text: string): boolean {
  return text === "" || (text.length <= LONGEST_PREFIX && /[\s|\]:>+]$/.test(text));
}

function patternFor(prefix: string): RegExp {
  const stream = GITLAB_STREAM.exec(prefix)?.[0];
  const label = stream ? prefix.slice(0, -stream.length) : prefix.trimEnd();
  const source = label.split(CHANGING).map((part, index) =>
    index % 2 === 0
      ? part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      : part.trim()
      ? part.replace(".", "\\.").replace(/\d+/g, "\\d{1,20}")
      : " {0,80}"
  ).join("");
  // An empty line may have lost the blanks that end the prefix.
  const gap = stream ? "\\d\\d[OE](?:[ +]|$)" : `(?:${prefix.slice(label.length)}|\\s*$)`;
  return new RegExp(`^${source}${gap}`);
}

export class Channels<T extends Listener> {
  readonly #listeners: T[] = [];
  /** Latest first, so that a prefix comes before a shorter one that it extends. The last has no prefix. */
  readonly #channels: Channel<T>[] = [];
  #unclaimed: string[] = [];

  constructor(private readonly findAnchor: FindAnchor, private readonly makeListener: () => T) {
    this.#open(/^/);
  }

  /** Answers whether the line stands inside a run of its channel. */
  push(rawLine: string): boolean {
    const line = visible(rawLine);
    const channel = this.#channelOf(line);
    if (!channel) return false;
    if (!channel.listener.busy) {
      const start = channel.prefix.exec(line)?.[0].length ?? 0;
      const text = line.slice(start);
      const offset = ANNOTATION.test(text) || /\r[^\r]/.test(text) ? 0 : this.findAnchor(text);
      if (offset > 0) return this.#branch(line, start + offset);
      if (this.#unclaimed.push(line) > 2 * REMEMBERED_LINES) this.#unclaimed = this.#unclaimed.slice(REMEMBERED_LINES);
    }
    return this.#deliver(channel, line);
  }

  /** The listeners, in the order in which their channels began. */
  finish(): T[] {
    this.#channels.forEach(release);
    return this.#listeners;
  }

  #channelOf(line: string): Channel<T> | undefined {
    let idle: Channel<T> | undefined;
    for (const channel of this.#channels) {
      if (!channel.prefix.test(line)) continue;
      if (channel.listener.busy) return channel;
      idle ??= channel;
    }
    return idle;
  }

  #open(prefix: RegExp): Channel<T> {
    const channel = { prefix, listener: this.makeListener() };
    this.#listeners.push(channel.listener);
    if (this.#channels.unshift(channel) > MOST_CHANNELS) this.#channels.splice(-2, 1).forEach(release);
    return channel;
  }

  #branch(line: string, prefixLength: number): boolean {
    const channel = this.#open(patternFor(line.slice(0, prefixLength)));
    const earlier = this.#unclaimed.splice(0).filter((text) => channel.prefix.test(text));
    for (const text of earlier) this.#deliver(channel, text);
    return this.#deliver(channel, line);
  }

  #deliver(channel: Channel<T>, line: string): boolean {
    const prefix = channel.prefix.exec(line)?.[0] ?? "";
    const text = line.slice(prefix.length);
    const isGitLab = GITLAB_STREAM.test(prefix);
    // GitLab writes what was flushed without a line end as lines of their own, marked with a plus.
    if (isGitLab && !prefix.endsWith("+")) release(channel);
    const { inRun } = channel.listener;
    if (isGitLab) channel.held = (channel.held ?? "") + text;
    else channel.listener.push(lastDrawn(text).replace(ANNOTATION, ""));
    return inRun;
  }
}

function release(channel: Channel<Listener>): void {
  if (channel.held !== undefined) channel.listener.push(lastDrawn(channel.held));
  channel.held = undefined;
}
