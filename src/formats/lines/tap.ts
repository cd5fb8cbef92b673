// TAP 13 and 14: one document, several in a row, or the files of a run of `prove`.
import { isFailing, makeTest, type Run, type Status } from "../../model/run.ts";
import { TestCollector } from "../collect.ts";
import { describeFailure } from "../evidence/describe.ts";
import type { LineFormat, LineReader } from "../format.ts";
import { withClaimedFailures } from "../json/fields.ts";
import { projectFolder, relativeTo, rootShownBy } from "../json/project-folder.ts";
import { visible } from "../python/terminal/channels.ts";
import { LATE_ERROR, lateErrorWarning } from "./node-test.ts";
import { nest, PLAN, TapStream } from "./tap-stream.ts";

const VERSION = /^TAP version \d+\s*$/i;
const FIRST_TEST = /^(?:not ok \d|(?:not )?ok 1(?:\s|$)|# Subtest: |Bail out!)/;
const PROVE_FILE = /^(?:\[[\d:]{8}\] )?(\S{1,500}\.(?:t|sh|bats|pg|sql)) \.\.+ ?(.*)$/s;
const FIRST_PROVE_FILE = /^(?:\[[\d:]{8}\] )?\S{1,500}\.t \.\.+ ?(?:$|ok|skipped: )/;
const PROVE_VERDICT =
  /^(?:(ok)(?: +\d+ ms.*)?$|(skipped): |Dubious, test returned |Failed \d+\/\d+ subtests|No subtests run|All \d+ subtests passed)/;
const MOST_WARNINGS = 20;

/** A file that `prove` ran. Without `--verbose`, its verdict is all that is shown. */
interface ProvedFile {
  name: string;
  start: number;
  verdict?: Status;
  remark?: string;
}

export class TapReader implements LineReader {
  #collector = new TestCollector();
  #stream = new TapStream(this.#collector, false);
  #problems: string[] = [];
  #claimedFailures = 0;
  #duration: number | undefined;
  #lateError: string | undefined;
  #lineNumber = 0;
  #file: ProvedFile | undefined;
  /** Set once a line shows that `prove` wrote the text. */
  #proveResult: string | undefined;

  get inRun(): boolean {
    return this.#proveResult === "" || this.#stream.isUnderWay;
  }

  push(line: string): boolean {
    const { inRun } = this;
    this.#take(visible(line));
    return inRun;
  }

  #take(line: string): void {
    this.#lineNumber++;
    if (line.startsWith("# ") && LATE_ERROR.test(line.slice(2))) this.#lateError ??= lateErrorWarning(line.slice(2));
    if (this.#stream.takeBlockLine(line) || this.#takeProveLine(line)) return;
    if (VERSION.test(line)) return void this.#nextStream(true);
    if (this.#stream.hasPlan && PLAN.test(line)) this.#nextStream(false);
    this.#stream.push(line, this.#lineNumber);
  }

  #takeProveLine(line: string): boolean {
    const mayBeProve = this.#proveResult !== undefined || (this.#stream.isEmpty && !this.#stream.versioned);
    const [, name, rest = line] = (mayBeProve && PROVE_FILE.exec(line)) || [];
    if (name) {
      this.#endFile();
      this.#file = { name, start: this.#collector.tests.length };
      this.#proveResult ??= "";
    }
    if (this.#proveResult === undefined) return false;
    if (/^(?:Test Summary Report|All tests successful\.|Files=\d)/.test(line)) this.#endFile();
    if (line.startsWith("Result: ")) this.#proveResult = line.slice(8).trim();
    const [verdict, ok, skipped] = PROVE_VERDICT.exec(rest.trimEnd()) ?? [];
    if (verdict && this.#file && this.#file.verdict !== "error") {
      Object.assign(this.#file, { verdict: ok ? "passed" : skipped ? "skipped" : "error", remark: rest.trim() });
    }
    return Boolean(name || verdict || !this.#file);
  }

  /** Ends the current document, and returns what was printed after its last test. */
  #closeStream(): string {
    const { isEmpty, problems, counters } = this.#stream;
    const trailing = this.#stream.finish();
    const prefix = this.#file ? `${this.#file.name}: ` : "";
    for (const problem of problems) {
      if (!isEmpty || this.#stream.versioned || !problem.includes("no plan")) this.#problems.push(prefix + problem);
    }
    this.#claimedFailures += (counters.get("fail") ?? 0) + (counters.get("cancelled") ?? 0);
    this.#duration = counters.get("duration_ms") ?? this.#duration;
    return trailing;
  }

  #nextStream(versioned: boolean): string {
    const trailing = this.#closeStream();
    this.#stream = new TapStream(this.#collector, versioned);
    return trailing;
  }

  #endFile(): void {
    // Without `--verbose`, standard error runs ahead of the names, so what is printed may be the next file's.
    const isVerbose = !this.#stream.isEmpty;
    const trailing = this.#nextStream(false);
    if (!this.#file) return;
    const { name, start, verdict, remark } = this.#file;
    this.#file = undefined;
    const tests = this.#collector.tests.slice(start);
    for (const test of tests) {
      nest(test, name);
      test.file ??= name;
    }
    if (!verdict || (verdict === "error" ? tests.some(isFailing) : tests.length > 0)) return;
    const failure = verdict === "error" ? describeFailure({ text: (isVerbose && trailing.trim()) || remark }) : null;
    this.#collector.add(makeTest({ id: name, name, status: verdict, failure, file: name }));
  }

  finish(): Run {
    this.#endFile();
    if (this.#proveResult === "") this.#problems.push("The output ends before prove's result.");
    // node:test names a file that failed as a whole by its absolute path.
    const { tests } = this.#collector;
    const folder = projectFolder(tests.map(({ file }) => file ?? ""));
    for (const test of tests) if (test.id === test.file) test.id = test.name = relativeTo(folder, test.id);
    if (this.#lateError && !tests.some(isFailing)) this.#problems.push(this.#lateError);
    const warnings = this.#problems.slice(0, MOST_WARNINGS);
    if (this.#problems.length > MOST_WARNINGS) {
      warnings.push(`${this.#problems.length - MOST_WARNINGS} more are left out.`);
    }
    const complete = warnings.length === 0;
    const root = rootShownBy(tests) ?? folder;
    const run = this.#collector.finish({ format: "tap", complete, warnings, duration_ms: this.#duration, root });
    return withClaimedFailures(
      run,
      run.counts.failed > 0 ? 0 : this.#claimedFailures || Number(this.#proveResult === "FAIL"),
    );
  }
}

export const tap: LineFormat = {
  kind: "lines",
  name: "tap",
  claims: (line) => [VERSION, PLAN, FIRST_TEST, FIRST_PROVE_FILE].some((pattern) => pattern.test(line)),
  start: () => new TapReader(),
};
