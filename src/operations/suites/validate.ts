import { z } from "zod";
import { commandOutput, defineSuiteOperation, inProject, painted, projectInputs } from "./shared.ts";

export const suiteValidate = defineSuiteOperation({
  name: "suite_validate",
  title: "Validate suites",
  description: "Check suites without running them. Each problem comes as file:line with a suggestion.",
  input: z.strictObject({ ...projectInputs, strict: z.boolean().optional().describe("Warnings are errors") }),
  output: commandOutput,
  effect: "reads",
  paths: ["paths", "config"],
  async run({ paths, config, strict = false }, context) {
    const { validate } = await import("../../suites/commands/validate.ts");
    return await inProject(context, config, { stdout: "" }, (project) => validate(project, paths, strict));
  },
  command: {
    name: "validate",
    summary: "Check suites without running them",
    positionals: ["paths"],
    examples: ["testimony suite validate", "testimony suite validate shop.suite.yaml --strict"],
    view: ({ stdout }, style) => painted(stdout, style),
  },
});
