import { oneLineCause } from "../../analysis/cause.ts";
import { locationOf, placeOf } from "../../analysis/frames.ts";
import { secondsOf } from "../../analysis/timings.ts";
import { isFailing } from "../../model/run.ts";
import { keepEnds } from "../../model/text.ts";
import { citationOf, namesOf, OUTCOMES } from "../citations.ts";
import { loadFingerprints, loadResults } from "../evidence.ts";
import { blocksOf } from "../observations.ts";
import type { Evidence } from "../results.ts";
import { findRun, partsOf, type StoredRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { damaged } from "../storage/schema.ts";
import { resolveTest } from "../tests.ts";

type Attempts = NonNullable<Evidence["test"]["earlier_attempts"]>;

/** What is left wherever a text was cut, here or by its reader. */
const CUT_MARK = /\.\.\.\[\d+ chars omitted\]\.\.\./;

/** A citation made before a shard was run again still leads to what was cited. */
async function earlierAttempts(sql: Sql, run: StoredRun, test: number): Promise<Attempts> {
  const replaced = (await partsOf(sql, [run])).filter(({ counts }) => !counts).reverse();
  const attempts: Attempts = [];
  for await (const block of blocksOf(sql, replaced.map(({ part }) => part), [test])) {
    for (const { part, attempt } of replaced) {
      for (const { result } of await loadResults(sql, block.get(part) ?? [])) {
        attempts.push({ attempt, outcome: OUTCOMES[result.status], cause: oneLineCause(result.failure) });
      }
    }
  }
  return attempts;
}

export async function testEvidence(
  sql: Sql,
  question: { runId: string; testId: string; max_chars: number },
): Promise<Evidence> {
  const run = await findRun(sql, question.runId);
  const { test, timeline } = await resolveTest(sql, [run], question.testId, `run ${run.id}`);
  const observations = timeline.flatMap((observation) => observation ?? []);
  const result = (await loadResults(sql, observations))[0]?.result;
  if (!result) throw damaged(`the result of ${test.id}`);
  const [fingerprint = null] = (await loadFingerprints(sql, observations.filter(isFailing))).values();
  const { failure, stdout, stderr, log } = result;
  const cut = (text: string | null | undefined): string => keepEnds(text ?? "", question.max_chars || Infinity);
  const texts = { message: cut(failure?.message ?? result.skip_reason), detail: cut(failure?.traceback) };
  const extras = Object.entries({ actual: failure?.actual, expected: failure?.expected, stdout, stderr, log })
    .flatMap(([key, text]) => typeof text === "string" ? [[key, cut(text)] as const] : []);
  const location = locationOf(failure);
  const attempts = await earlierAttempts(sql, run, test.test);
  return {
    evidence: citationOf(run, test),
    test: {
      ...namesOf(test),
      report: result.report ?? null,
      line: result.report_line ?? null,
      suite: result.suite ?? "",
      outcome: OUTCOMES[result.status],
      seconds: secondsOf(result.duration_ms ?? 0),
      failureType: failure?.error_type ?? "",
      ...texts,
      fingerprint,
      retryFailures: result.retries,
      truncated: [...Object.entries(texts), ...extras].some(([, text]) => CUT_MARK.test(text)),
      ...(location && { location: placeOf(location) }),
      ...Object.fromEntries(extras),
      ...(attempts.length > 0 && { earlier_attempts: attempts }),
    },
  };
}
