// One run of unittest: its progress, an entry for each failure, and then `Ran N tests` and the verdict.
import { countTests, type Failure, makeFailure, makeRun, type Run, type TestResult } from "../../../model/run.ts";
import { plural } from "../../../model/text.ts";
import { BoundedText, detach } from "../../collect.ts";
import { describePythonFailure } from "../failure.ts";
import { Folder, type PhaseReport } from "../fold.ts";
import { type Described, DESCRIPTION, parseDescription } from "./names.ts";

export const UNITTEST_TEXT = "unittest-text";

/** Stands for the word of an entry that Django's `--parallel` prints where it cannot send a traceback back. */
export const UNPICKLED = "UNPICKLED";

export interface Verdict {
  ran: number;
  seconds: number;
  /** `OK`, `FAILED (errors=1, skipped=2)` or `NO TESTS RAN`. */
  line: string;
}

interface Entry {
  test: Described;
  word: string;
  text: BoundedText;
}

const ANNOUNCEMENT = new RegExp(`^ {0,2}(${DESCRIPTION.source}(?: [[(].{0,1000}?[\\])])?)(?: \\.\\.\\.(?: |$)|$)`, "u");
const RESULT = /(ok|FAIL|ERROR|expected failure|unexpected success|skipped ['"](.{0,1000})['"])$/;
const LETTERS = /^[.FEsxu]{2,}$/;
const SEPARATOR = `${"-".repeat(70)}\n`;
const UNEXPECTED_SUCCESS = "unexpected success";

export class UnittestSession {
  /** What Django said that it was going to run. */
  found: number | undefined;
  readonly #folder = new Folder();
  readonly #failing = new Set<string>();
  readonly #uncounted = new Set<string>();
  #entry: Entry | undefined;
  #running: Described | undefined;
  #undescribed: Described | undefined;
  #failedLetters = 0;
  #entries = 0;
  #began = false;
  #verdict: Verdict | undefined;

  get began(): boolean {
    return this.#began;
  }

  /** A passing verdict now would be that of another run, which a test printed. */
  get cannotPass(): boolean {
    return this.#failing.size > 0 || this.#failedLetters > 0 || this.#running !== undefined;
  }

  openEntry(word: string, test: Described): void {
    this.closeEntry();
    this.#began = true;
    this.#entry = { test, word, text: new BoundedText() };
  }

  addLine(line: string): void {
    if (this.#entry) this.#entry.text.append(`${line}\n`);
    else if (!this.#readVerbose(line) && LETTERS.test(line) && line.includes(".")) {
      this.#failedLetters += line.replace(/[^FEu]/g, "").length;
      this.#began ||= this.#failedLetters > 0;
    }
  }

  closeEntry(): void {
    if (!this.#entry) return;
    const { test, word, text } = this.#entry;
    this.#entry = undefined;
    if (word !== "UNEXPECTED SUCCESS") this.#entries++;
    const { traceback, stdout, stderr } = splitEntry(text.toString());
    const failure = failureOf(word, traceback);
    const isError = word === "ERROR" || (word === UNPICKLED && failure.error_type !== "AssertionError");
    this.#add(test, { outcome: isError ? "error" : "failed", failure, output: { stdout, stderr } });
  }

  close(verdict: Verdict): void {
    this.closeEntry();
    this.#verdict = verdict;
  }

  #add(test: Described, report: Omit<PhaseReport, "id">): void {
    const id = detach(test.id);
    if (report.outcome === "failed" || report.outcome === "error") this.#failing.add(id);
    if (test.isFixture) this.#uncounted.add(id);
    this.#folder.add({ id, phase: test.phase, subtest: test.subtest, ...report });
  }

  #readVerbose(line: string): boolean {
    let rest = line.trimEnd();
    // Before Python 3.11, a test whose subtests failed gets no result, and the next one continues its line.
    for (let found; (found = ANNOUNCEMENT.exec(rest)); rest = rest.slice(found[0].length)) {
      const test = parseDescription(found[1] ?? "");
      if (/ \.\.\. ?$/.test(found[0])) this.#announce(test);
      else {
        // A docstring's first line follows, with the dots.
        this.#undescribed = test;
        return true;
      }
    }
    if (rest === line.trimEnd() && this.#undescribed && line.includes(" ...")) this.#announce(this.#undescribed);
    this.#undescribed = undefined;
    const test = this.#running;
    const [, word, reason] = test ? RESULT.exec(rest.slice(-1100)) ?? [] : [];
    if (test && word) {
      this.#running = undefined;
      this.#add(test, resultOf(word, reason));
    }
    return test !== undefined;
  }

  #announce(test: Described | undefined): void {
    this.#running = test;
    this.#began = true;
  }

  finish(): Run {
    this.closeEntry();
    const tests = this.#folder.results().map(withNames);
    const named = countTests(tests);
    const verdict = this.#verdict;
    const stated = (noun: string) => Number(new RegExp(`(?:\\(|, )${noun}=(\\d+)`).exec(verdict?.line ?? "")?.[1] ?? 0);
    const reported = stated("failures") + stated("errors");
    const unexplained = tests.filter(({ status, failure }) => status !== "passed" && status !== "skipped" && !failure);
    const successes = tests.filter(({ failure }) => failure?.message === UNEXPECTED_SUCCESS).length;
    const lost = Math.max(0, reported - this.#entries - unexplained.length);
    const unnamed = verdict
      ? lost + Math.max(0, stated("unexpected successes") - successes)
      : Math.max(0, this.#failedLetters - this.#entries - successes);
    const failed = Math.max(named.failed + unnamed, verdict?.line.startsWith("FAILED") ? 1 : 0);
    const skipped = Math.max(named.skipped, stated("skipped") + stated("expected failures"));
    const passed = Math.max(named.passed, (verdict?.ran ?? 0) + this.#uncounted.size - failed - skipped);
    const gap = this.#gap(lost, failed + skipped);
    return makeRun({
      format: UNITTEST_TEXT,
      complete: !gap,
      warnings: [gap, unnamed > 0 && `The log counts ${plural(unnamed, "failure")} that it does not name.`]
        .filter((warning) => typeof warning === "string"),
      counts: { total: passed + failed + skipped, passed, failed, skipped },
      runner: "unittest",
      ...(verdict && { duration_ms: Math.round(verdict.seconds * 1000) }),
      ...(verdict && failed > 0 && verdict.ran < (this.found ?? 0) && { stopped_early: true }),
      tests,
    });
  }

  #gap(lost: number, notPassed: number): string | undefined {
    if (!this.#verdict) {
      const place = this.#running ? ` while ${this.#running.id} was running` : "";
      return `The log ends${place} without unittest's verdict: the run was killed or the log was cut.`;
    }
    if (lost > 0) return "The log lacks the start of the run.";
    // Django answers an interrupt by ending the run as if nothing had happened.
    const isShort = notPassed === 0 && this.#verdict.ran < (this.found ?? 0);
    return isShort ? `Only ${this.#verdict.ran} of the ${this.found} tests that were found ran.` : undefined;
  }
}

function failureOf(word: string, text: string): Failure {
  if (word === "UNEXPECTED SUCCESS") return makeFailure({ message: UNEXPECTED_SUCCESS });
  if (word !== UNPICKLED) return describePythonFailure({ text });
  // The exception's repr, wrapped and indented, stands before Django's advice.
  const repr = text.trim().split("\n\n", 1)[0]?.replaceAll("\n    ", " ") ?? "";
  return makeFailure({ error_type: /^(\w+)\(/.exec(repr)?.[1] ?? null, message: repr || null, traceback: text.trim() });
}

function resultOf(word: string, reason?: string): Omit<PhaseReport, "id"> {
  if (word === "ok") return { outcome: "passed" };
  if (word === "expected failure") return { outcome: "xfailed" };
  if (word === UNEXPECTED_SUCCESS) return { outcome: "failed", failure: makeFailure({ message: word }) };
  if (reason !== undefined) return { outcome: "skipped", details: { skip_reason: reason } };
  return { outcome: word === "ERROR" ? "error" : "failed" };
}

/** An entry is a docstring's first line, a separator, the traceback, and with `--buffer` what the test printed. */
function splitEntry(text: string): { traceback: string; stdout?: string; stderr?: string } {
  const start = text.indexOf(SEPARATOR);
  const [body = "", stderr] = splitOnce(text.slice(start < 0 ? 0 : start + SEPARATOR.length), "\n\nStderr:\n");
  const [traceback = "", stdout] = splitOnce(body, "\n\nStdout:\n");
  const printed = (stream?: string) => stream === undefined ? undefined : `${stream.trimEnd()}\n`;
  return { traceback, stdout: printed(stdout), stderr: printed(stderr) };
}

function splitOnce(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

function withNames(test: TestResult): TestResult {
  const dot = test.id.lastIndexOf(".");
  return dot < 0 || test.failure?.phase
    ? test
    : { ...test, name: test.id.slice(dot + 1), class_name: test.id.slice(0, dot) };
}
