import { z } from "zod";
import { ExpectedError } from "../../model/errors.ts";
import { type Run, withExitCode } from "../../model/run.ts";
import { type Context, defineOperation } from "../operation.ts";
import { diffShape } from "./shape.ts";
import { exitCodeOf } from "./strict.ts";

const PAGE_SIZE = 200;

const input = z.strictObject({
  path: z.string().optional().describe(
    "A folder with base.json and head.json, or one file with both. With head: the base",
  ),
  base: z.string().optional().describe("The earlier run: a report, folder, glob or ledger:ID"),
  head: z.string().optional().describe("The later run"),
  exit_code: z.int().optional().describe("The exit code of the runner that wrote the head"),
  include_tests: z.boolean().default(false).describe(`Also name each category's tests, ${PAGE_SIZE} at a time`),
  offset: z.int().min(0).default(0).describe("Entries of each list to skip"),
  strict: z.boolean().default(false).describe("Also exit 1 for silenced tests and for added tests that fail"),
});

async function loadBoth({ path, base, head }: z.output<typeof input>, context: Context): Promise<[Run, Run]> {
  const { explainUnknownStatus, readPair } = await import("../../sources/reports/pair.ts");
  if (base === undefined && head === undefined) return await readPair(path ?? ".", context);
  // On the command line the first argument is the base when there is a second.
  const earlier = base ?? path;
  if (earlier === undefined || head === undefined || (base !== undefined && path !== undefined)) {
    throw new ExpectedError("UsageError", "Give a base and a head, or one path that holds both.");
  }
  if (earlier === "-" && head === "-") {
    throw new ExpectedError("UsageError", "Standard input can be the base or the head, not both. Name a file for one.");
  }
  const { loadRun } = await import("../load-run.ts");
  const load = (side: string): Promise<Run> =>
    loadRun([side], context).catch((error: unknown) => explainUnknownStatus(error, side, context));
  return [await load(earlier), await load(head)];
}

export const diffTestResults = defineOperation({
  name: "diff_test_results",
  title: "Compare two test runs",
  description: "Names the tests that regressed (with the cause), were fixed, added, removed or silenced between two " +
    "runs. Give base and head, in any report format, or a path with two status maps. INCOMPLETE means that the head " +
    "cannot rule out a regression.",
  input,
  output: diffShape,
  effect: "reads",
  cliOnly: ["strict"],
  paths: ["path", "base", "head"],
  async run(input, context) {
    const [base, head] = await loadBoth(input, context);
    const { diffResult } = await import("./result.ts");
    const page = context.door === "cli"
      ? { offset: 0, size: Infinity, tests: true }
      : { offset: input.offset, size: PAGE_SIZE, tests: input.include_tests };
    return diffResult(base, withExitCode(head, input.exit_code), page);
  },
  command: {
    name: "diff",
    summary: "Compare two runs: what regressed, was fixed, added, removed or silenced",
    positionals: ["path", "head"],
    flags: { path: "path", head: "head", include_tests: false, offset: false },
    settings: ["db"],
    examples: [
      "testimony diff main.xml branch.xml",
      "testimony diff ledger:build-41 target/surefire-reports --strict --exit-code $?",
      "testimony diff results    # holds base.json and head.json",
    ],
    view: async (result, style, { strict }) => (await import("./view.ts")).diffView(result, style, strict),
    exitCode: (result, { strict }) => exitCodeOf(result, strict),
  },
});
