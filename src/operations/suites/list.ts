import { z } from "zod";
import { plural } from "../../model/text.ts";
import { commandOutput, defineSuiteOperation, inProject, painted, selectionInputs } from "./shared.ts";

const listedTest = z.object({
  suite: z.string(),
  file: z.string(),
  line: z.int(),
  name: z.string(),
  target: z.string(),
  type: z.string(),
  tags: z.array(z.string()),
});

const output = commandOutput.extend({ tests: z.array(listedTest).optional().describe("On the command line only") });

export const suiteList = defineSuiteOperation({
  name: "suite_list",
  title: "List suite tests",
  description: "List the suite tests that a selection would run, as JSON in stdout.",
  input: z.strictObject(selectionInputs),
  output,
  effect: "reads",
  paths: ["paths", "config"],
  async run(input, context): Promise<z.output<typeof output>> {
    const { listTests } = await import("../../suites/commands/list.ts");
    return await inProject(context, input.config, { stdout: "" }, async (project) => {
      const tests = await listTests(project, input);
      return { exit_code: 0, stdout: JSON.stringify(tests), ...context.door === "cli" && { tests } };
    });
  },
  command: {
    name: "list",
    summary: "List the tests that a selection would run",
    positionals: ["paths"],
    commaLists: ["tags"],
    examples: ["testimony suite list", "testimony suite list --tags smoke --json"],
    json: (result) => result.tests ?? result,
    view({ tests }, style) {
      if (!tests) return "";
      const lines = tests.map(({ suite, file, line, name, target, tags }) =>
        `${suite}::${name}  ${file}:${line}  ${[`target ${target}`, ...tags].join(", ")}`
      );
      return painted([...lines, plural(tests.length, "test")].join("\n"), style);
    },
  },
});
