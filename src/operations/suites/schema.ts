import { z } from "zod";
import { defineOperation } from "../operation.ts";

export const suiteSchema = defineOperation({
  name: "suite_schema",
  title: "Get the schema of suites",
  description: "The JSON Schema of a suite that tests an MCP server, or of testimony.yaml. Read it before writing one.",
  input: z.strictObject({ which: z.enum(["suite", "config"]).default("suite").describe("Which file") }),
  output: z.record(z.string(), z.unknown()).describe("A JSON Schema of draft 2020-12"),
  effect: "reads",
  async run({ which }) {
    const { fileSchema } = await import("../../suites/commands/schema.ts");
    return fileSchema(which);
  },
  command: {
    name: "schema",
    summary: "Print the JSON Schema of a suite or of the project file",
    positionals: ["which"],
    flags: { which: "which" },
    examples: ["testimony suite schema > suite.schema.json", "testimony suite schema config"],
    view: (schema) => JSON.stringify(schema, null, 2),
  },
});
