// What a session says outside its tests' results: why it stopped, and what failed that is no test.
import { type Frame, makeFailure } from "../../../model/run.ts";
import { firstLine } from "../../../model/text.ts";
import { describePythonFailure } from "../failure.ts";
import type { PhaseReport } from "../fold.ts";
import { makeFrame } from "../traceback/frame.ts";
import { type Block, isCaptured, wholeText } from "./blocks.ts";
import type { Layout } from "./layout.ts";
import { isReportBanner, type Session } from "./sessions.ts";

export interface Notice {
  warning: string;
  /**
   * `broken`: the results are not those of a whole run. `unmet`: the run failed whatever its tests did. `stopped`:
   * pytest chose not to run the rest.
   */
  effect: "broken" | "unmet" | "stopped";
  /** A failing test would account for it, and then it is not worth a warning. */
  routine?: boolean;
  /** The failure that ended the run, where it belongs to a test or a file. */
  report?: PhaseReport;
}

const USAGE_ERROR =
  /^(?:(?:py\.?test|__main__\.py|python\S* -m pytest): error: .*|ERROR: (?:file or directory not found: |not found: \S.*\.py|found no collectors for |Unknown config option|Wrong expression passed to|Missing required plugins).*|\S+: No module named pytest)$/m;
const UNMET =
  /^(?:FAIL Required test coverage of .*|ERROR: Coverage failure: .*|Tests pass, but maximum allowed warnings exceeded.*)$/m;
const DEATH =
  /Fatal Python error: .{1,200}|Windows fatal exception: .{1,200}|\+{3} Timeout \+{3}|Timeout \([\d:.]{1,20}\)!/;
const KILLED =
  /(?:^|[ .:])(Killed|Terminated|Segmentation fault|Aborted)(?: +(?:\(core dumped\) *|(?=\S)(?=.{0,200}py.?test).{1,400})| *)$/m;
