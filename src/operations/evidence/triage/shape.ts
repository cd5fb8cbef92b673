import { z } from "zod";
import { groupHistoryShape } from "../../../ledger/results.ts";
import { EXIT } from "../../../model/errors.ts";
import { VERDICTS } from "../../../model/run.ts";
import { countsShape, nullableText } from "../../shapes.ts";
import { provenanceShape } from "../provenance.ts";

export const locationShape = z.object({ file: z.string(), line: z.int().nullable(), function: z.string().optional() })
  .describe("The deepest frame in the project's own code");

const exampleShape = z.object({
  test: z.string(),
  actual: nullableText,
  expected: nullableText,
  source: z.string().optional().describe("The numbered lines at the location, with > on the failing one"),
  locals: z.record(z.string(), z.string()).optional(),
  called_from: z.array(z.string()).optional().describe("The project's frames above the location, nearest first"),
  traceback: z.string().optional().describe("Only where there is no location"),
  stdout: z.string().optional(),
  stderr: z.string().optional(),
  log: z.string().optional(),
});

const groupShape = z.object({
  fingerprint: z.string(),
  count: z.int(),
  error_type: nullableText,
  message: nullableText,
  location: locationShape.nullable(),
  tests: z.array(z.string()),
  example: exampleShape.optional(),
  history: groupHistoryShape.optional().describe("Only with a ledger"),
});

export const triageShape = z.object({
  verdict: z.enum(VERDICTS),
  ...provenanceShape.shape,
  complete: z.boolean(),
  counts: countsShape,
  exit_code: z.int().nullable().optional().describe("This and the next four are only for a pytest run that we started"),
  selection: z.string().optional().describe("The arguments of the run. The verdict covers only what they select"),
  timed_out: z.boolean().optional(),
  died_in: z.array(z.string()).optional().describe("The tests that were running at a crash or a timeout"),
  not_run: z.int().optional(),
  warnings: z.array(z.string()),
  root: z.string().optional().describe("The project's folder, to which paths are relative"),
  groups: z.array(groupShape).describe("Largest first"),
  omitted: z.object({
    groups: z.int(),
    tests: z.int().describe("Failing tests that this answer does not name"),
    warnings: z.int().optional(),
    next_offset: z.int().optional().describe(
      "Ask again with run_id and this offset, and the same group if one was given",
    ),
  }),
});

const EXIT_CODE_BY_VERDICT = {
  PASSED: EXIT.good,
  FAILED: EXIT.negative,
  INCOMPLETE: EXIT.noAnswer,
  NO_TESTS: EXIT.noAnswer,
};

/** A pass that is older than the code says nothing about the code. */
export function triageExitCode({ verdict, stale }: Triage): number {
  return verdict === "PASSED" && stale ? EXIT.noAnswer : EXIT_CODE_BY_VERDICT[verdict];
}

export type Example = z.infer<typeof exampleShape>;
export type TriageGroup = z.infer<typeof groupShape>;
export type Triage = z.infer<typeof triageShape>;
