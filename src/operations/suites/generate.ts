import { z } from "zod";
import { ExpectedError } from "../../model/errors.ts";
import { defineSuiteOperation, exitFields, inProject, projectInputs } from "./shared.ts";

const output = z.object({ ...exitFields, suite_yaml: z.string(), out: z.string().optional() });

export const suiteGenerate = defineSuiteOperation({
  name: "suite_generate",
  title: "Draft a suite",
  description:
    "Have a model draft a suite from requirements, or from a server's tool list. exit_code 1: invalid draft.",
  input: z.strictObject({
    target: z.string().min(1).describe("The target's name"),
    source: z.string().optional().describe("The requirements"),
    file: z.string().optional().describe("A file of them"),
    from_server: z.boolean().optional().describe("Read the tools of this existing target"),
    type: z.enum(["mcp", "model"]).default("mcp").describe("The target's"),
    count: z.int().min(1).max(100).default(5).describe("Tests"),
    out: z.string().optional().describe("Write it here"),
    config: projectInputs.config,
    server: z.array(z.string()).optional().describe("Read the tools of this URL, or of this command after --"),
  }),
  output,
  effect: "writes",
  openWorld: true,
  cliOnly: ["server"],
  paths: ["file", "out", "config"],
  stamp: async ({ file }, { cwd }) => (await import("./stamp.ts")).stampOfFile(file, cwd),
  async run(input, context): Promise<z.output<typeof output>> {
    if (!input.source && !input.file && !input.from_server && !input.server) {
      const ways = context.door === "cli" ? "--from FILE, --from-server or -- COMMAND" : "source, file or from_server";
      throw new ExpectedError("UsageError", `There is nothing to draft from. Give ${ways}.`);
    }
    const { generate } = await import("../../suites/generate/generate.ts");
    return await inProject(context, input.config, { suite_yaml: "" }, (project) => generate(project, input));
  },
  command: {
    name: "generate",
    summary: "Draft a suite from requirements or from a server's tool list",
    positionals: ["server"],
    flags: { file: "from" },
    examples: [
      "testimony suite generate --target shop --from requirements.md --out shop.suite.yaml",
      "testimony suite generate --target shop -- node server.js",
    ],
    view: ({ suite_yaml, out }) => out ? `Wrote ${out}` : suite_yaml,
  },
});
