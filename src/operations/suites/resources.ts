import { RUN_FILES, RUNS_URI, TOP_FILES } from "../../suites/results/layout.ts";
import type { Resources } from "../toolset.ts";

export const runResources: Resources = {
  fixed: [{
    uri: RUNS_URI,
    name: "suite_runs",
    description: "The suite runs, newest first, with their counts and the URI of each summary",
    mimeType: "application/json",
  }],
  templates: [
    { uriTemplate: `${RUNS_URI}/{run}/{file}`, name: "suite_run_file", description: `One of ${TOP_FILES.join(", ")}` },
    {
      uriTemplate: `${RUNS_URI}/{run}/tests/{test}/{attempt}/{file}`,
      name: "suite_test_file",
      description: `Of one run of a test, such as run-1: ${RUN_FILES.join(", ")}`,
    },
  ],
  async read(uri, context) {
    if (uri !== RUNS_URI && !uri.startsWith(`${RUNS_URI}/`)) return undefined;
    const { listRuns, readRunFile } = await import("../../suites/results/stored-runs.ts");
    if (uri !== RUNS_URI) return await readRunFile(uri.slice(RUNS_URI.length + 1), context);
    return { mimeType: "application/json", text: JSON.stringify(await listRuns(context)) };
  },
};
