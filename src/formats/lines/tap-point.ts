// One `ok` or `not ok` line of TAP, with what was printed about it.
import { type Failure, makeTest, type TestResult } from "../../model/run.ts";
import { describeFailure } from "../evidence/describe.ts";
import { milliseconds } from "../json/fields.ts";
import { describeDiagnostics, type Diagnostics, placeField } from "./tap-diagnostics.ts";

export interface Point {
  ok: boolean;
  number?: number;
  description: string;
  /** Whether a dash precedes the description, as the specification advises and tape does not. */
  dashed: boolean;
  directive?: "skip" | "todo";
  reason?: string;
  duration_ms?: number;
  /** Its subtests follow it, in braces. */
  opensBlock: boolean;
}

const POINT = /^(not )?ok(?: +(\d+))?(?=\s|$)\s*(- +|-$)?/;
const DIRECTIVE = /(?:^|\s)# {0,9}(skip|todo)(?:ped|ping)?\b:?/i;
const TIME = /(?:^| )# time=([\d.]{1,20})(ms|s)$| in (\d{1,9})ms$/;

/** `mayOpenBlock` is false where a closing `{` is known to be a part of the title. */
export function parsePoint(line: string, mayOpenBlock: boolean): Point | undefined {
  const [prefix, not, number, dash] = POINT.exec(line) ?? [];
  if (prefix === undefined) return undefined;
  const whole = line.slice(prefix.length);
  const opensBlock = mayOpenBlock && (whole === "{" || whole.endsWith(" {"));
  const timed = opensBlock ? whole.slice(0, -1).trimEnd() : whole;
  // Bats, which writes no dash, ends the line with its timing.
  const time = TIME.exec(timed);
  const hasTime = time !== null && !(time[3] && dash);
  const rest = hasTime ? timed.slice(0, time.index) : timed;
  const found = DIRECTIVE.exec(rest);
  // Only the first `#` between spaces starts a directive, so a later one cannot excuse a failure.
  const directive = not && found && /(?:^|\s)#\s/.test(rest.slice(0, found.index)) ? null : found;
  return {
    ok: !not,
    number: number ? Number(number) : undefined,
    description: rest.slice(0, directive?.index).trim().replace(/\\([\\#])/g, "$1"),
    dashed: Boolean(dash),
    directive: directive ? (directive[1]?.toLowerCase() === "skip" ? "skip" : "todo") : undefined,
    reason: directive ? rest.slice(directive.index + directive[0].length).trim() : undefined,
    duration_ms: hasTime ? Number(time[1] ?? time[3]) * (time[2] === "s" ? 1000 : 1) : undefined,
    opensBlock,
  };
}

export interface Remarks {
  diagnostics: Diagnostics;
  /** Comments and other text between the previous test and this one. */
  before: string;
  /** The comments that follow a failure. */
  after: string;
}

function failureOf(description: string, { diagnostics, before, after }: Remarks): Failure {
  if (diagnostics.size === 0) return describeFailure({ text: after });
  // For a file that died, node:test says only "test failed": the cause is in what the process printed.
  const printedError = diagnostics.has("exitCode") ? before.search(/^\w{0,80}(?:Error|Exception)\b/m) : -1;
  if (printedError >= 0) return { ...describeFailure({ text: before.slice(printedError) }), phase: "collect" };
  return describeDiagnostics(diagnostics, description);
}

export function testOf(point: Point, remarks: Remarks, position: number): TestResult {
  const { diagnostics } = remarks;
  const name = point.description || `test ${point.number ?? position}`;
  // node:test keeps the directive of a test that skipped itself and then threw.
  const threwAnyway = point.directive === "skip" && diagnostics.has("failureType");
  const failed = !point.ok && (!point.directive || threwAnyway);
  return makeTest({
    id: name,
    name,
    status: failed ? (diagnostics.has("exitCode") ? "error" : "failed") : point.directive ? "skipped" : "passed",
    duration_ms: milliseconds(point.duration_ms ?? Number(diagnostics.get("duration_ms"))),
    stdout: remarks.before.trim() || null,
    failure: failed ? failureOf(point.description, remarks) : null,
    expected_failure: (point.directive === "todo" && !point.ok) || undefined,
    skip_reason: (!failed && point.reason) || (point.directive === "todo" ? "todo" : undefined),
    ...placeField(diagnostics),
  });
}
