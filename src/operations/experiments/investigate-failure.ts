import { z } from "zod";
import { FINDING_VERDICTS } from "../../experiments/investigate/finding.ts";
import type { Investigation } from "../../experiments/investigate/investigate.ts";
import { EXIT } from "../../model/errors.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, projectPath, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { nullableText } from "../shapes.ts";
import { investigationText } from "./views.ts";

const tally = z.object({ passed: z.int(), failed: z.int() });

const findingShape = z.object({
  test: z.string(),
  verdict: z.enum(FINDING_VERDICTS),
  summary: z.string(),
  failure: nullableText,
  culprits: z.array(z.object({
    file: z.string(),
    start_line: z.int(),
    end_line: z.int(),
    diff: z.string(),
    prerequisite: z.boolean().optional().describe("Without it the test breaks in another way"),
  })),
  first_bad_commit: nullableText,
  polluters: z.array(z.string()),
  runs: tally,
  failure_rate: z.object({ low: z.number(), high: z.number() }).optional().describe("The 95% interval"),
  hash_seed: z.string().optional().describe("A PYTHONHASHSEED with which it always fails"),
  reproduce: z.string().optional().describe("A command to run in the root"),
  base_failure: z.string().optional().describe("A different failure that it has on the base"),
  experiments: z.array(tally.extend({
    setup: z.string(),
    other: z.int().optional().describe("Runs in which it failed in another way, or did not run"),
    other_outcome: z.string().optional(),
  })),
});

const investigationShape = z.object({
  summary: z.string(),
  root: z.string(),
  findings: z.array(findingShape),
  omitted: z.object({ count: z.int(), tests: z.array(z.string()) }).describe("Failure groups that were not taken"),
  pytest_starts: z.int(),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Investigation>;

export const investigateFailure: Operation = defineOperation({
  name: "investigate_failure",
  title: "Prove why a test fails",
  description: "Proves by experiment whether a pytest failure is caused_by_change (with the exact hunks), inherited " +
    "from the base, flaky or order_dependent (with the polluters). Use it instead of git stash or guessing: " +
    "it works in a scratch copy.",
  input: z.strictObject({
    tests: z.array(z.string().min(1)).default([]).describe("Default: one from each failure group"),
    path: projectPath,
    base: z.string().min(1).optional().describe("A git ref. Default: HEAD if there are edits, else the merge base"),
    reruns: z.int().min(2).default(20).describe("Runs that look for flakiness"),
    confirmations: z.int().min(1).default(5).describe("Fresh runs with a culprit, and without it"),
    budget: z.number().min(0.01).default(600).describe("Seconds for all experiments"),
    interpreter,
    timeout,
  }),
  output: investigationShape,
  effect: "runs",
  cliOnly: ["confirmations"],
  paths: ["path", "interpreter"],
  stamp: projectStamp,
  async run(input, context) {
    const [{ investigate }, { openProject }, { programPath }, { argumentsForRoot }] = await Promise.all([
      import("../../experiments/investigate/investigate.ts"),
      import("../../pytest/project.ts"),
      import("../../pytest/settings.ts"),
      import("../pytest-arguments.ts"),
    ]);
    const project = await openProject(input.path, context);
    return await investigate(project, {
      ...input,
      tests: await argumentsForRoot(input.tests, project.root, context),
      budgetSeconds: input.budget,
      timeoutSeconds: input.timeout,
      interpreter: input.interpreter && programPath(input.interpreter, context.cwd),
    }, context);
  },
  command: {
    name: "investigate",
    summary: "Prove why a test fails: your change, the base, order or chance",
    positionals: ["tests"],
    examples: ["testimony investigate", "testimony investigate tests/test_cart.py::test_total --base v1.4"],
    view: investigationText,
    exitCode: ({ findings }) => findings.some(({ verdict }) => verdict === "undetermined") ? EXIT.noAnswer : EXIT.good,
  },
});
