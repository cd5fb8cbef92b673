// From a report to the data blocks that the page's script reads.
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { oneLineCause } from "../analysis/cause.ts";
import { ownFrames, placeOf, rootRelative } from "../analysis/frames.ts";
import { redact, redactDeep } from "../analysis/redact.ts";
import { parseNodeId } from "../model/node-id.ts";
import { isFailing, type TestResult } from "../model/run.ts";
import { showControls } from "../system/terminal.ts";
import type { Evidence, PageSummary, PageTest } from "./page-data.ts";
import type { Report } from "./report.ts";
import { safeCause, safeLine } from "./safe-text.ts";

/** As much evidence as a phone's browser can still parse in a second or two. */
export const EVIDENCE_CHARS = 48 * 1024 * 1024;
const TESTS_PER_BLOCK = 50_000;
/** Smaller blocks stay readable, for grep and for secret scanners. */
const COMPRESS_FROM_CHARS = 1024 * 1024;

/** Visiting each string is slow, and few runs have a control character, whether JSON escapes it or not. */
function jsonShowingControls(data: unknown): string {
  const json = JSON.stringify(data);
  if (!/\\[bfru]/.test(json) && showControls(json) === json) return json;
  return JSON.stringify(data, (_, value: unknown) => typeof value === "string" ? showControls(value) : value);
}

function block(name: string, data: PageSummary | PageTest[]): string {
  const json = jsonShowingControls(data);
  const [type, content] = json.length < COMPRESS_FROM_CHARS
    ? ["application/json", json.replaceAll("<", "\\u003c")]
    : ["application/gzip", Buffer.from(gzipSync(json, { level: 4 })).toString("base64")];
  return `<script type="${type}" data-block="${name}">${content}</script>`;
}

function evidenceOf({ id, failure, stdout, stderr, log }: TestResult, report: Report): Evidence | undefined {
  const conversations = report.conversations?.get(id);
  if (!failure && !stdout && !stderr && !log && !conversations) return undefined;
  const excerpt = report.excerpts?.get(id);
  const frames = ownFrames(failure, report.run.root);
  return { failure: failure && { ...failure, frames }, stdout, stderr, log, excerpt, conversations };
}

/** Room goes first to one example of each cause, then to the other failures, then to the rest. */
function evidenceByTest(report: Report): Map<TestResult, PageTest["evidence"]> {
  const { run: { tests }, groups } = report;
  const kept = new Map<TestResult, PageTest["evidence"]>();
  const examples = new Set(groups.map((group) => group.tests[0].id));
  const failing = tests.filter(isFailing);
  let room = EVIDENCE_CHARS;
  for (const test of failing.filter(({ id }) => examples.has(id)).concat(failing, tests)) {
    const evidence = kept.has(test) ? undefined : evidenceOf(test, report);
    if (!evidence) continue;
    if (room > 0) room -= JSON.stringify(evidence).length;
    kept.set(test, room > 0 ? redactDeep(evidence) : "omitted");
  }
  return kept;
}

function suiteOf({ id, file, class_name, suite }: TestResult, root?: string): string {
  const node = parseNodeId(id);
  if (node.file.endsWith(".py")) return node.file;
  return (file && rootRelative(file, root)) || class_name || suite || (node.scopes.length > 0 && node.file) ||
    "(no suite)";
}

function causeOf({ failure, skip_reason, expected_failure }: TestResult): string | undefined {
  if (!failure && !skip_reason && !expected_failure) return undefined;
  const reason = [expected_failure && "Expected to fail", skip_reason].filter(Boolean).join(": ");
  return reason ? safeLine(reason) : oneLineCause(failure) ? safeCause(failure) : undefined;
}

function summaryOf({ run, groups, changes, history, gate }: Report): PageSummary {
  const positions = new Map<string, number>();
  for (const [index, test] of run.tests.entries()) if (isFailing(test)) positions.set(test.id, index);
  return redactDeep({
    counts: run.counts,
    groups: groups.map((group) => ({
      fingerprint: group.fingerprint,
      error_type: group.error_type,
      cause: safeCause(group),
      place: group.location && placeOf(group.location),
      tests: group.tests.flatMap(({ id }) => positions.get(id) ?? []),
    })),
    changes,
    history,
    gate,
  });
}

export function* dataBlocks(report: Report): Generator<string> {
  const { tests } = report.run;
  const evidence = evidenceByTest(report);
  const pageTest = (test: TestResult): PageTest => ({
    id: redact(test.id),
    status: test.status,
    ms: test.duration_ms,
    suite: redact(suiteOf(test, report.run.root)),
    retries: test.retries || undefined,
    cause: causeOf(test),
    evidence: evidence.get(test),
  });
  for (let start = 0; start < tests.length; start += TESTS_PER_BLOCK) {
    yield block("tests", tests.slice(start, start + TESTS_PER_BLOCK).map(pageTest));
  }
  yield block("summary", summaryOf(report));
}
