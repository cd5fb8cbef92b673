import { z } from "zod";
import { coverageShape } from "../../suites/results/coverage-shape.ts";
import { defineOperation } from "../operation.ts";

export const suiteCoverage = defineOperation({
  name: "suite_coverage",
  title: "Show what a suite run covered",
  description: "List the tools that a run called and never called, and its targets, tags, assertions and endings.",
  input: z.strictObject({ run_dir: z.string().describe("The directory of a finished run") }),
  output: coverageShape,
  effect: "reads",
  tool: false,
  async run({ run_dir }, context) {
    const { readSummary } = await import("../../suites/results/stored-runs.ts");
    const { coverageOf } = await import("../../suites/results/coverage.ts");
    return coverageOf(await readSummary(run_dir, context));
  },
  command: {
    name: "coverage",
    summary: "Show which tools a run called, and which it never did",
    positionals: ["run_dir"],
    examples: ["testimony suite run --out results && testimony suite coverage results"],
    view: async (coverage) => (await import("../../suites/results/coverage.ts")).coverageText(coverage),
  },
});
