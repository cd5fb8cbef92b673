import { z } from "zod";
import { defineOperation, type Operation } from "../operation.ts";
import { exitCode, interpreter, maxChars, refresh, runId, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { triageExitCode, triageShape } from "./triage/shape.ts";
import { triageText } from "./views/triage.ts";

export const triageFailures: Operation = defineOperation({
  name: "triage_failures",
  title: "Find out what failed, grouped by cause",
  description:
    "Start here. Gives the verdict and the failures grouped by cause, each with its place in the project's " +
    "code, source lines and values. Takes a pytest project (its newest evidence; runs pytest if there is none), or any " +
    "runner's reports or log. What does not fit is counted: get it by run_id with group or offset.",
  input: z.strictObject({
    path: z.string().min(1).optional().describe("A project, report, log, folder, glob, archive or ledger:ID"),
    paths: z.array(z.string().min(1)).optional().describe("A project, or the reports of one run"),
    raw_text: z.string().optional().describe("A log or report as text"),
    run_id: runId,
    group: z.string().min(1).optional().describe("List the tests of the group with this fingerprint"),
    offset: z.int().min(0).default(0).describe("Skip this many groups, or tests of the group"),
    max_chars: maxChars,
    refresh,
    exit_code: exitCode,
    interpreter,
    timeout,
  }),
  output: triageShape,
  effect: "may-run",
  paths: ["path", "paths", "interpreter"],
  stamp: projectStamp,
  async run(input, context) {
    const [{ gather }, { answerTriage }] = await Promise.all([import("./gather.ts"), import("./triage/answer.ts")]);
    return await answerTriage(await gather(input, { order: "newest" }, context), input, context);
  },
  command: {
    name: "triage",
    summary: "What failed, grouped by cause",
    positionals: ["paths"],
    flags: { run_id: "run", raw_text: false },
    settings: ["db"],
    examples: ["testimony triage", "testimony triage build/test-results", "pytest 2>&1 | testimony triage -"],
    view: triageText,
    exitCode: triageExitCode,
  },
});
