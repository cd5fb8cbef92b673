import { z } from "zod";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, maxChars, projectPath, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { triageExitCode, triageShape } from "./triage/shape.ts";
import { triageText } from "./views/triage.ts";

export const runTests: Operation = defineOperation({
  name: "run_tests",
  title: "Run a project's pytest tests now",
  description: "Runs pytest now with the project's own interpreter, on all tests or a selection, and answers as " +
    "triage_failures does. A crash or hang still gives what ran and names the test it died in.",
  input: z.strictObject({
    path: projectPath,
    tests: z.array(z.string().min(1)).default([]).describe("Node ids, files or folders"),
    keyword: z.string().min(1).optional().describe("pytest's -k expression"),
    marker: z.string().min(1).optional().describe("pytest's -m expression"),
    last_failed: z.boolean().default(false).describe("Only the tests that failed last time"),
    args: z.array(z.string()).default([]).describe("More arguments for pytest"),
    interpreter,
    timeout,
    max_chars: maxChars,
  }),
  output: triageShape,
  effect: "runs",
  paths: ["path", "interpreter"],
  stamp: projectStamp,
  async run(input, context) {
    const [{ runSelection }, { answerTriage }] = await Promise.all([
      import("./selection.ts"),
      import("./triage/answer.ts"),
    ]);
    return await answerTriage(await runSelection(input, context), input, context);
  },
  command: {
    name: "pytest",
    summary: "Run pytest and triage the result",
    positionals: ["args"],
    flags: { tests: false, keyword: "k", marker: "m" },
    examples: ["testimony pytest", "testimony pytest tests/test_cart.py::test_total", "testimony pytest -- -x -n 4"],
    view: (result, style) => triageText(result, style),
    exitCode: triageExitCode,
  },
});
