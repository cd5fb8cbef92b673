// The file of pytest-reportlog: one JSON record a line, written as the run goes, so it survives a kill.
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../../model/json.ts";
import { makeRun, type Run } from "../../../model/run.ts";
import { LIMITS } from "../../../model/limits.ts";
import { boundField } from "../../collect.ts";
import type { LineFormat, LineReader } from "../../format.ts";
import { unreadable } from "../../refusals.ts";
import { Folder, type Output, type PhaseReport } from "../fold.ts";
import { mergeRuns } from "../terminal/merge.ts";
import { instantOf, milliseconds, textOf, unknownOutcome, withEnding } from "./ending.ts";
import { describeLongrepr, folderIn } from "./longrepr.ts";

const NAME = "pytest-report-log";
/** Python writes these numbers, which JSON does not have. */
const NOT_A_NUMBER = /(?<=[:,[] ?)(?:NaN|-?Infinity)(?=[,\]}])/g;

export const pytestReportLog: LineFormat = {
  kind: "lines",
  name: NAME,
  claims: (line) => line.startsWith("{") && line.includes('"$report_type":'),
  start: () => new ReportLogReader(),
};

class ReportLogReader implements LineReader {
  readonly #sessions: LoggedSession[] = [];
  #lineNumber = 0;
  #brokenLine: number | undefined;

  push(line: string): boolean {
    this.#lineNumber++;
    const isBetweenSessions = this.#sessions.at(-1)?.finished ?? true;
    if (!line.trim() || (isBetweenSessions && !line.startsWith("{"))) return false;
    // Only the last line can be torn by a kill.
    if (this.#brokenLine) throw unreadable(`Line ${this.#brokenLine} of the report log is not a JSON record.`);
    const record = parseRecord(line) ?? parseRecord(line.replace(NOT_A_NUMBER, "null"));
    if (!record) this.#brokenLine = this.#lineNumber;
    if (record?.$report_type === "SessionStart" || this.#sessions.length === 0) {
      this.#sessions.push(new LoggedSession());
    }
    this.#sessions.at(-1)?.add(record ?? { $report_type: "SessionFinish" });
    return record?.$report_type !== undefined;
  }

  finish(): Run {
    return mergeRuns(NAME, this.#sessions.map((session) => ({ run: session.finish(), setting: "" })));
  }
}

function parseRecord(line: string): JsonObject | undefined {
  try {
    return asObject(JSON.parse(line));
  } catch {
    return undefined;
  }
}

class LoggedSession {
  readonly #folder = new Folder();
  #started = false;
  #exitStatus: number | null = null;
  #root: string | undefined;
  #firstStart = Infinity;
  #lastStop = -Infinity;
  #passingOutputLeft: number = LIMITS.passingOutputChars;

  get finished(): boolean {
    return this.#exitStatus !== null;
  }

  add(record: JsonObject): void {
    const type = record.$report_type;
    if (type === "SessionStart") this.#started = true;
    else if (type === "SessionFinish") this.#exitStatus = asNumber(record.exitstatus);
    else if (type === "CollectReport" ? record.outcome !== "passed" : "outcome" in record) this.#addReport(record);
  }

  #addReport(record: JsonObject): void {
    const report = reportOf(record);
    this.#root ??= folderIn(record.longrepr);
    this.#firstStart = Math.min(this.#firstStart, asNumber(record.start) || Infinity);
    this.#lastStop = Math.max(this.#lastStop, asNumber(record.stop) ?? -Infinity);
    const output = outputOf(record);
    // Each record repeats the output of the phases before it, so it is counted at the last.
    if (report.phase === "teardown" && !report.failure) {
      this.#passingOutputLeft -= Object.values(output).join("").length;
    }
    const isKept = report.failure || this.#passingOutputLeft > -LIMITS.passingOutputChars;
    this.#folder.add(isKept ? { ...report, output } : report);
  }

  finish(): Run {
    const timed = this.#firstStart <= this.#lastStop;
    const run = makeRun({
      format: NAME,
      complete: this.#started,
      warnings: this.#started ? [] : ["The report lacks the start of the session, so it may lack failures too."],
      runner: "pytest",
      ...(this.#root && { root: this.#root }),
      ...(timed &&
        { started_at: instantOf(this.#firstStart), duration_ms: milliseconds(this.#lastStop - this.#firstStart) }),
      tests: this.#folder.results(),
    });
    return withEnding(run, this.#exitStatus, this.#folder.unfinished());
  }
}

function reportOf(record: JsonObject): PhaseReport {
  const phase = record.$report_type === "CollectReport"
    ? "collect"
    : (["setup", "call", "teardown"] as const).find((name) => name === record.when);
  const outcome = outcomeOf(record);
  const line = asNumber(asArray(record.location)[1]);
  const reason = outcome === "xfailed" ? record.wasxfail : outcome === "skipped" ? asArray(record.longrepr)[2] : null;
  return {
    id: asString(record.nodeid) || ".",
    phase,
    outcome,
    subtest: subtestOf(record),
    failure: outcome === "failed" || outcome === "rerun" ? describeLongrepr(record.longrepr) : undefined,
    details: {
      duration_ms: phase === "call" ? milliseconds(asNumber(record.duration)) : undefined,
      line: line === null ? undefined : line + 1,
      skip_reason: asString(reason)?.replace(/^Skipped: /, "") || undefined,
      worker: asString(record.worker_id) ?? undefined,
    },
  };
}

function outcomeOf({ nodeid, outcome, wasxfail }: JsonObject): PhaseReport["outcome"] {
  if (outcome === "skipped") return wasxfail === undefined ? "skipped" : "xfailed";
  if (outcome === "passed" || outcome === "failed") return outcome;
  // pytest-retry has its own word for an attempt that is run again.
  if (outcome === "rerun" || outcome === "retried") return "rerun";
  throw unknownOutcome(asString(nodeid) || ".", outcome);
}

function subtestOf(record: JsonObject): string | undefined {
  if (!("_subtest.context" in record)) return undefined;
  const { msg, kwargs } = asObject(record["_subtest.context"]);
  const parameters = Object.entries(asObject(kwargs)).map(([name, value]) => `${name}=${textOf(value)}`).join(", ");
  return [msg && `[${textOf(msg)}]`, parameters && `(${parameters})`].filter(Boolean).join(" ");
}

function outputOf(record: JsonObject): Output {
  const sections = asArray(record.sections).map(asArray);
  const stream = (name: string) =>
    boundField(
      sections.filter(([title]) => asString(title)?.startsWith(`Captured ${name}`))
        .map(([, text]) => (asString(text) ?? "").replace(/(?<=[^\n])$/, "\n")).join(""),
    );
  return { stdout: stream("stdout"), stderr: stream("stderr"), log: stream("log") };
}
