import { z } from "zod";
import { type Evidence, evidenceShape } from "../../ledger/results.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { type Context, defineOperation } from "../operation.ts";
import { ask, runId, testId, whole } from "./shared.ts";
import { lines, linked, oneLine, paintVerdict } from "./views.ts";

const DEFAULT_CHARS = 12_000;

export async function readEvidence(
  { max_chars = DEFAULT_CHARS, ...ids }: { runId: string; testId: string; max_chars?: number },
  context: Context,
): Promise<Evidence> {
  const queries = await import("../../ledger/queries/observation.ts");
  return await ask(context, (sql) => queries.testEvidence(sql, { ...ids, max_chars }));
}

function view({ evidence, test }: Evidence, style: Style): string {
  const { actual, expected, detail, stdout, stderr, log } = test;
  const retries = test.retryFailures > 0 ? `, after ${plural(test.retryFailures, "failed attempt")}` : "";
  const headline = `${paintVerdict(test.outcome, style)} ${
    style.bold(oneLine(test.test))
  } (${test.seconds} s${retries})`;
  const sections = Object.entries({ actual, expected, traceback: detail, stdout, stderr, log })
    .flatMap(([title, text]) => text ? ["", style.dim(title), text.trimEnd().replace(/^/gm, "  ")] : []);
  return lines(
    headline,
    test.message !== "" && [test.failureType, test.message].filter(Boolean).join(": "),
    test.location && `at ${linked(test.location, style)}`,
    test.earlier_attempts?.map(({ attempt, outcome, cause }) =>
      `attempt ${attempt} of its shard: ${outcome} ${cause ?? ""}`
    ),
    test.report !== null && style.dim(`from ${[test.report, test.line].filter(Boolean).join(":")}`),
    style.dim(evidence),
    sections,
    test.truncated && style.dim("Some text is cut. --max-chars 0 shows all that is stored."),
    sections.length > 0 && ["", headline],
  );
}

export const testEvidence = defineOperation({
  name: "test_evidence",
  title: "Read a stored result",
  description:
    "Resolves an evidence id: one test's outcome, failure, output and place in the report, in one ledger run.",
  input: z.strictObject({
    runId,
    testId,
    max_chars: whole(DEFAULT_CHARS, 0, Number.MAX_SAFE_INTEGER, "Per text; 0 for all"),
  }),
  output: evidenceShape,
  effect: "reads",
  run: readEvidence,
  command: {
    name: "test",
    summary: "Show one test's result in one run",
    flags: { runId: "run", testId: "test" },
    examples: ["testimony ledger test --run build-142 --test test_total"],
    json: ({ evidence, test }) => ({ ...test, evidence }),
    view,
  },
});
