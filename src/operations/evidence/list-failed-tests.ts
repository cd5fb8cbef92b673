import { z } from "zod";
import { isFailing, verdictOf, VERDICTS } from "../../model/run.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, PAGE, projectPath, refresh, runId, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { countsShape, nullableText } from "../shapes.ts";
import { warningLines } from "../text.ts";
import { chainProvenanceOf, provenanceShape } from "./provenance.ts";
import { provenanceLines, verdictLine } from "./views/heading.ts";

export const listFailedTests: Operation = defineOperation({
  name: "list_failed_tests",
  title: "List the failing tests of a pytest project",
  description:
    `Gives the counts and the failing tests' ids, ${PAGE} at a time. Reads the project's .report.json, else ` +
    "its junit.xml, whatever their age (check stale), else runs pytest once and reuses that run until the project changes.",
  input: z.strictObject({
    path: projectPath,
    run_id: runId,
    offset: z.int().min(0).default(0).describe("Skip this many failing tests"),
    limit: z.int().min(1).default(PAGE).describe("List at most this many"),
    refresh,
    interpreter,
    timeout,
  }),
  output: z.object({
    verdict: z.enum(VERDICTS),
    ...provenanceShape.shape,
    complete: z.boolean(),
    ...countsShape.shape,
    warnings: z.array(z.string()),
    failed_tests: z.array(z.object({ nodeid: z.string(), name: z.string(), error_type: nullableText })),
    omitted: z.int().describe("Failing tests that are not on this page"),
    next_offset: z.int().nullable(),
  }),
  effect: "may-run",
  paths: ["path", "interpreter"],
  stamp: projectStamp,
  async run(input, context) {
    const { gather, requireTests } = await import("./gather.ts");
    const evidence = await gather(input, { order: "chain" }, context);
    requireTests(evidence);
    const { run } = evidence;
    const failing = run.tests.filter(isFailing);
    const end = input.offset + input.limit;
    const page = failing.slice(input.offset, end);
    return {
      verdict: verdictOf(run),
      ...chainProvenanceOf(evidence),
      complete: run.complete,
      ...run.counts,
      warnings: run.warnings,
      failed_tests: page.map(({ id, name, failure }) => ({
        nodeid: id,
        name,
        error_type: failure?.error_type ?? null,
      })),
      omitted: run.counts.failed - page.length,
      next_offset: end < failing.length ? end : null,
    };
  },
  command: {
    name: "failed",
    summary: "List the failing tests",
    positionals: ["path"],
    flags: { path: "path", run_id: "run" },
    settings: ["db"],
    examples: ["testimony failed", "testimony failed ../shop --refresh"],
    view(result, style) {
      const verdict = verdictLine({ ...result, counts: result }, style);
      return [
        verdict,
        ...provenanceLines(result, style),
        ...warningLines(result.warnings, style),
        ...result.failed_tests.map(({ nodeid, error_type }) =>
          `  ${nodeid}${error_type ? style.dim(`  ${error_type}`) : ""}`
        ),
        ...result.next_offset === null
          ? []
          : [style.dim(`${result.omitted} not shown: add --offset ${result.next_offset}`)],
        verdict,
      ].join("\n");
    },
  },
});
