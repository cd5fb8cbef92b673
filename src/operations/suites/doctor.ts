import { z } from "zod";
import { commandOutput, defineSuiteOperation, inProject, painted, projectInputs } from "./shared.ts";

export const suiteDoctor = defineSuiteOperation({
  name: "suite_doctor",
  title: "Check that suites can run",
  description: "Check config, suites, secrets, model keys and server commands. Starts nothing and shows no secret.",
  input: z.strictObject(projectInputs),
  output: commandOutput,
  effect: "reads",
  paths: ["paths", "config"],
  async run({ paths, config }, context) {
    const { doctor } = await import("../../suites/commands/doctor.ts");
    return await inProject(context, config, { stdout: "" }, (project) => doctor(project, paths));
  },
  command: {
    name: "doctor",
    summary: "Check the config, secrets, model keys and commands that a run needs",
    positionals: ["paths"],
    examples: ["testimony suite doctor", "testimony suite doctor --env-file .env"],
    view: ({ stdout }, style) => painted(stdout, style),
  },
});
