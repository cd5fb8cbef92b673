// One TAP document: tests, their subtests, and the plans that say whether they all ran.
import { LIMITS } from "../../model/limits.ts";
import { isFailing, type TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";
import { BoundedText, type TestCollector } from "../collect.ts";
import { indentOf } from "../evidence/language.ts";
import { tooDeep } from "../refusals.ts";
import { splitDiagnostics, textField } from "./tap-diagnostics.ts";
import { parsePoint, type Point, testOf } from "./tap-point.ts";

export const PLAN = /^1\.\.(\d+)\s*(?:#.*)?$/;
const TAP_LINE = /^(?:(?:not )?ok\b|1\.\.\d|# |Bail out!|TAP version )/;
const COUNTER = /^# (tests|suites|pass|fail|cancelled|skip|skipped|todo|duration_ms) +([\d.]+)$/;

/** The tests at one depth. */
interface Level {
  indent: number;
  /** Where its tests start among those collected. */
  start: number;
  count: number;
  highestNumber: number;
  planned?: number;
  /** The title of the subtest that is under way, from a `# Subtest` comment or a line that opens a block. */
  announced?: string;
  opener?: Pending;
}

/** A test line whose remarks may still follow. */
interface Pending {
  point: Point;
  line: number;
  position: number;
  indent: number;
  /** Where its subtests start among the collected tests. */
  start: number;
  before: string;
  after: BoundedText;
  block?: BoundedText;
}

export class TapStream {
  /** Each is a reason to doubt that every test ran. */
  readonly problems: string[] = [];
  readonly counters = new Map<string, number>();
  readonly #top: Level;
  #levels: Level[];
  #pending: Pending | undefined;
  #blockIndent: number | undefined;
  #loose = new BoundedText();
  /** tape names each group of assertions in a comment, and Deno each file. */
  #heading: string | undefined;
  #usesHeadings: boolean | undefined;

  constructor(private readonly collector: TestCollector, readonly versioned: boolean) {
    this.#top = { indent: 0, start: collector.tests.length, count: 0, highestNumber: 0 };
    this.#levels = [this.#top];
  }

  get hasPlan(): boolean {
    return this.#top.planned !== undefined;
  }

  get isEmpty(): boolean {
    return !this.hasPlan && this.#top.count === 0 && this.#levels.length === 1;
  }

  /** The document has begun, and its plan is not yet met or a YAML block is open. */
  get isUnderWay(): boolean {
    const { planned = Infinity, count } = this.#top;
    return this.#blockIndent !== undefined || ((this.versioned || !this.isEmpty) && count < planned);
  }

  /** Takes the line if it belongs to a YAML block, in which anything may look like TAP. */
  takeBlockLine(line: string): boolean {
    const [text, indent] = [line.trim(), indentOf(line)];
    if (this.#blockIndent === undefined) {
      if (text !== "---" || !this.#pending || this.#pending.block || indent <= this.#pending.indent) return false;
      this.#pending.block = new BoundedText();
      this.#blockIndent = indent;
    } else if (text && indent < this.#blockIndent) {
      // Vitest leaves the further lines of a value unindented, so only a line of TAP ends a block that has no end.
      if (TAP_LINE.test(text)) this.#blockIndent = undefined;
      if (this.#blockIndent === undefined) return false;
      this.#pending?.block?.append(`${" ".repeat(this.#blockIndent)}${line}\n`);
    } else if (text === "..." && indent === this.#blockIndent) this.#blockIndent = undefined;
    else this.#pending?.block?.append(`${line}\n`);
    return true;
  }

  push(line: string, lineNumber: number): void {
    const [text, indent] = [line.trim(), indentOf(line)];
    if (!text) return;
    const point = parsePoint(text, !this.#levels.some(({ announced }) => announced?.endsWith("{")));
    this.#usesHeadings ??= this.versioned && line.startsWith("# ") && !line.startsWith("# Subtest");
    if (point?.dashed && !this.#heading?.startsWith("./")) [this.#usesHeadings, this.#heading] = [false, undefined];
    const [, planned] = PLAN.exec(text) ?? [];
    if (point && (indent % 4 === 0 || point.number !== undefined)) this.#takePoint(point, indent, lineNumber);
    else if (planned) this.#levelAt(indent, lineNumber).planned = Number(planned);
    else if (/^Bail out!/i.test(text)) {
      this.problems.push(`The run bailed out: ${firstLine(text.slice(9)) || "no reason given"}`);
    } else if (/^# Subtest\b/.test(text)) this.#levelAt(indent, lineNumber).announced = text.slice(10).trim();
    else if (text === "}" && this.#levels.some((level) => level.opener?.indent === indent)) {
      this.#closeOpener(this.#levelAt(indent, lineNumber));
    } else this.#remark(line, text);
  }

  #remark(line: string, text: string): void {
    const [, counter, value] = COUNTER.exec(line) ?? [];
    if (counter) return void this.counters.set(counter, Number(value));
    const isComment = text.startsWith("#");
    const words = isComment ? text.replace(/^# ?/, "") : line;
    const pending = this.#pending;
    if (this.#usesHeadings && line.startsWith(this.#heading?.startsWith("./") ? "# ./" : "#")) {
      this.#flush();
      this.#heading = words;
      // Until a test shows that this is tape, the comment may just as well be output.
      if (this.#top.count === 0 && !line.startsWith("# ./")) this.#loose.append(`${words}\n`);
    } else if (pending && !pending.point.ok && !pending.block) pending.after.append(`${words}\n`);
    else this.#loose.append(`${words}\n`);
  }

  #levelAt(indent: number, lineNumber: number): Level {
    this.#flush();
    const level = this.#levels.findLast((level) => level.indent <= indent) ?? this.#top;
    if (level.indent === indent) return level;
    if (this.#levels.length > LIMITS.nesting) throw tooDeep(lineNumber);
    // A level can be first seen after the one inside it.
    const at = this.#levels.indexOf(level) + 1;
    const created = {
      indent,
      start: this.#levels[at]?.start ?? this.collector.tests.length,
      count: 0,
      highestNumber: 0,
    };
    this.#levels.splice(at, 0, created);
    return created;
  }

  /** Ends the levels inside this one, and returns where their tests start. */
  #closeInside(level: Level): number {
    const inner = this.#levels.splice(this.#levels.indexOf(level) + 1);
    for (const closed of inner) this.#checkPlan(closed, level.announced);
    level.announced = undefined;
    return inner[0]?.start ?? this.collector.tests.length;
  }

  #checkPlan({ planned, count, highestNumber }: Level, title: string | undefined): void {
    if (planned === undefined || (planned === count && highestNumber <= planned)) return;
    const subject = title ? `The plan of ${JSON.stringify(firstLine(title))}` : "The plan";
    const found = planned === count ? `one is numbered ${highestNumber}` : `${count} ran`;
    this.problems.push(`${subject} is for ${planned} tests, but ${found}.`);
  }

  #takePoint(point: Point, indent: number, line: number): void {
    const level = this.#levelAt(indent, line);
    this.#closeOpener(level);
    const start = this.#closeInside(level);
    level.highestNumber = Math.max(level.highestNumber, point.number ?? 0);
    const before = this.#loose.toString();
    this.#loose = new BoundedText();
    this.#pending = { point, line, position: ++level.count, indent, start, before, after: new BoundedText() };
    if (point.opensBlock) level.opener = this.#pending;
  }

  #closeOpener(level: Level): void {
    if (!level.opener) return;
    level.announced = level.opener.point.description;
    this.#closeInside(level);
    this.#record(level.opener);
    level.opener = undefined;
  }

  #flush(): void {
    if (this.#pending && !this.#pending.point.opensBlock) this.#record(this.#pending);
    this.#pending = undefined;
  }

  #record({ point, line, position, indent, start, before, after, block }: Pending): void {
    const diagnostics = splitDiagnostics(block?.toString() ?? "");
    const test = testOf(point, { diagnostics, before, after: after.toString() }, position);
    const subtests = this.collector.tests.slice(start);
    for (const subtest of subtests) {
      nest(subtest, test.name);
      if (point.directive === "todo" && isFailing(subtest)) {
        Object.assign(subtest, { status: "skipped", expected_failure: true, failure: null });
      }
    }
    // A parent is listed only for a failure of its own, such as a hook's. Deno counts parents as tests.
    const file = this.#heading?.startsWith("./") ? this.#heading.slice(2) : undefined;
    const ownFailure = /^(?:hookFailed|testCodeFailure|testTimeoutFailure)$/.test(
      textField(diagnostics, "failureType") ?? "",
    );
    const isParent = subtests.length > 0 || (textField(diagnostics, "type") === "suite" && !point.directive);
    const isListed = !isParent || file || (isFailing(test) && (ownFailure || !subtests.some(isFailing)));
    if (isListed) subtests.push(this.collector.add({ ...test, report_line: line }));
    const heading = file ?? this.#heading;
    if (heading && indent === 0) { for (const member of subtests) nest(member, heading); }
  }

  /** Returns what was printed after the last test. */
  finish(): string {
    this.#flush();
    if (this.#blockIndent !== undefined) this.problems.push("The output ends inside a YAML block.");
    else if (this.#levels.length > 1 || this.#top.opener) this.problems.push("The output ends inside a subtest.");
    for (let level = this.#levels.at(-1); level; level = this.#levels[this.#levels.indexOf(level) - 1]) {
      const inner = this.#levels[this.#levels.indexOf(level) + 1];
      if (level.opener) this.#closeOpener(level);
      else if (inner && level.announced) {
        for (const test of this.collector.tests.slice(inner.start)) nest(test, level.announced);
      }
    }
    if (!this.hasPlan) this.problems.push("The output has no plan, so it may be cut off.");
    this.#checkPlan(this.#top, undefined);
    return this.#loose.toString();
  }
}

export function nest(test: TestResult, parent: string): void {
  // Every subtest gets a copy of the title.
  const title = firstLine(parent, 1000);
  test.id = `${title} > ${test.id}`;
  test.suite = test.suite ? `${title} / ${test.suite}` : title;
}
