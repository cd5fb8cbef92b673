import { z } from "zod";
import { VERDICTS } from "../../model/run.ts";
import { defuseCiCommands, PLAIN, showControls, type Style } from "../../system/terminal.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { exitCode } from "../parameters.ts";
import { countsShape, nullableText } from "../shapes.ts";
import { countsText, verdictText, warningLines } from "../text.ts";

const input = z.strictObject({
  paths: z.array(z.string()).min(1).describe(
    "Test reports, folders, patterns or archives; - for standard input; ledger:ID",
  ),
  base: z.string().optional().describe("An earlier run to compare with (default for ledger:ID: the gate's baseline)"),
  html: z.string().min(1).optional().describe("Write the page to this file"),
  markdown: z.string().min(1).optional().describe("Write a pull-request summary to this file"),
  github: z.boolean().default(false).describe("Append the summary to GitHub's job summary, and print annotations"),
  exit_code: exitCode,
  title: z.string().optional().describe("The name at the top (default: the project's)"),
  quarantine: z.string().optional().describe("For ledger:ID, the quarantine file, as for gate"),
  baseline_branch: z.string().optional().describe("The ledger's branch to compare with, as for gate"),
});

const output = z.object({
  verdict: z.enum(VERDICTS),
  summary: z.string(),
  counts: countsShape,
  clean: z.boolean().describe(
    "The run passed, is not older than the code, lost no failing test or whole module, and passes any gate",
  ),
  warnings: z.array(z.string()),
  gate: z.object({ exit_code: z.int(), summary: z.string() }).nullable(),
  html: nullableText.describe("The absolute path of each file that was written"),
  markdown: nullableText,
  job_summary: nullableText,
  annotations: z.array(z.string()).describe("GitHub workflow commands"),
});

export type ReportInput = z.output<typeof input>;
export type ReportResult = z.output<typeof output>;

function lead({ verdict, clean, gate }: ReportResult, style: Style): string {
  if (verdict !== "PASSED" || clean) return verdictText(verdict, style);
  return style.bold(style.yellow(gate?.exit_code ? "PASSED, BUT NOT THE GATE" : "PASSED, WITH DOUBTS"));
}

function view(result: ReportResult, style: Style): string {
  const verdict = lead(result, style);
  const written = (label: string, file: string | null): string[] => file ? [`${label} ${style.link(file, file)}`] : [];
  return [
    `${verdict}: ${result.summary}`,
    ...warningLines(result.warnings, style),
    ...(result.gate ? [result.gate.summary] : []),
    ...written("Page:       ", result.html),
    ...written("Markdown:   ", result.markdown),
    ...written("Job summary:", result.job_summary),
    `${verdict}: ${countsText(result.counts)}`,
  ].join("\n");
}

export const reportOperation: Operation = defineOperation({
  name: "report",
  title: "Write a report",
  description:
    "Writes a run as one offline HTML page, as a Markdown summary that fits a pull request, or as a GitHub " +
    "job summary with annotations. With none of these chosen it writes .testimony/report.html. With --db or " +
    "ledger:ID it adds the ledger's history. Secrets are redacted. It exits 0 whatever the tests' verdict.",
  input,
  output,
  effect: "writes",
  tool: false,
  paths: ["paths", "base", "html", "markdown", "quarantine"],
  run: async (input, context) => (await import("./write-reports.ts")).writeReports(input, context),
  command: {
    name: "report",
    summary: "Write an HTML page, a pull-request summary or GitHub annotations",
    positionals: ["paths"],
    settings: ["db"],
    examples: [
      "testimony report junit.xml --html report.html",
      "testimony report results/ --base main-results/ --markdown summary.md",
      "testimony report ledger:RUN --html report.html --github",
    ],
    view,
    // An ordinary view has its workflow commands defused, and these are meant to be obeyed.
    document: (result) =>
      result.annotations.length === 0
        ? undefined
        : [...result.annotations, defuseCiCommands(showControls(view(result, PLAIN)))].join("\n"),
    remarks: (result, { github }) =>
      github && result.job_summary === null && result.markdown === null
        ? "GITHUB_STEP_SUMMARY is not set, so no job summary was written. Use --markdown FILE to keep it."
        : undefined,
  },
});
