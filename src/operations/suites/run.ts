import path from "node:path";
import { z } from "zod";
import { ExpectedError } from "../../model/errors.ts";
import type { Project } from "../../suites/load/project.ts";
import { REPORTERS, RUNS_FOLDER, RUNS_URI } from "../../suites/results/layout.ts";
import { summaryShape } from "../../suites/results/summary.ts";
import { statePath } from "../../system/state-folder.ts";
import type { Context } from "../operation.ts";
import { defineSuiteOperation, exitFields, inProject, painted, selectionInputs, workspaceOf } from "./shared.ts";

const input = z.strictObject({
  ...selectionInputs,
  repeat: z.int().min(1).max(10_000).optional().describe("Runs of each test"),
  parallel: z.int().min(1).optional().describe("Runs at a time"),
  mode: z.string().optional().describe("Ignored"),
  max_cost_usd: z.number().min(0).optional().describe("Limit on model spend"),
  replay: z.boolean().optional().describe("Recorded model answers, live server"),
  out: z.string().optional().describe("The run directory"),
  update_cache: z.boolean().optional().describe("Ask simulators and judges again"),
  reporter: z.array(z.enum(REPORTERS)).optional().describe("In place of the project's reporters"),
});

const output = z.object({
  ...exitFields,
  out_dir: z.string().describe("Empty where nothing ran"),
  resource_uri: z.string().optional(),
  summary: summaryShape.optional().describe("summary.json, with long tool results shortened"),
  console: z.string(),
});

async function runProject(
  project: Project,
  options: z.output<typeof input>,
  context: Context,
): Promise<z.output<typeof output>> {
  const { replay = false, update_cache = false, max_cost_usd } = options;
  if (replay && update_cache) throw new ExpectedError("UsageError", "Give --replay or --update-cache, not both.");
  const [{ runSuites }, { briefSummary, consoleText, exitCodeOf }, { writeReports }] = await Promise.all([
    import("../../suites/run/run-suites.ts"),
    import("../../suites/results/console.ts"),
    import("./run-reports.ts"),
  ]);
  const byAgent = context.door === "mcp";
  const finished = await runSuites(project, {
    ...options,
    // An agent may spend less than the project allows, never more.
    cost: byAgent ? { cap: max_cost_usd } : { override: max_cost_usd },
    replay,
    refreshCache: update_cache,
    out: options.out || undefined,
    suffix: byAgent ? "-mcp" : "",
  });
  const chosen = options.reporter ?? project.config.reporters ?? ["console", "html"];
  const reporters = byAgent ? [...chosen, "console", "html"] : chosen;
  await writeReports(finished, reporters);
  const { summary, folder } = finished;
  const isResource = path.dirname(folder.path) === statePath(context.cwd, RUNS_FOLDER);
  return {
    exit_code: exitCodeOf(summary),
    out_dir: summary.out_dir,
    ...isResource && { resource_uri: `${RUNS_URI}/${path.basename(folder.path)}/summary.json` },
    console: consoleText(summary, reporters.includes("console")),
    summary: briefSummary(summary),
  };
}

export const suiteRun = defineSuiteOperation({
  name: "suite_run",
  title: "Run suites",
  description: "Run suites against their MCP servers. exit_code: 0 passed, 1 a test failed, 2 bad config, " +
    "3 infrastructure error, 4 over budget. summary has each assertion's reason.",
  input,
  output,
  effect: "runs",
  openWorld: true,
  cliOnly: ["update_cache", "reporter"],
  paths: ["paths", "config", "out"],
  stamp: async ({ paths, config }, context) =>
    (await import("./stamp.ts")).stampOfSuites(workspaceOf(context, config), paths),
  run: (options, context): Promise<z.output<typeof output>> =>
    inProject(
      context,
      options.config,
      { out_dir: "", console: "" },
      (project) => runProject(project, options, context),
    ),
  command: {
    name: "run",
    summary: "Run suites against their servers",
    positionals: ["paths"],
    commaLists: ["tags", "reporter"],
    examples: ["testimony suite run", "testimony suite run --filter refund --repeat 5", "testimony suite run --replay"],
    view: (result, style) => painted(result.console, style),
  },
});
