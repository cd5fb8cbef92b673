// The text around a report. Only one format is read from a file, so a failure that the rest of the file shows would be
// lost: another runner's, or the runner's own crash after its last word.
import type { Run } from "../model/run.ts";
import { firstLine } from "../model/text.ts";
import { detach } from "./collect.ts";
import { incomplete } from "./json/fields.ts";
import { labelEnds } from "./lines/label.ts";
import { visible } from "./python/terminal/channels.ts";

interface Sign {
  /** Completes "Line 7 shows". */
  meaning: string;
  /** For the line without its label and its trailing blanks. */
  pattern: RegExp;
  /** The formats whose readers judge such lines themselves. */
  judgedBy?: string[];
  /** Before a report, such a line is most likely that of a build step which was allowed to fail. */
  onlyAfter?: boolean;
}

/** Of a longer line, only this much of the start and of the end is looked at. */
const END_CHARS = 500;
/** Every sign has one of these words, and few other lines do. */
const HINT = /fail|error|not ok|bail out|unexpected|node\.js v|make|ELIFECYCLE|dumped/i;

function failureIn(runner: string, pattern: RegExp, ...judgedBy: string[]): Sign {
  return { meaning: `a failure in ${runner}`, pattern, judgedBy };
}

function ending(meaning: string, pattern: RegExp): Sign {
  return { meaning, pattern, onlyAfter: true };
}

const SIGNS: Sign[] = [
  failureIn(
    "pytest",
    /^(?:=+ )?(?:\d+ [a-z ]{1,20}, ){0,9}[1-9]\d* (?:failed|errors?)(?:, \d+ [a-z ]{1,20}){0,9} in \d+\.\d+s|^(?:FAILED|ERROR) [^\s:]+\.py(?:::|$| - )|^=+ (?:FAILURES|ERRORS) =+$|^INTERNALERROR> /,
    "pytest-text",
    "unittest-text",
  ),
  failureIn("unittest", /^FAILED \((?:failures|errors|unexpected successes)=\d/, "unittest-text"),
  failureIn("TAP", /^not ok \d(?!.*# *(?:todo|skip))|^Bail out!|^(?:#|ℹ) fail +[1-9]\d*$|^Result: FAIL$/i, "tap"),
  failureIn("go test", /^--- FAIL: \S+ \(\d|^FAIL\s+\S+\s+(?:\d+\.\d+s|\[(?:build|setup) failed\])$/),
  failureIn("go test", /^\{(?:"Time":"[^"]*",)?"Action":"fail"/),
  failureIn("Jest", /^(?:Tests|Test Suites): +[1-9]\d* failed, /),
  failureIn("Vitest", /^ *(?:(?:Tests|Test Files) {2}[1-9]\d* failed\b|Errors {2}[1-9]\d* errors?$)/),
  failureIn("Mocha or Playwright", /^ {1,2}[1-9]\d* fail(?:ing|ed)$/),
  failureIn("deno test", /^FAILED \| \d+ passed/),
  failureIn("cargo", /^test result: FAILED\. |^error: test (?:run )?failed/),
  failureIn(
    "Maven",
    /^(?:\[[A-Z]+\] )?Tests run: \d+, Failures: (?!0, Errors: 0,)\d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$|^\[INFO\] BUILD FAILURE$/,
  ),
  failureIn("Gradle", /^\d+ tests? completed, [1-9]\d* failed/),
  failureIn("RSpec", /^\d+ examples?, (?:[1-9]\d* failures?\b|.* errors? occurred outside of examples$)/),
  failureIn("minitest", /^\d+ runs, \d+ assertions, (?!0 failures, 0 errors)\d+ failures, /),
  failureIn("PHPUnit", /^(?:FAILURES|ERRORS)!$/),
  failureIn("dotnet test", /^Failed! +- Failed: +[1-9]/),
  failureIn("CTest", /^\d+% tests passed, [1-9]\d* tests? failed out of /),
  failureIn(
    "a JSON report",
    /"(?:numFailedTests|numFailedTestSuites|failure_count)": ?[1-9]|^ +"(?:failures|failed|unexpected)": [1-9]\d*,?$|"(?:stats|summary)": ?\{[^{}]*"(?:failures|failed|error|unexpected)": ?[1-9]/,
  ),
  failureIn(
    "an XML report",
    /(?:^ *|>)<(?:testsuites? [^<>]*\b(?:failures|errors)="[1-9]|failure[ >/]|(?:UnitTestResult|test-case|test-method|test) [^<>]*\b(?:outcome|result|status)="(?:Fail|FAIL))/,
  ),
  ending("a crash", /^Node\.js v\d+\.\d+\.\d+$|^Fatal Python error: |^(?:Segmentation fault|Aborted) \(core dumped\)$/),
  ending(
    "a failed command",
    /^g?make(?:\[\d+\])?: \*\*\* |^npm (?:ERR!|error) (?:Test failed|Lifecycle script|code ELIFECYCLE)|^\s*ELIFECYCLE\s+(?:Test|Command) failed/,
  ),
];

/** A run that failed explains a failed command, and its own runner's closing line. */
function accountsFor({ format, counts, runner }: Run, { meaning, judgedBy, onlyAfter }: Sign): boolean {
  const isOwn = runner !== undefined && meaning.toLowerCase().split(" ").includes(runner);
  return Boolean(judgedBy?.includes(format) || (counts.failed > 0 && (onlyAfter || isOwn)));
}

export class Surroundings {
  /** The first line with each sign, in the order of the text. */
  readonly #found = new Map<Sign, { text: string; line: number }>();
  #hasReportBegun = false;
  #unfinished = { text: "", line: 0 };

  beginReport(): void {
    this.#hasReportBegun = true;
  }

  addLine(whole: string, line: number): void {
    const ends = whole.length > 2 * END_CHARS ? `${whole.slice(0, END_CHARS)} ${whole.slice(-END_CHARS)}` : whole;
    if (!HINT.test(ends)) return;
    const shown = visible(ends).trimEnd();
    const drawn = shown.slice(shown.lastIndexOf("\r") + 1);
    for (const offset of [0, ...labelEnds(drawn).slice(0, 3)]) {
      const text = drawn.slice(offset);
      const sign = SIGNS.find(({ pattern }) => pattern.test(text));
      if (!sign || this.#found.has(sign) || (sign.onlyAfter && !this.#hasReportBegun)) continue;
      this.#found.set(sign, { text: detach(text), line });
    }
  }

  /** Takes text that starts on the given line, and may start or stop in the middle of one. */
  addText(text: string, start: number): void {
    if (start !== this.#unfinished.line) this.#finishLine(start);
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) this.#finishLine(start + index);
      if (this.#unfinished.text.length < 2 * END_CHARS) this.#unfinished.text += part;
    }
  }

  #finishLine(next: number): void {
    this.addLine(this.#unfinished.text, this.#unfinished.line);
    this.#unfinished = { text: "", line: next };
  }

  /** Adds a warning of the first sign that the run does not account for, which makes the run incomplete. */
  judge(run: Run): Run {
    this.#finishLine(0);
    const found = [...this.#found].find(([sign]) => !accountsFor(run, sign));
    if (!found || !run.complete) return run;
    const [{ meaning, onlyAfter }, { text, line }] = found;
    const advice = onlyAfter ? "" : " Give each runner's output a file of its own.";
    const warning = `Line ${line}, outside the ${run.format} results that were read, shows ${meaning}: ` +
      `\`${firstLine(text.trim(), 120)}\`.${advice}`;
    return incomplete(run, warning);
  }
}
