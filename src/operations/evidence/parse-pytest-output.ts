import { z } from "zod";
import { titleOf } from "../../formats/python/log/titles.ts";
import { ExpectedError, isExpected } from "../../model/errors.ts";
import { isFailing, type Run, verdictOf, VERDICTS } from "../../model/run.ts";
import { tailOrNull } from "../../model/text.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { maxOutputChars, PAGE } from "../parameters.ts";
import { countsShape, nullableText } from "../shapes.ts";
import { failureFields, failureFieldsShape } from "./failure-fields.ts";

async function readText(text: string): Promise<Run> {
  const { readReportText } = await import("../../formats/read.ts");
  const run = await readReportText(text, "raw_text").catch((error: unknown) => {
    if (isExpected(error, "UnrecognizedOutputFormatError", "UnreadableReportError")) return null;
    throw error;
  });
  if (run?.runner === "pytest") return run;
  throw new ExpectedError(
    "UnrecognizedOutputFormatError",
    "raw_text is not pytest's output. Paste it with its FAILURES section or its closing line; " +
      "triage_failures reads other runners.",
  );
}

export const parsePytestOutput: Operation = defineOperation({
  name: "parse_pytest_output",
  title: "Extract the failures from pytest's terminal output",
  description:
    `Gives each failure in pasted pytest output, ${PAGE} at a time, for when there is no report and pytest ` +
    "cannot be run. For many failures, triage_failures with raw_text is shorter.",
  input: z.strictObject({
    raw_text: z.string().describe("pytest's output, in any style, also from a CI log"),
    max_output_chars: maxOutputChars,
    offset: z.int().min(0).default(0).describe("Skip this many failures"),
  }),
  output: z.object({
    verdict: z.enum(VERDICTS),
    confidence: z.literal("low").describe("A reminder that this is read from free text"),
    run_id: z.string(),
    complete: z.boolean(),
    counts: countsShape,
    warnings: z.array(z.string()),
    failures: z.array(z.object({
      test_name: z.string(),
      ...failureFieldsShape.shape,
      captured_stdout: nullableText,
      captured_stderr: nullableText,
      captured_log: nullableText,
      duration_ms: z.null(),
    })),
    next_offset: z.int().nullable(),
  }),
  effect: "reads",
  async run({ raw_text, max_output_chars, offset }, context) {
    const [{ evidenceOfRun }, { presentable }] = await Promise.all([
      import("../../sources/named-evidence.ts"),
      import("./gather.ts"),
    ]);
    const { run, run_id } = presentable(await evidenceOfRun(await readText(raw_text)), context);
    const failing = run.tests.filter(isFailing);
    // An empty list would be taken for a pass by a client that reads only `failures`.
    const hasClosingLine = run.duration_ms !== undefined;
    if (failing.length === 0 && (run.counts.failed > 0 || !(run.complete || hasClosingLine))) {
      const state = run.counts.failed > 0
        ? `counts ${run.counts.failed} failing tests`
        : "is from a run that did not finish";
      throw new ExpectedError(
        "UnrecognizedOutputFormatError",
        `raw_text ${state}, and names no failure. It is not a pass. Paste the whole output, or use run_tests.`,
      );
    }
    const tail = (text?: string | null): string | null => tailOrNull(text, max_output_chars);
    const failures = failing.slice(offset, offset + PAGE).map((test) => ({
      test_name: titleOf(test.id),
      ...failureFields(test, max_output_chars),
      captured_stdout: tail(test.stdout?.trim()),
      captured_stderr: tail(test.stderr?.trim()),
      captured_log: tail(test.log?.trim()),
      duration_ms: null,
    }));
    const { complete, counts, warnings } = run;
    const next_offset = offset + PAGE < failing.length ? offset + PAGE : null;
    return {
      verdict: verdictOf(run),
      confidence: "low" as const,
      run_id,
      complete,
      counts,
      warnings,
      failures,
      next_offset,
    };
  },
});