const EXIT_CODE =
  /^(?:(?:Error: )?Process completed with exit code (\d+)\.|\S+: exit (-?\d+) \(.*py.?test.*|ERROR: InvocationError for command .*py.?test.* \(exited with code (-?\d+)\))/;
const UNITTEST_FAILED = /^Ran \d+ tests? in [\d.]+s\n+(FAILED \(.*\))/m;

export function readNotices(session: Session, layout: Layout): Notice[] {
  const lastCaptured = layout.report.findLastIndex(isCaptured);
  const trailer = layout.report.slice(lastCaptured + 1);
  const trailerStart = lastCaptured < 0
    ? 0
    : trailer.findIndex((block) => isReportBanner(block) || block.kind === "stop" || /^coverage: /.test(block.title));
  const own = trailerStart < 0 ? [] : trailer.slice(trailerStart).filter((block) => block.kind !== "heading");
  const running = textOf(layout.running);
  const text = running + textOf(own);
  return [
    ...own.concat(layout.running.slice(-2), session.lateStop ?? []).filter((block) => block.kind === "stop").map(
      stopNotice,
    ),
    internalError(text),
    matching(USAGE_ERROR, text, "broken", "pytest could not run as it was called"),
    matching(UNMET, text, "unmet", "The run failed outside any test"),
    layout.started ? undefined : conftestError(running),
    layout.started ? undefined : matching(UNITTEST_FAILED, running, "unmet", "The log also holds a unittest run"),
    session.closing
      ? afterClosing(session.after)
      : layout.started || layout.progress.began
      ? death(running, layout)
      : undefined,
  ].filter((notice) => notice !== undefined);
}

function textOf(blocks: Block[]): string {
  return blocks.filter((block) => block.kind !== "quoted").map(wholeText).join("");
}

function matching(pattern: RegExp, text: string, effect: Notice["effect"], lead: string): Notice | undefined {
  const found = pattern.exec(text);
  return found ? { effect, warning: `${lead}: ${firstLine(found[1] ?? found[0])}` } : undefined;
}

function stopNotice({ title }: Block): Notice | undefined {
  const reason = firstLine(title.replace(/^[\w.]*Interrupted: /, ""));
  if (/^stopping after|during collection$|^Test failed, continuing/.test(reason)) {
    return { effect: "stopped", warning: `pytest did not run every test: ${reason}.` };
  }
  const isInterruption = /^[\w.]*(?:Interrupted|KeyboardInterrupt|Exit)\b|timeout/i.test(title);
  return isInterruption ? { effect: "broken", warning: `The run was interrupted: ${reason}` } : undefined;
}

function internalError(text: string): Notice | undefined {
  const lines = [...text.matchAll(/^INTERNALERROR> ?(.*)/gm)].map(([, line]) => line);
  if (lines.length === 0) return undefined;
  const { error_type, message, frames } = describePythonFailure({ text: lines.join("\n") });
  const cause = firstLine([error_type, message].filter(Boolean).join(": "));
  return { effect: "broken", warning: `pytest stopped with an internal error${placeIn(frames)}: ${cause}` };
}

function placeIn(frames: Frame[]): string {
  const frame = frames.findLast(({ library }) => !library);
  return frame ? ` at ${frame.file}:${frame.line}${frame.function ? `, in ${frame.function}` : ""}` : "";
}

function conftestError(text: string): Notice | undefined {
  const heading = / while loading conftest '(.{1,1000})'\.$/m.exec(text);
  if (!heading?.[1]) return undefined;
  const lines = text.slice(heading.index).split("\n").slice(1);
  const lastError = lines.findLastIndex((line) => line.startsWith("E "));
  const failure = describePythonFailure({ text: lines.slice(0, lastError + 1).join("\n") });
  const path = heading[1];
  const id = (failure.frames.find(({ file }) => path.endsWith(file))?.file ?? path).replaceAll("\\", "/");
  const report = { id, outcome: "error", phase: "collect", failure } as const;
  return { effect: "broken", warning: `pytest could not load ${id}, so no test ran.`, report };
}

function afterClosing(after: string): Notice | undefined {
  const next = after.slice(0, 4000).trimStart().split("\n", 1)[0] ?? "";
  const code = EXIT_CODE.exec(next)?.slice(1).find(Boolean);
  // 5 is pytest's own code for a run without tests.
  if (code && code !== "0" && code !== "5") {
    return { effect: "unmet", routine: true, warning: `The runner exited with code ${code}.` };
  }
  // Python introduces a traceback that does not end it, as with "Exception ignored in".
  if (/^(?:\+ Exception Group )?Traceback \(most recent call last\):/.test(next)) {
    const cause = firstLine(/^[\w.]{1,200}(?:Error|Exception|Warning)\b.*/m.exec(after)?.[0] ?? next);
    return { effect: "unmet", warning: `Python raised an exception after pytest's closing line: ${cause}` };
  }
  return matching(DEATH, next, "unmet", "Python crashed after the last test") ??
    matching(KILLED, next, "unmet", "Python crashed after the last test");
}

function death(text: string, { progress }: Layout): Notice | undefined {
  const sign = DEATH.exec(text);
  const cause = sign ? sign[0].replace(/^\+.*/, "Timeout") : KILLED.exec(text)?.[1];
  if (!cause) return undefined;
  const traceback = sign ? text.slice(sign.index).trim() : null;
  const frames = lastStack(traceback ?? "");
  const [id, other] = progress.running;
  const failure = makeFailure({ message: cause, traceback, frames });
  return {
    effect: "broken",
    warning: `Python died${placeIn(frames)}: ${cause}`,
    report: id && !other ? { id, outcome: "error", failure } : undefined,
  };
}

/** The main thread's stack, which faulthandler prints from the innermost frame and pytest-timeout from the outermost. */
function lastStack(dump: string): Frame[] {
  const threads = dump.split(/^(?=Current thread |Thread 0x|~+ Stack of )/m);
  const stack = threads.find((text) => /^(?:Current thread|~+ Stack of MainThread)/.test(text)) ?? threads.at(-1) ?? "";
  const frames = [...stack.matchAll(/^ {2}File "(.{1,1000})", line (\d+),? in (.+)(?:\n {4}(.*))?/gm)]
    .map(([, file = "", line, name, source]) => makeFrame(file, Number(line), name, source));
  const ordered = stack.includes("most recent call first") ? frames.toReversed() : frames;
  return ordered.slice(Math.max(0, ordered.findIndex(({ library }) => !library)));
}
