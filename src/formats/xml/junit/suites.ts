// Builds the run from cases as they stream by, and holds each suite's counters against what its cases show.
import { isFailing, makeTest, type Run, type TestResult } from "../../../model/run.ts";
import { firstLine, keepEnds, plural } from "../../../model/text.ts";
import { detach, TestCollector } from "../../collect.ts";
import { prefixFiles } from "../../json/file-ids.ts";
import { type Attributes, parseCount, parseTime, present, secondsToMs } from "../values.ts";
import { failureOf, outputOf, testOf } from "./case.ts";
import { dialectOf } from "./dialects.ts";
import { type Case, type Detail, type Dialect, isFailure, isRetry, type Suite } from "./elements.ts";

/** Output that belongs to a whole suite is repeated on each of its failures, so less of it is kept. */
const SHARED_OUTPUT_CHARS = 8192;
const MOST_WARNINGS = 10;

export interface OpenSuite extends Suite {
  parent: OpenSuite | undefined;
  details: Detail[];
  line: number;
  label: string;
  dialect?: Dialect;
  /** Where its tests start in the run. */
  firstTest: number;
  /** Failure elements in it, those of retries included: counters count either cases or elements. */
  failuresShown: number;
  /** A suite in it has already been found to hide something. */
  reported: boolean;
  duration: number | null;
}

export class RunBuilder {
  readonly #collector = new TestCollector();
  readonly #warnings: string[] = [];
  readonly #runners = new Set<string | undefined>();
  readonly #needingFile: TestResult[] = [];
  readonly #copies = new Map<string, string>();
  readonly #facts: Pick<Run, "complete" | "stopped_early" | "started_at" | "duration_ms" | "root"> = { complete: true };
  /** Cypress names the spec file only on a "Root Suite" that comes before the suites of that file. */
  #specFile: string | undefined;
  /** The warning to give unless some test fails. */
  #unlessFailing: string | undefined;
  #lastShared = "";

  openSuite(tag: string, attributes: Attributes, line: number, parent: OpenSuite | undefined): OpenSuite {
    const name = detach(attributes.name ?? "");
    const path = tag === "testsuite" && name ? [...parent?.path ?? [], name] : parent?.path ?? [];
    if (name === "Root Suite") this.#specFile = attributes.file;
    else if (this.#specFile) attributes.file ??= this.#specFile;
    const started = parseTime(attributes.timestamp);
    if (started && started < (this.#facts.started_at ?? "~")) this.#facts.started_at = started;
    const firstTest = this.#collector.tests.length;
    const tally = { firstTest, failuresShown: 0, reported: false, duration: null };
    return {
      tag,
      name,
      attributes,
      parent,
      path,
      label: path.join(" / "),
      line,
      properties: new Map(),
      details: [],
      ...tally,
    };
  }

  addCase(testCase: Case, suite: OpenSuite): void {
    if (!suite.dialect) {
      suite.dialect = dialectOf(testCase);
      this.#runners.add(suite.dialect.runner);
    }
    const test = testOf(testCase, suite.dialect);
    if (suite.label) test.suite = suite.label;
    if (test.class_name) test.class_name = this.#shared(test.class_name);
    if (test.file) test.file = this.#shared(test.file);
    let shown = 0;
    for (const detail of testCase.details) if (isFailure(detail) || isRetry(detail)) shown++;
    suite.failuresShown += shown || Number(isFailing(test));
    this.#collector.add(test);
    if (suite.dialect.needsFile) this.#needingFile.push(test);
  }

  /** One detached copy of a text that many tests have. */
  #shared(text: string): string {
    if (text === this.#lastShared) return this.#lastShared;
    const copy = this.#copies.get(text) ?? detach(text);
    this.#copies.set(copy, copy);
    return this.#lastShared = copy;
  }

  closeSuite(suite: OpenSuite): void {
    this.#applyDialect(suite);
    this.#addOwnFailure(suite);
    if (suite.details.length > 0) shareOutput(suite, this.#testsOf(suite));
    this.#checkCounters(suite);
    this.#checkVerdict(suite);
    const duration = secondsToMs(suite.attributes.time) || suite.duration;
    if (suite.parent) {
      suite.parent.failuresShown += suite.failuresShown;
      suite.parent.reported ||= suite.reported;
      if (duration !== null) suite.parent.duration = (suite.parent.duration ?? 0) + duration;
    } else if (duration !== null) {
      this.#facts.duration_ms = Math.round(((this.#facts.duration_ms ?? 0) + duration) * 1e3) / 1e3;
    }
  }

  #testsOf(suite: OpenSuite): TestResult[] {
    return this.#collector.tests.slice(suite.firstTest);
  }

  #applyDialect(suite: OpenSuite): void {
    if (!suite.dialect?.finishSuite) return;
    const { tests } = this.#collector;
    const findings = suite.dialect.finishSuite(tests.splice(suite.firstTest), suite);
    for (const test of findings.tests) tests.push(test);
    if (findings.stopped) this.#doubt(findings.stopped);
    if (findings.gaveUp) {
      this.#facts.stopped_early = true;
      this.#warn(findings.gaveUp);
    }
    if (findings.root) this.#facts.root ??= findings.root;
  }

  /** A `failure` or `error` directly in a suite happened outside every test. */
  #addOwnFailure(suite: OpenSuite): void {
    const failures = suite.details.filter(isFailure);
    if (failures.length === 0) return;
    suite.failuresShown += failures.length;
    const name = suite.name || "(unnamed suite)";
    const failure = failureOf(failures);
    this.#collector.add(makeTest({ id: name, name, status: "error", failure, report_line: suite.line }));
  }

  #checkCounters(suite: OpenSuite): void {
    if (suite.reported) return;
    const { failures, errors, tests } = suite.attributes;
    const stated = parseCount(failures) + parseCount(errors);
    const subject = `The ${suite.name ? `suite "${firstLine(suite.name)}"` : "report"} at line ${suite.line}`;
    if (stated > suite.failuresShown) {
      const hasFailingTest = this.#testsOf(suite).some(isFailing);
      const finding = `${subject} counts ${plural(stated, "failure or error", "failures or errors")}`;
      if (hasFailingTest) this.#warn(`${finding}, and its cases show ${suite.failuresShown}.`);
      else this.#doubt(`${finding} that no case shows.${lastWords(suite)}`);
      suite.reported = !hasFailingTest;
    } else if (suite.firstTest === this.#collector.tests.length) {
      const missing = parseCount(tests) - parseCount(suite.attributes.skipped) - parseCount(suite.attributes.disabled);
      if (missing > 0) this.#warn(`${subject} counts ${plural(missing, "test")}, and has no case.`);
      suite.reported = missing > 0;
    }
  }

