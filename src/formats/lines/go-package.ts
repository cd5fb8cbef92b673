// The events of one Go package, from its start to its end.
import { asString, type JsonObject } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import { makeTest, type Status, type TestResult } from "../../model/run.ts";
import { stripAnsi } from "../ansi.ts";
import { BoundedText, type TestCollector } from "../collect.ts";
import { describeFailure } from "../evidence/describe.ts";
import { hasCrash, shareGoFailures, withoutProgress } from "../evidence/go.ts";
import { dedent, indentOf } from "../evidence/language.ts";
import { milliseconds } from "../json/fields.ts";

const STATUS_BY_ACTION = new Map<string, Status>([
  ["pass", "passed"],
  ["bench", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const STATUS_BY_WORD: Record<string, Status> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };

interface Running {
  name: string;
  output: BoundedText;
  line: number;
  paused: boolean;
  /** What its `--- FAIL` line said. The event that repeats it is lost when the line follows unfinished output. */
  announced?: Status;
}

export class GoPackage {
  #running = new Map<string, Running>();
  #output = new BoundedText();
  #failed: TestResult[] = [];
  /** The output that holds the panic which ended the process. */
  #crash = "";

  constructor(readonly name: string, private readonly collector: TestCollector) {}

  take(action: string, event: JsonObject, line: number): void {
    const name = asString(event.Test);
    const test = name ? this.#running.get(name) : undefined;
    if (action === "output") return this.#print(asString(event.Output) ?? "", test);
    if (!name) return;
    const status = STATUS_BY_ACTION.get(action);
    const current = test ?? { name, output: new BoundedText(), line, paused: false };
    if (status) this.#settle(current, status, milliseconds(event.Elapsed, 1000));
    else if (action === "run") this.#running.set(name, current);
    else if (action === "pause" || action === "cont") current.paused = action === "pause";
  }

  #print(text: string, test: Running | undefined): void {
    if (!test) return this.#output.append(text);
    const [, word, subject] = text.includes("--- ") ? /--- (PASS|FAIL|SKIP): (\S+)/.exec(text) ?? [] : [];
    // Old versions print a parent's log after its subtests and give it to the last of them; indentation tells whose it is.
    const depth = test.announced && /^ +\S+\.go:\d+: /.test(text) ? indentOf(text) / 4 : Infinity;
    const owner = depth === Infinity ? test : this.#running.get(test.name.split("/", depth).join("/")) ?? test;
    owner.output.append(text);
    if (word && subject === test.name) test.announced = STATUS_BY_WORD[word];
    else if (test.name.startsWith("Benchmark") && text.includes(" ns/op")) this.#passBenchmark(test.name);
  }

  /** A benchmark that passes gets no event, and one with sub-benchmarks no figures either. */
  #passBenchmark(name: string): void {
    const parts = name.split("/", LIMITS.nesting);
    for (let depth = 1; depth <= parts.length; depth++) {
      const benchmark = this.#running.get(parts.slice(0, depth).join("/"));
      if (benchmark) benchmark.announced ??= "passed";
    }
  }

  #settle(running: Running, status: Status, duration_ms: number | null, evidence?: string): void {
    this.#running.delete(running.name);
    const text = stripAnsi(running.output.toString());
    const printed = dedent(withoutProgress(text));
    const failing = status === "failed" || status === "error";
    if (failing && hasCrash(text)) this.#crash ||= text;
    const test = this.collector.add(makeTest({
      id: this.name ? `${this.name}.${running.name}` : running.name,
      name: running.name,
      status,
      duration_ms,
      // A failure's output is its traceback.
      stdout: (!failing && printed) || null,
      failure: failing ? describeFailure({ text: evidence || text }) : null,
      skip_reason: (status === "skipped" && printed.split("\n").at(-1)?.replace(/^\S+\.go:\d+: ?/, "")) || undefined,
      suite: this.name || undefined,
      report_line: running.line,
    }));
    if (failing) this.#failed.push(test);
  }

  /** Settles the tests that have no closing event, and returns those of which nothing is known. */
  #settleRunning(packagePassed: boolean, packageFailed: boolean): Running[] {
    const open = [...this.#running.values()];
    this.#crash ||= open.map(({ output }) => output.toString()).find(hasCrash) ?? "";
    return open.filter((test) => {
      const status = test.announced ??
        (packagePassed ? "passed" : packageFailed && !test.paused ? "failed" : undefined);
      if (status) this.#settle(test, status, null, test.announced ? undefined : this.#crash);
      return !status;
    });
  }

  /** `action` is undefined when the stream ends first. Returns a warning if the package's tests did not all run. */
  end(action: string | undefined, buildOutput: string): string | undefined {
    const output = stripAnsi(buildOutput + this.#output.toString());
    const label = this.name || "(unnamed package)";
    if (hasCrash(output)) this.#crash ||= output;
    const wasCutShort = [...this.#running.values()].some((test) => !test.announced);
    const [unfinished] = this.#settleRunning(action === "pass" && /^PASS$/m.test(output), action === "fail");
    for (const test of this.#failed) {
      if (!test.failure?.message && this.#crash === output && output) test.failure = describeFailure({ text: output });
    }
    shareGoFailures(this.#failed);

    if (action === "fail" && this.#failed.length === 0) {
      const failure = describeFailure({ text: output });
      if (/\[(?:build|setup) failed\]/.test(output)) failure.phase = "collect";
      this.collector.add(makeTest({ id: label, name: label, status: "error", failure, suite: this.name || undefined }));
    }
    if (unfinished) return `${label} stopped before ${unfinished.name} had finished.`;
    if (action === undefined) return `The output ends before ${label} does.`;
    if (action === "fail" && (this.#crash || wasCutShort)) return `${label} crashed, so its later tests did not run.`;
  }
}
