// The limits on what a run keeps. `readReport` applies them to every format; a streaming reader also applies them as
// it goes, so that its memory follows what is kept and not what is read.
import { Buffer } from "node:buffer";
import { formatBytes, limitExceeded, LIMITS } from "../model/limits.ts";
import { type Failure, isFailing, makeRun, type Run, type TestResult } from "../model/run.ts";
import { keepEnds } from "../model/text.ts";
import { stripAnsi } from "./ansi.ts";
import { dropImpossibleNumbers } from "./numbers.ts";

/** Leaves room for the note of omission, so that text which was cut once is not cut again. */
const KEPT_CHARS = LIMITS.fieldChars - 64;
/** Allocating a buffer for each short string would cost more than the copy. */
const SCRATCH = Buffer.alloc(1 << 16);
const FAILURE_FIELDS = ["error_type", "message", "traceback", "actual", "expected"] as const;
const DROPPED_OUTPUT = `Passing tests printed over ${formatBytes(LIMITS.passingOutputChars)}; the rest was dropped.`;

/** A copy that shares no memory with its source: a slice would keep the whole chunk that it came from alive. */
export function detach(text: string): string {
  if (text.length * 3 > SCRATCH.length) return Buffer.from(text).toString();
  return SCRATCH.toString("utf8", 0, SCRATCH.write(text));
}

export function boundField(text: string): string {
  return text.length > LIMITS.fieldChars ? detach(keepEnds(text, KEPT_CHARS)) : text;
}

/** Gathers text of any length, and keeps only its head and its tail. */
export class BoundedText {
  #head = "";
  #tail = "";
  #omitted = 0;

  append(text: string): void {
    this.#tail += text;
    if (this.#tail.length > 2 * LIMITS.fieldChars) this.#cut();
  }

  #cut(): void {
    const text = this.#tail;
    const wholeAt = (index: number) => (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index + 1 : index;
    const headEnd = this.#head ? 0 : wholeAt(KEPT_CHARS / 2);
    const tailStart = wholeAt(Math.max(headEnd, text.length - KEPT_CHARS / 2));
    this.#head ||= detach(text.slice(0, headEnd));
    this.#omitted += tailStart - headEnd;
    this.#tail = detach(text.slice(tailStart));
  }

  toString(): string {
    if (!this.#head) return boundField(this.#tail);
    this.#cut();
    return `${this.#head}\n...[${this.#omitted} chars omitted]...\n${this.#tail}`;
  }
}

function keepFailure(failure: Failure, keep: (text: string) => string): void {
  for (const field of FAILURE_FIELDS) {
    const text = failure[field];
    if (text) failure[field] = keep(text);
  }
  for (const frame of failure.frames) {
    frame.file = keep(frame.file);
    if (frame.function) frame.function = keep(frame.function);
    if (frame.source) frame.source = keep(frame.source);
  }
}

export class TestCollector {
  readonly tests: TestResult[] = [];
  readonly #keep: (text: string) => string;
  #outputLeft: number = LIMITS.passingOutputChars;

  /** `copy` may be turned off where the tests' strings are already detached from the input. */
  constructor({ copy = true }: { copy?: boolean } = {}) {
    this.#keep = copy ? (text) => detach(boundField(text)) : boundField;
  }

  /** Bounds the test's text in place, takes the colour out of its output, and keeps the test. */
  add(test: TestResult): TestResult {
    if (this.tests.length >= LIMITS.testsPerRun) {
      const limit = `${LIMITS.testsPerRun.toLocaleString("en-US")} tests`;
      throw limitExceeded("The run", limit, "Split it into several reports and read each by itself.");
    }
    const { id, name } = test;
    test.id = this.#keep(id);
    test.name = name === id ? test.id : this.#keep(name);
    if (test.skip_reason) test.skip_reason = this.#keep(test.skip_reason);
    if (test.failure) keepFailure(test.failure, this.#keep);
    test.stdout &&= this.#keepOutput(test.stdout, test.status);
    test.stderr &&= this.#keepOutput(test.stderr, test.status);
    test.log &&= this.#keepOutput(test.log, test.status);
    this.tests.push(test);
    return test;
  }

  #keepOutput(text: string, status: TestResult["status"]): string | null {
    if (!isFailing({ status })) {
      this.#outputLeft -= Math.min(text.length, LIMITS.fieldChars);
      if (this.#outputLeft < 0) return null;
    }
    return this.#keep(stripAnsi(text));
  }

  /** Like `makeRun`, with the collected tests and a warning if output was dropped. */
  finish(fields: Pick<Run, "format"> & Partial<Run>): Run {
    const warnings = new Set(fields.warnings);
    if (this.#outputLeft < 0) warnings.add(DROPPED_OUTPUT);
    return makeRun({ ...fields, warnings: [...warnings], tests: this.tests });
  }
}

/** The first of several tests with one id keeps it; the others get ` #2`, ` #3`, skipping ids that are taken. */
export function numberRepeats(tests: TestResult[]): void {
  const taken = new Set<string>();
  const repeats: TestResult[] = [];
  for (const test of tests) if (taken.size === taken.add(test.id).size) repeats.push(test);
  const lastNumbers = new Map<string, number>();
  for (const test of repeats) {
    let number = (lastNumbers.get(test.id) ?? 1) + 1;
    while (taken.has(`${test.id} #${number}`)) number++;
    lastNumbers.set(test.id, number);
    test.id = `${test.id} #${number}`;
    taken.add(test.id);
  }
}

/** Applies the limits to a run from any reader, and makes its ids unique. */
export function settleRun(run: Run): Run {
  const collector = new TestCollector({ copy: false });
  for (const test of run.tests) collector.add(test);
  numberRepeats(collector.tests);
  return dropImpossibleNumbers(collector.finish(run));
}
