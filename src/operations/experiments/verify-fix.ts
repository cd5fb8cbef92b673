import { z } from "zod";
import { STATES } from "../../experiments/verify/state.ts";
import type { Verification } from "../../experiments/verify/verdict.ts";
import { EXIT } from "../../model/errors.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, projectPath, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { countsShape } from "../shapes.ts";
import { verificationText } from "./views.ts";

const EXIT_CODES = { FIXED: EXIT.good, NOT_FIXED: EXIT.negative, REVIEW: EXIT.noAnswer };

const verificationShape = z.object({
  verdict: z.enum(["FIXED", "NOT_FIXED", "REVIEW"]),
  summary: z.string(),
  scope: z.string().describe("What ran"),
  tests: z.array(z.object({
    test: z.string(),
    state: z.enum(STATES),
    detail: z.string().optional(),
    diff: z.string().optional(),
    repeats: z.object({ passed: z.int(), confidence: z.number() }).optional().describe("Of a flaky test"),
  })).describe("The worst first"),
  omitted: z.int(),
  accepted: z.array(z.string()),
  run_id: z.string().nullable().describe("Of the suite's run"),
  counts: countsShape.nullable(),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Verification>;

export const verifyFix: Operation = defineOperation({
  name: "verify_fix",
  title: "Prove that the failing tests are fixed",
  description: "Use before calling work done. Reruns every test that has failed here, then the suite. FIXED only if " +
    "each ran and passed and nothing else broke or vanished. Skipping, deleting or deselecting gives NOT_FIXED; " +
    "editing the test gives REVIEW.",
  input: z.strictObject({
    path: projectPath,
    from: z.string().min(1).optional().describe("A CI report with more failures to verify"),
    accept: z.array(z.string().min(1)).default([]).describe("Tests whose removal or edit is intended"),
    args: z.array(z.string()).default([]).describe("pytest arguments, such as a part of the suite"),
    budget: z.number().min(0).default(300).describe("Seconds for repeating flaky tests"),
    interpreter,
    timeout,
  }),
  output: verificationShape,
  effect: "runs",
  paths: ["path", "from", "interpreter"],
  stamp: ({ path = ".", from }, context, atRest) => projectStamp({ path, paths: from ? [from] : [] }, context, atRest),
  async run(input, context) {
    const { verifyProject } = await import("./verify-project.ts");
    return await verifyProject(input, context);
  },
  command: {
    name: "verify",
    summary: "Prove that the failing tests are fixed",
    positionals: ["args"],
    settings: ["db"],
    examples: [
      "testimony verify",
      "testimony verify --from ci/junit.xml -- tests/unit",
      "testimony verify --accept tests/test_cart.py::test_legacy_total",
    ],
    view: verificationText,
    exitCode: ({ verdict }) => EXIT_CODES[verdict],
  },
});
