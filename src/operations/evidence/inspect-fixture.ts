import { z } from "zod";
import { EXIT } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { defineOperation } from "../operation.ts";

const countsByPath = z.record(z.string(), z.int());

const output = z.discriminatedUnion("valid", [
  z.object({
    valid: z.literal(true),
    field_count: z.int().describe("The entries of types, on all pages"),
    null_fields: z.array(z.string()),
    types: z.record(z.string(), z.string()),
    collapsed_lists: countsByPath.describe("How many items each path[] stands for"),
    collapsed_objects: countsByPath.optional().describe("How many keys each path.* stands for"),
    documents: z.int().optional().describe("Set where the root list stands for a file's documents or lines"),
    warnings: z.array(z.string()).optional(),
    omitted: countsByPath.optional().describe("How many entries of each list are not on this page"),
    next_offset: z.int().optional(),
  }),
  z.object({ valid: z.literal(false), message: z.string(), line: z.int().optional(), column: z.int().optional() }),
]);

const WIDEST_ALIGNED_PATH = 60;

function view(result: z.output<typeof output>, style: Style): string {
  if (!result.valid) return `${style.bold(style.red("INVALID"))} ${result.message}`;
  const { field_count, documents, omitted = {}, next_offset, warnings = [] } = result;
  const shown = (path: string): string => path.replaceAll("\n", "\\n") || "(root)";
  const width = Math.min(WIDEST_ALIGNED_PATH, Math.max(0, ...Object.keys(result.types).map((p) => shown(p).length)));
  const collapsed = (counts: Record<string, number> | undefined, step: string, noun: string): string[] =>
    Object.entries(counts ?? {}).map(([path, count]) =>
      `${shown(path ? path + step : step.replace(".", ""))} stands for ${plural(count, noun)}`
    );
  const facts = [
    plural(field_count, "field"),
    `${result.null_fields.length + (omitted.null_fields ?? 0)} null`,
    ...documents === undefined ? [] : [plural(documents, "document")],
  ];
  const verdict = `${style.bold(style.green("VALID"))}: ${facts.join(", ")}`;
  const next = next_offset === undefined ? "" : ` The next page is --offset ${next_offset}.`;
  return [
    verdict,
    ...Object.entries(result.types).map(([path, type]) =>
      `  ${shown(path).padEnd(width)}  ${type === "null" ? style.yellow(type) : style.cyan(type)}`
    ),
    ...collapsed(result.collapsed_lists, "[]", "item"),
    ...collapsed(result.collapsed_objects, ".*", "key"),
    ...warnings.map((warning) => style.yellow(`warning: ${warning}`)),
    ...omitted.types ? [`${plural(omitted.types, "field is", "fields are")} not shown.${next}`] : [],
    verdict,
  ].join("\n");
}

export const inspectFixture = defineOperation({
  name: "inspect_fixture",
  title: "Inspect a fixture file",
  description: "The fields and types of a JSON, JSON Lines, YAML or TOML file as Python reads it, to see whether a " +
    "failure comes from the data. A list over 10 items shows its usual shape once, then each item that differs. " +
    "200 fields a page.",
  input: z.strictObject({
    path: z.string().describe("The file"),
    offset: z.int().min(0).default(0).describe("Fields to skip"),
  }),
  output,
  effect: "reads",
  paths: ["path"],
  async run({ path, offset }, { cwd }) {
    const { inspect } = await import("../../fixture/inspect.ts");
    return await inspect(path, { cwd, offset });
  },
  command: {
    name: "fixture",
    summary: "Show the fields and types of a data file, and the records unlike the rest",
    positionals: ["path"],
    examples: ["testimony fixture tests/data/orders.json"],
    view,
    // That the content is invalid is an answer. A file that was never parsed has none.
    exitCode: (result) => result.valid || result.message.startsWith("Invalid") ? EXIT.good : EXIT.badInput,
  },
});
