import { z } from "zod";
import { isFailing, type Run, verdictOf, withExitCode } from "../../model/run.ts";
import { loadRun } from "../load-run.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { exitCode } from "../parameters.ts";
import { runShape } from "../shapes.ts";
import { warningLines } from "../text.ts";
import { verdictLine } from "./views/heading.ts";

const LISTED = 200;

const WRITERS = {
  junit: async (run: Run) => (await import("../../formats/write/junit.ts")).writeJunit(run),
  ctrf: async (run: Run) => (await import("../../formats/write/ctrf.ts")).writeCtrf(run),
  "status-map": async (run: Run) => (await import("../../formats/write/status-map.ts")).writeStatusMap(run),
};

export const read: Operation = defineOperation({
  name: "read",
  title: "Read any report or log",
  description: "Reads reports and logs of any runner as one run, and prints it or converts it. An incomplete run " +
    "gains one failing entry when converted, so that it stays red.",
  input: z.strictObject({
    paths: z.array(z.string().min(1)).min(1).describe(
      "Files, folders, globs, archives, ledger:ID, or - for standard input",
    ),
    to: z.enum(["junit", "ctrf", "status-map"]).optional().describe("Print the run in this format"),
    exit_code: exitCode,
  }),
  output: runShape,
  effect: "reads",
  tool: false,
  async run({ paths, exit_code }, context) {
    return withExitCode(await loadRun(paths, context), exit_code);
  },
  command: {
    name: "read",
    summary: "Read or convert any runner's results",
    positionals: ["paths"],
    settings: ["db"],
    examples: ["testimony read ci.log --json", "testimony read results.trx --to junit > junit.xml"],
    document: (run, { to }) => to && WRITERS[to](run),
    async view(run, style) {
      const { oneLineCause } = await import("../../analysis/cause.ts");
      const verdict = verdictLine({ ...run, verdict: verdictOf(run) }, style);
      const failing = run.tests.filter(isFailing);
      return [
        verdict,
        style.dim(`read as ${run.format}`),
        ...warningLines(run.warnings, style),
        ...failing.slice(0, LISTED).map(({ id, failure }) =>
          `  ${id}  ${style.dim(oneLineCause(failure, 100) ?? "")}`.trimEnd()
        ),
        ...failing.length > LISTED ? [`  and ${failing.length - LISTED} more: --json lists every test`] : [],
        verdict,
      ].join("\n");
    },
  },
});
