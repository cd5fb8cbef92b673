// One group of failures, told at a chosen level of detail.
import { ownFrames, placeOf } from "../../../analysis/frames.ts";
import type { FailureGroup } from "../../../analysis/groups.ts";
import type { Frame, TestResult } from "../../../model/run.ts";
import { firstLine, keepEnds, keepTail } from "../../../model/text.ts";
import { MOST_LINES_BEFORE, numberedSource, type SourceLine, sourceOrRecorded } from "../../../sources/source-lines.ts";
import type { Example, TriageGroup } from "./shape.ts";

export interface Detail {
  tests: number;
  /** For the message, and for each compared value. */
  text: number;
  /** For each captured stream, and for a traceback. */
  output: number;
  linesBefore: number;
  locals: number;
  callers: number;
}

export const BARE: Detail = { tests: 1, text: 60, output: 0, linesBefore: -1, locals: 0, callers: 0 };
export const BRIEF: Detail = { tests: 2, text: 160, output: 0, linesBefore: 0, locals: 0, callers: 0 };
export const FAIR: Detail = { tests: 3, text: 300, output: 200, linesBefore: 2, locals: 4, callers: 2 };
export const FULL: Detail = { tests: 5, text: 700, output: 500, linesBefore: 4, locals: 8, callers: 4 };
export const LAVISH: Detail = {
  tests: 20,
  text: 3000,
  output: 2000,
  linesBefore: MOST_LINES_BEFORE,
  locals: 16,
  callers: 10,
};

/** Python's default repr. */
const SAYS_NOTHING = /^<(?:function |module |\S+ object at 0x)/;

export interface GroupEvidence {
  group: FailureGroup;
  example: TestResult;
  /** The example's own frames, outermost first. */
  frames: Frame[];
  source: SourceLine[];
}

export async function groupEvidence(
  group: FailureGroup,
  example: TestResult,
  roots: { recorded?: string; local?: string },
): Promise<GroupEvidence> {
  const frames = ownFrames(example.failure, roots.recorded ?? roots.local);
  const location = frames.at(-1);
  const source = location ? await sourceOrRecorded(location, roots.local) : [];
  return { group, example, frames, source };
}

/** Long values are cut around their first difference, since equal heads and tails would make them look the same. */
function contrasted(actual: string | null, expected: string | null, max: number): (string | null)[] {
  let same = 0;
  while (actual && expected && same < actual.length && actual[same] === expected[same]) same++;
  const start = Math.max(actual?.length ?? 0, expected?.length ?? 0) > max && same > max / 3
    ? same - Math.floor(max / 3)
    : 0;
  return [actual, expected].map((value) =>
    value &&
    (start > 0 ? `...[${start} equal chars omitted]...` : "") + keepEnds(value.slice(start).toWellFormed(), max)
  );
}

function localsOf(frame: Frame | undefined, { locals, text }: Detail): Example["locals"] {
  const entries = Object.entries(frame?.locals ?? {}).filter(([, value]) => !SAYS_NOTHING.test(value));
  if (locals === 0 || entries.length === 0) return undefined;
  // Those that the failing line uses matter most.
  const used = new Set(frame?.source?.match(/\w+/g));
  const shown = entries.toSorted(([a], [b]) => Number(used.has(b)) - Number(used.has(a))).slice(0, locals);
  const more = entries.length > locals ? [["...", `${entries.length - locals} more`]] : [];
  return Object.fromEntries([...shown.map(([name, value]) => [name, keepEnds(value, text / 3)]), ...more]);
}

function exampleOf({ example: test, frames, source }: GroupEvidence, detail: Detail): Example {
  const location = frames.at(-1);
  const [actual = null, expected = null] = contrasted(
    test.failure?.actual ?? null,
    test.failure?.expected ?? null,
    detail.text,
  );
  const tail = (text?: string | null): string | undefined =>
    text?.trim() && detail.output > 0 ? keepTail(text.trimEnd(), detail.output) : undefined;
  const line = location?.line ?? 0;
  const lines = source.filter((s) =>
    s.line >= line - detail.linesBefore && s.line <= line + Math.min(1, detail.linesBefore)
  );
  const callers = frames.slice(0, -1).reverse().slice(0, detail.callers);
  return {
    test: test.id,
    actual,
    expected,
    source: numberedSource(lines, line) || undefined,
    locals: localsOf(location, detail),
    called_from: callers.length > 0
      ? callers.map((f) => placeOf(f) + (f.function ? ` in ${f.function}` : ""))
      : undefined,
    traceback: location || test.failure?.traceback === test.failure?.message
      ? undefined
      : tail(test.failure?.traceback),
    stdout: tail(test.stdout),
    stderr: tail(test.stderr),
    log: tail(test.log),
  };
}

export function describeGroup(evidence: GroupEvidence, detail: Detail): TriageGroup {
  const { group, example, frames } = evidence;
  const location = frames.at(-1);
  const message = example.failure?.message;
  return {
    fingerprint: group.fingerprint,
    count: group.tests.length,
    error_type: example.failure?.error_type ? firstLine(example.failure.error_type) : null,
    message: message ? detail.output > 0 ? keepEnds(message, detail.text) : firstLine(message, detail.text) : null,
    location: location ? { file: location.file, line: location.line, function: location.function } : null,
    tests: group.tests.slice(0, detail.tests).map(({ id }) => id),
    example: detail === BARE ? undefined : exampleOf(evidence, detail),
  };
}
