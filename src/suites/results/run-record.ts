// From an attempt to the files of its run: redacted first, then shortened.
import { LIMITS } from "../../model/limits.ts";
import { keepEnds, keepTail } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import type { Attempt } from "../run/attempt.ts";
import { CREDENTIAL_HEADER, type Redactor } from "../secrets/redactor.ts";
import { describeNoise, type Exchange } from "../targets/link.ts";
import { mapStrings, shortened } from "../values.ts";
import type { RUN_FILES } from "./layout.ts";
import type { RunResult, Step } from "./summary.ts";

const REMARK_CHARS = 2000;

export interface RunRecord {
  result: RunResult;
  steps: Step[];
  /** The server's standard error. */
  log: string;
}

function harOf(traffic: Exchange[], redactor: Redactor): unknown {
  const listed = (headers: Record<string, string>): unknown[] =>
    Object.entries(headers).map(([name, value]) => (
      { name, value: CREDENTIAL_HEADER.test(name) && !value.includes("‹secret:") ? "‹hidden›" : value }
    ));
  const common = { httpVersion: "HTTP/1.1", cookies: [], headersSize: -1, bodySize: -1 };
  const entries = redactor.strings(traffic).map((exchange) => ({
    startedDateTime: exchange.startedAt,
    time: exchange.ms,
    request: {
      ...common,
      method: exchange.method,
      url: exchange.url,
      headers: listed(exchange.requestHeaders),
      queryString: [],
      ...exchange.requestBody && { postData: { mimeType: "application/json", text: keepEnds(exchange.requestBody) } },
    },
    response: {
      ...common,
      status: exchange.status,
      statusText: exchange.statusText,
      headers: listed(exchange.responseHeaders),
      redirectURL: exchange.responseHeaders.location ?? "",
      content: {
        size: exchange.responseBody.length,
        mimeType: exchange.responseHeaders["content-type"] ?? "",
        text: exchange.responseBody.slice(0, LIMITS.fieldChars),
      },
    },
    cache: {},
    timings: { send: 0, wait: exchange.ms, receive: 0 },
  }));
  return { log: { version: "1.2", creator: { name: "testimony", version: VERSION }, entries } };
}

export function recordOf(
  { startedAt, ms, journal, verdicts, error, seen }: Attempt,
  place: Pick<RunResult, "index" | "attempt" | "attempts" | "dir">,
  redactor: Redactor,
): RunRecord {
  const data = (value: unknown): unknown =>
    value === undefined ? value : shortened(redactor.data(value), LIMITS.fieldChars);
  const texts = <T>(value: T, max: number): T => mapStrings(value, (text) => keepEnds(redactor.text(text), max));
  const remark = (text: string): string => texts(text, REMARK_CHARS);
  if (seen.noiseLines > 0) journal.event("stdout_noise", describeNoise(seen));
  const toolCalls = journal.toolCalls.map(({ Name, Args, result }) => (
    { Name: remark(Name), Args: data(Args), result: data(result) }
  ));
  const { dir, ...numbers } = place;
  const result: RunResult = {
    ...numbers,
    passed: !error && verdicts.every(({ pass }) => pass),
    ...error && { error: texts(error.message, 2 * REMARK_CHARS), error_kind: error.kind },
    started_at: startedAt.toISOString(),
    duration: Math.round(ms * 1e6),
    assertions: texts(verdicts, REMARK_CHARS),
    metrics: journal.metrics(),
    transcript: journal.turns.map((turn) => ({ ...turn, text: texts(turn.text, LIMITS.fieldChars) })),
    ...toolCalls.length > 0 && { tool_calls: toolCalls },
    ...journal.events.length > 0 && {
      events: journal.events.map((event) => (
        { ...event, Detail: texts(event.Detail, event.Kind === "mcp_tools" ? LIMITS.fieldChars : REMARK_CHARS) }
      )),
    },
    stop_reason: journal.stopReason && remark(journal.stopReason),
    usage: journal.usage,
    dir,
  };
  const steps = journal.steps.map((step) => ({
    ...step,
    text: texts(step.text, LIMITS.fieldChars),
    reason: step.reason && remark(step.reason),
    args: data(step.args),
    result: data(step.result),
  }));
  return { result, steps, log: keepTail(redactor.text(seen.stderr), LIMITS.fieldChars) };
}

export function asJsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function filesOf(
  record: RunRecord,
  traffic: Exchange[],
  redactor: Redactor,
): Record<typeof RUN_FILES[number], string> {
  const { transcript: turns, tool_calls = [], stop_reason = "" } = record.result;
  return {
    "result.json": asJsonFile(record.result),
    "transcript.json": asJsonFile({ turns, tool_calls, stop_reason }),
    "steps.json": asJsonFile(record.steps),
    "console.log": record.log,
    "trace.har": asJsonFile(harOf(traffic, redactor)),
  };
}