  /** Ginkgo gives its verdict in properties. A suite that timed out shows the rest of its specs as skipped. */
  #checkVerdict(suite: OpenSuite): void {
    if (suite.properties.get("SuiteSucceeded") !== "false") return;
    const reason = firstLine(suite.properties.get("SpecialSuiteFailureReason") ?? "");
    const finding = `The suite "${firstLine(suite.name)}" at line ${suite.line} failed`;
    const warning = reason ? `${finding}: ${reason}` : `${finding}, and no case shows why.`;
    if (/timeout|interrupted/i.test(reason) || !this.#testsOf(suite).some(isFailing)) this.#doubt(warning);
    else if (reason) this.#warn(warning);
  }

  #warn(warning: string): void {
    if (!this.#warnings.includes(warning, -MOST_WARNINGS)) this.#warnings.push(warning);
  }

  #doubt(warning: string): void {
    this.#facts.complete = false;
    this.#warn(warning);
  }

  expectFailure(warning: string): void {
    this.#unlessFailing ??= warning;
  }

  finish(): Run {
    prefixFiles(this.#needingFile);
    if (this.#unlessFailing && !this.#collector.tests.some(isFailing)) this.#doubt(this.#unlessFailing);
    const warnings = this.#warnings.slice(0, MOST_WARNINGS);
    const more = this.#warnings.length - warnings.length;
    if (more > 0) warnings.push(`${plural(more, "more suite")} gave a warning.`);
    const [runner] = this.#runners.size === 1 ? this.#runners : [];
    return this.#collector.finish({ format: "junit", warnings, ...present({ runner }), ...this.#facts });
  }
}

function lastWords({ details }: OpenSuite): string {
  const said = firstLine(outputOf(details, "system-err") ?? "");
  return said && ` Its standard error starts: ${said}`;
}

/** Bazel, Gradle and Ant capture output by suite. */
function shareOutput({ details }: OpenSuite, tests: TestResult[]): void {
  for (const [field, stream] of [["stdout", "system-out"], ["stderr", "system-err"]] as const) {
    const text = outputOf(details, stream);
    const heirs = text ? tests.filter((test) => isFailing(test) && test[field] === null) : [];
    if (!text || heirs.length === 0) continue;
    const output = detach(tests.length === 1 ? text : `[From the whole suite]\n${keepEnds(text, SHARED_OUTPUT_CHARS)}`);
    for (const test of heirs) test[field] = output;
  }
}
