import { z } from "zod";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, maxOutputChars, projectPath, refresh, runId, timeout } from "../parameters.ts";
import { projectStamp } from "../project-stamp.ts";
import { frameShape, nullableText } from "../shapes.ts";
import { failureFieldsShape } from "./failure-fields.ts";
import { provenanceShape } from "./provenance.ts";
import { locationShape } from "./triage/shape.ts";
import { failureText } from "./views/failure.ts";

const output = z.object({
  ...failureFieldsShape.shape,
  stdout: nullableText,
  stderr: nullableText,
  log: nullableText,
  duration_ms: z.int().nullable(),
  location: locationShape.nullable(),
  source_lines: nullableText.describe("The numbered lines at the location, with > on the failing one"),
  frames: z.array(frameShape).describe("The project's own, outermost first; the deepest ten"),
  ...provenanceShape.shape,
  root: z.string().optional(),
  warnings: z.array(z.string()),
});

export type TestFailure = z.infer<typeof output>;

export const getTestFailure: Operation = defineOperation({
  name: "get_test_failure",
  title: "Read one failing test's evidence in full",
  description: "Gives one failure in full: error, traceback, compared values, frames with local variables, captured " +
    "output. Pass the run_id of an earlier answer; without one it finds its run as list_failed_tests does.",
  input: z.strictObject({
    test_name: z.string().min(1).describe("A full id, or a name that only one test has"),
    path: projectPath,
    run_id: runId,
    max_output_chars: maxOutputChars,
    refresh,
    interpreter,
    timeout,
  }),
  output,
  effect: "may-run",
  paths: ["path", "interpreter"],
  stamp: projectStamp,
  async run(input, context) {
    const { readFailure } = await import("./failure.ts");
    return await readFailure(input, context);
  },
  command: {
    name: "show",
    summary: "One failure in full",
    positionals: ["test_name"],
    flags: { run_id: "run" },
    settings: ["db"],
    examples: ["testimony show test_total", "testimony show 'tests/test_cart.py::test_total' --path junit.xml"],
    view: failureText,
  },
});
