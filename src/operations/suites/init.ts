import { z } from "zod";
import { commandOutput, defineSuiteOperation, workspaceOf } from "./shared.ts";

export const suiteInit = defineSuiteOperation({
  name: "suite_init",
  title: "Start a suite project",
  description: "Write testimony.yaml and an example suite that passes offline. Writes nothing if either exists.",
  input: z.strictObject({
    dir: z.string().default(".").describe("The project's folder"),
    force: z.boolean().optional().describe("Overwrite them"),
  }),
  output: commandOutput,
  effect: "writes",
  paths: ["dir"],
  async run({ dir, force = false }, context) {
    const { init } = await import("../../suites/commands/init.ts");
    return await init(workspaceOf(context), dir, force);
  },
  command: {
    name: "init",
    summary: "Write a project file and an example suite",
    positionals: ["dir"],
    examples: ["testimony suite init && testimony suite run"],
    view: ({ stdout }) => stdout,
  },
});
