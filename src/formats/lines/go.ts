// `go test -json`: one event a line, from packages that run side by side, with plain text in between.
import { asString, isObject, type JsonObject } from "../../model/json.ts";
import type { Run } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { BoundedText, detach, TestCollector } from "../collect.ts";
import type { LineFormat, LineReader } from "../format.ts";
import { instant } from "../json/fields.ts";
import { visible } from "../python/terminal/channels.ts";
import { GoPackage } from "./go-package.ts";
import { labelEnds } from "./label.ts";

const ACTION = /"Action": ?"(?:start|run|pause|cont|pass|bench|fail|output|skip|build-output|build-fail)"/;
/** Before Go 1.24 this was the only sign of a package that does not compile. */
const PLAIN_BUILD_FAILURE = /(?:^|\s)FAIL\s+(\S+) \[(?:build|setup) failed\]/;
/** What a shell, `make` or a CI system says of a command that was ended from outside. */
const KILLED =
  /^(?:Killed|Terminated|make.{0,200} (?:Killed|Terminated|Interrupt)$|##\[error\]The operation was cancel)/;

/** A CI system may put a time before each line. */
function eventStart(line: string): number {
  return line.slice(0, 200).search(
    /\{ ?"(?:Time|Action|ImportPath|Package|Test|Elapsed|Output|OutputType|FailedBuild)"/,
  );
}

function withoutLabel(line: string): string {
  const text = visible(line);
  return text.slice(labelEnds(text)[0] ?? 0);
}

/** Whether a line stops inside a label like this one, whatever the time in it, or just after the event begins. */
function isCutShort(line: string, label: string): boolean {
  const [start = "", whole = ""] = [line, label].map((text) => text.slice(0, 300).replace(/\d/g, "0"));
  return start.startsWith(`${whole}{`) ? !line.endsWith("}") : whole.trimEnd().slice(0, -1).startsWith(start);
}

function parseEvent(text: string): JsonObject | undefined {
  try {
    const event: unknown = JSON.parse(text);
    return isObject(event) ? event : undefined;
  } catch {
    return undefined;
  }
}

class GoReader implements LineReader {
  #collector = new TestCollector();
  #packages = new Map<string, GoPackage>();
  /** What the compiler said, by the package that it was building. */
  #builds = new Map<string, BoundedText>();
  #unclaimedBuilds = new Set<string>();
  #plainBuild: BoundedText | undefined;
  #problems: string[] = [];
  #lineNumber = 0;
  #brokenLines: { first: number; count: number } | undefined;
  #firstTime: unknown;
  #lastTime: unknown;
  /** What stood before the last event on its line, and the first text after it. */
  #label = "";
  #afterEvents: { text: string; line: number } | undefined;

  push(line: string): boolean {
    this.#lineNumber++;
    const start = eventStart(line);
    const event = start < 0 ? undefined : parseEvent(line.slice(start));
    if (event) {
      this.#label = line.slice(0, start);
      this.#afterEvents = undefined;
      this.#take(event);
      return true;
    }
    const isBroken = start >= 0 || ACTION.test(line) || (line.startsWith("{") && !line.trimEnd().endsWith("}"));
    if (isBroken) (this.#brokenLines ??= { first: this.#lineNumber, count: 0 }).count++;
    else {
      if (line.trim()) this.#afterEvents ??= { text: line, line: this.#lineNumber };
      this.#takePlain(withoutLabel(line));
    }
    return false;
  }

  /** Go marks no end of a run, so between two packages only what follows can show that it was cut off. */
  #signOfCut(): string | undefined {
    if (!this.#afterEvents) return undefined;
    const { text, line } = this.#afterEvents;
    if (KILLED.test(withoutLabel(text))) return `Line ${line} says that the run was ended from outside.`;
    if (line === this.#lineNumber && isCutShort(text, this.#label)) return `The output is cut off at line ${line}.`;
  }

  #buildOutput(importPath: string): BoundedText {
    const [name = ""] = importPath.split(" ", 1);
    const output = this.#builds.get(name) ?? new BoundedText();
    this.#builds.set(detach(name), output);
    return output;
  }

  #takePlain(line: string): void {
    const [, failed] = PLAIN_BUILD_FAILURE.exec(line) ?? [];
    if (failed) {
      this.#take({ Action: "output", Package: failed, Output: `${line}\n` });
      return this.#take({ Action: "fail", Package: failed, FailedBuild: failed });
    }
    if (line.startsWith("# ")) this.#plainBuild = this.#buildOutput(line.slice(2));
    this.#plainBuild?.append(`${line}\n`);
  }

  #take(event: JsonObject): void {
    const action = asString(event.Action);
    if (!action) return;
    this.#plainBuild = undefined;
    this.#firstTime ??= event.Time;
    this.#lastTime = event.Time ?? this.#lastTime;
    const importPath = asString(event.ImportPath) ?? "";
    if (action === "build-output") return this.#buildOutput(importPath).append(asString(event.Output) ?? "");
    if (action === "build-fail") return void this.#unclaimedBuilds.add(importPath);

    const name = asString(event.Package) ?? "";
    // A second start, with no end before it, follows a run that was killed.
    if (action === "start") this.#end(name, undefined);
    const known = this.#packages.get(name);
    const goPackage = known ?? new GoPackage(name, this.#collector);
    if (!known) this.#packages.set(name, goPackage);
    if (event.Test || !["pass", "fail", "skip"].includes(action)) {
      return goPackage.take(action, event, this.#lineNumber);
    }

    const failedBuild = asString(event.FailedBuild);
    if (failedBuild) this.#unclaimedBuilds.delete(failedBuild);
    this.#end(name, action, failedBuild ? this.#buildOutput(failedBuild).toString() : "");
  }

  #end(name: string, action: string | undefined, buildOutput = ""): void {
    const problem = this.#packages.get(name)?.end(action, buildOutput);
    if (problem) this.#problems.push(problem);
    this.#packages.delete(name);
  }

  finish(): Run {
    for (const name of this.#packages.keys()) this.#end(name, undefined);
    const warnings = this.#problems.slice(0, 20);
    if (this.#problems.length > 20) warnings.push(`${this.#problems.length - 20} more packages did not finish.`);
    const [unclaimed] = this.#unclaimedBuilds;
    if (unclaimed !== undefined) warnings.push(`The build of ${unclaimed} failed, and no result follows.`);
    const cut = this.#signOfCut();
    if (cut) warnings.push(cut);
    if (this.#brokenLines) {
      const { first, count } = this.#brokenLines;
      warnings.push(`${plural(count, "event is", "events are")} cut off or garbled, the first at line ${first}.`);
    }
    const [started_at, ended_at] = [instant(this.#firstTime), instant(this.#lastTime)];
    const duration_ms = started_at && ended_at ? Math.max(0, Date.parse(ended_at) - Date.parse(started_at)) : undefined;
    const complete = warnings.length === 0;
    return this.#collector.finish({ format: "go-json", complete, warnings, runner: "go", started_at, duration_ms });
  }
}

export const goJson: LineFormat = {
  kind: "lines",
  name: "go-json",
  claims: (line) => eventStart(line) >= 0 && ACTION.test(line),
  start: () => new GoReader(),
};
