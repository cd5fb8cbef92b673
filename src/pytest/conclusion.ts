// What a session amounts to once its process has ended, whether or not pytest got to say so itself.
import { rootRelative } from "../analysis/frames.ts";
import { numberRepeats } from "../formats/collect.ts";
import { describePythonFailure } from "../formats/python/failure.ts";
import { parseNodeId, shortName } from "../model/node-id.ts";
import { countTests, makeFailure, makeRun, makeTest, type Run, type TestResult } from "../model/run.ts";
import { keepTail, plural } from "../model/text.ts";
import type { Session } from "./session.ts";
import { framesOfTest } from "./stack-dump.ts";
import { resultOf } from "./test-result.ts";

export const NO_TESTS_EXIT_CODE = 5;
export const TIMEOUT_ADVICE = "To allow longer, raise `timeout` (--timeout), or pytest.timeout in testimony.yaml.";
export const OUTPUT_IN_MESSAGES = 1500;

export interface Ending {
  exitCode: number | null;
  signal: string | null;
  /** Set if we killed the run for taking longer. */
  timedOutAfter?: number;
  /** The head and tail of both streams. */
  output: string;
  /** Taken just before a timeout. */
  stacks: string;
}

export function describeEnding({ exitCode, signal, timedOutAfter, output }: Ending): string {
  if (timedOutAfter !== undefined) return `pytest was killed after the timeout of ${timedOutAfter} s`;
  const fatal = /Fatal Python error: (.{1,200})/.exec(output)?.[1]?.trim();
  if (fatal) return `pytest crashed (${fatal})`;
  return signal ? `pytest was ended by ${signal}` : `pytest exited abruptly with code ${exitCode}`;
}

function diedIn(id: string, session: Session, ending: Ending): TestResult {
  const { root, running, stoppedBy } = session;
  const earlier = resultOf(running.get(id) ?? [], root);
  if (earlier?.failure) return earlier;
  const how = stoppedBy && session.ends > 0 ? `pytest was stopped by ${stoppedBy}` : describeEnding(ending);
  const message = `${how} while ${running.has(id) ? "this test was running" : "collecting this file"}.`;
  const frames = framesOfTest(ending.stacks || ending.output, id)
    .map((frame) => ({ ...frame, file: rootRelative(frame.file, root) }));
  const stack = frames.map(({ file, line, function: name }) => `  File "${file}", line ${line}, in ${name}`);
  const account = stack.length > 0 ? stack.join("\n") : keepTail(ending.output.trim(), OUTPUT_IN_MESSAGES);
  const failure = makeFailure({ message, frames, traceback: `${account}\n${message}` });
  return makeTest({ ...earlier, id, name: shortName(id), status: "error", failure, file: parseNodeId(id).file });
}

export interface Conclusion {
  run: Run;
  died_in: string[];
  not_run: string[];
}

export function conclude(session: Session, ending: Ending): Conclusion {
  const { collector, stoppedBy } = session;
  const ended = session.ends === session.starts && ending.timedOutAfter === undefined;
  const unfinished = [...session.running.keys(), ...!ended && session.collecting ? [session.collecting] : []];
  for (const id of unfinished) collector.add(diedIn(id, session, ending));
  const reached = new Set(collector.tests.map(({ id }) => id));
  const not_run = session.collected.filter((id) => !reached.has(id));
  const { failed } = countTests(collector.tests);

  const warnings: string[] = [];
  const abruptEnd = `${describeEnding(ending)}${unfinished[0] ? ` in ${unfinished.join(", ")}` : ""}.`;
  if (!ended) warnings.push(ending.timedOutAfter ? `PytestTimeoutError: ${abruptEnd} ${TIMEOUT_ADVICE}` : abruptEnd);
  if (stoppedBy) warnings.push(`pytest stopped early: ${stoppedBy}.`);
  if (not_run.length > 0) warnings.push(`${plural(not_run.length, "selected test")} did not run.`);
  const stopped_early = stoppedBy !== null || not_run.length > 0;
  const isUnexplained = failed === 0 && ending.exitCode !== 0 && ending.exitCode !== NO_TESTS_EXIT_CODE;
  if (ended && isUnexplained) {
    const tail = keepTail(ending.output.trim(), OUTPUT_IN_MESSAGES);
    warnings.push(`pytest exited with code ${ending.exitCode}, which no failing test explains. It printed:\n${tail}`);
  }

  const complete = ended && unfinished.length === 0 && !isUnexplained && (failed > 0 || !stopped_early);
  numberRepeats(collector.tests);
  const run = collector.finish({ format: "pytest", complete, warnings, ...stopped_early && { stopped_early } });
  return { run, died_in: [...session.crashed, ...unfinished], not_run };
}

/** pytest stops before it loads any plugin when a conftest.py cannot be imported, which a broken package often causes. */
export function brokenConftest(output: string, root: string): Run | null {
  const match = /^\w+ while loading conftest '(.+)'\.\r?$/m.exec(output);
  if (!match?.[1]) return null;
  const id = rootRelative(match[1], root);
  const failure = describePythonFailure({ text: output.slice(match.index + match[0].length) });
  const test = makeTest({ id, name: id, status: "error", failure: { ...failure, phase: "collect" }, file: id });
  const warnings = [`pytest could not load ${id}, so no test ran.`];
  return makeRun({ format: "pytest", tests: [test], warnings, stopped_early: true });
}
