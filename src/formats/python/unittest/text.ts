// The terminal output of Python's unittest, and of Django's runner, which is built on it.
import type { Run } from "../../../model/run.ts";
import type { LineFormat } from "../../format.ts";
import { BlockReader } from "../log/blocks.ts";
import { Channels, isPrefix, type Listener, visible } from "../terminal/channels.ts";
import { type LoggedRun, mergeRuns } from "../terminal/merge.ts";
import { sessionsOf } from "../text.ts";
import { DESCRIPTION, parseDescription } from "./names.ts";
import { UNITTEST_TEXT, UnittestSession, UNPICKLED } from "./session.ts";

const RULE = /^(?:={70}|-{70})$/;
/** xmlrunner adds the time taken. */
const HEADING = /^(FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]{1,20}s\])?: (.+)$/;
const UNEXPECTED_HEADING = "UNEXPECTED SUCCESS: ";
const RAN = /^Ran (\d{1,9}) tests? in (\d{1,9}\.\d+)s$/;
const VERDICT = /^(?:OK|FAILED|NO TESTS RAN)(?: \([a-z =\d,]{1,200}\))?$/;
const FOUND = /^Found (\d{1,9}) test\(s\)\.$/;
const UNPICKLED_HEADING = /^(.{1,2000}) failed:$/;
const HINT = /Ran \d|FAIL: |ERROR: |\) \.\.\.|test\(s\)/;
const OWN_LINE = new RegExp(
  [
    "Ran \\d{1,9} tests? in \\d{1,9}\\.\\d{3}s$",
    "Found \\d{1,9} test\\(s\\)\\.$",
    "(?:FAIL|ERROR): (?:test|setUp|tearDown)\\S{0,500} \\(\\w{1,200}(?:\\.|\\)$)",
    "ERROR: \\S{1,500} \\(unittest\\.loader\\.",
    `(?<![^\\s|\\]>+])(?=test)${DESCRIPTION.source} \\.\\.\\.(?: |$)`,
  ].join("|"),
  "u",
);

function findAnchor(whole: string): number {
  const line = whole.slice(0, 4000).trimEnd();
  const offset = HINT.test(line) ? OWN_LINE.exec(line)?.index ?? -1 : -1;
  return offset >= 0 && isPrefix(line.slice(0, offset)) ? offset : -1;
}

export const unittestText: LineFormat = {
  kind: "lines",
  name: UNITTEST_TEXT,
  claims: (line) => !line.startsWith('{"') && findAnchor(visible(line)) >= 0,
  start() {
    const channels = new Channels(findAnchor, () => new UnittestReader());
    return { push: (line) => channels.push(line), finish: () => runOf(channels.finish()) };
  },
};

function runOf(readers: UnittestReader[]): Run {
  const runs = readers.flatMap((reader, channel) => reader.finish(channel));
  return runs.length > 0 ? mergeRuns(UNITTEST_TEXT, runs) : new UnittestSession().finish();
}

class UnittestReader implements Listener {
  readonly #closed: UnittestSession[] = [];
  /** A CI job may go on to run pytest, whose failures must not be passed over. */
  readonly #rest = new BlockReader();
  #session = new UnittestSession();
  /** Lines whose meaning depends on the next: a rule, or `Ran N tests` and the blank below it. */
  #held: string[] = [];
  #awaitsTest = false;

  get busy(): boolean {
    return this.#session.began || this.#rest.busy;
  }

  get inRun(): boolean {
    return this.#session.began || this.#session.found !== undefined || this.#rest.inRun;
  }

  push(line: string): void {
    if (this.#rest.busy) return this.#rest.push(line);
    const text = line.trimEnd();
    const ran = this.#held.map((held) => RAN.exec(held)).find(Boolean);
    if (ran && VERDICT.test(text) && (text.startsWith("FAILED") || !this.#session.cannotPass)) {
      this.#session.close({ ran: Number(ran[1]), seconds: Number(ran[2]), line: text });
      this.#closed.push(this.#session);
      [this.#session, this.#held] = [new UnittestSession(), []];
    } else if (!this.#opensEntry(text)) {
      const continuesHeld = ran ? text === "" && this.#held.length < 4 : RAN.test(text);
      if (!continuesHeld) this.#release();
      if (continuesHeld || RULE.test(text)) this.#held.push(text);
      else this.#addLine(line);
    }
  }

  #opensEntry(text: string): boolean {
    // xmlrunner prints an object in the heading of an unexpected success, and the test on the next line.
    if (text.startsWith(`${UNEXPECTED_HEADING}<xmlrunner.`)) return this.#awaitsTest = true;
    const [, word, heading] = HEADING.exec(this.#awaitsTest ? UNEXPECTED_HEADING + text : text) ?? [];
    this.#awaitsTest = false;
    const test = parseDescription(heading ?? UNPICKLED_HEADING.exec(text)?.[1] ?? "");
    const isInPlace = !word || this.#held.at(-1)?.startsWith("=") || !this.#session.began;
    if (!test || !isInPlace) return false;
    this.#held = [];
    this.#session.openEntry(word ?? UNPICKLED, test);
    return true;
  }

  #release(): void {
    for (const line of this.#held.splice(0)) this.#addLine(line);
  }

  #addLine(line: string): void {
    const found = FOUND.exec(line)?.[1];
    const previous = this.#closed.at(-1);
    // Django writes this to standard output, which a pipe holds back until the run is over.
    if (found) (previous && previous.found === undefined ? previous : this.#session).found = Number(found);
    if (line === "Slowest test durations") this.#session.closeEntry();
    if (!this.#session.began) this.#rest.push(line);
    this.#session.addLine(line);
  }

  finish(channel: number): LoggedRun[] {
    const isOpen = this.#session.began || this.#session.found !== undefined ||
      this.#held.some((line) => RAN.test(line));
    const sessions = isOpen ? [...this.#closed, this.#session] : this.#closed;
    // unittest does not say which interpreter it ran in, so no run answers for another.
    const own = sessions.map((session, index) => ({ run: session.finish(), setting: `${channel} ${index}` }));
    // Only what is plainly pytest's counts: a row of letters is unittest's progress too.
    const others = sessionsOf(this.#rest, channel).filter(({ closing, started }) => started || closing);
    return [...own, ...others];
  }
}
