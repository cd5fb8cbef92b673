import { z } from "zod";
import { type GateResult, gateShape } from "../../ledger/results.ts";
import type { Style } from "../../system/terminal.ts";
import { ask, label } from "../ledger/shared.ts";
import { lines, oneLine } from "../ledger/views.ts";
import { defineOperation } from "../operation.ts";
import { warningLines } from "../text.ts";

const SHOWN_OF_A_KIND = 20;

function view({ verdict, summary, run, decisions, warnings }: GateResult, style: Style): string {
  const paint = { PASSED: style.green, BLOCKED: style.red, UNDETERMINED: style.yellow }[verdict];
  const headline = `${paint(style.bold(verdict))} ${run.id}: ${summary}`;
  const sections = [...Map.groupBy(decisions, ({ kind }) => kind)].flatMap(([kind, found]) => [
    "",
    ...found.slice(0, SHOWN_OF_A_KIND).flatMap(({ test, blocks, reason, evidence }) => [
      `${(blocks ? style.red : style.dim)(kind.replaceAll("_", " "))} ${style.bold(oneLine(test ?? ""))}`.trimEnd(),
      `  ${reason}`,
      ...evidence.map((id) => style.dim(`  ${id}`)),
    ]),
    ...(found.length > SHOWN_OF_A_KIND
      ? [`and ${found.length - SHOWN_OF_A_KIND} more like these; --json lists all`]
      : []),
  ]);
  const suggestions = decisions.flatMap(({ suggested_quarantine: entry }) => entry ?? []).slice(0, SHOWN_OF_A_KIND)
    .map(({ test, reason, until }) =>
      `- test: ${JSON.stringify(test)}\n  reason: ${JSON.stringify(reason)}\n  until: ${until}`
    );
  return lines(
    headline,
    warningLines(warnings, style),
    sections,
    suggestions.length > 0 &&
      [
        "",
        "Flakiness alone excuses nothing. To excuse these for now, add to testimony-quarantine.yaml:",
        ...suggestions,
      ],
    sections.length > 0 && ["", headline],
  );
}

export const gate = defineOperation({
  name: "gate",
  title: "Judge a run against its baseline",
  description:
    "Reads a run from the ledger and exits 0 only if nothing is that run's fault. It exits 1 for a regression, " +
    "a new failure, or a failing test that was removed or skipped, and 3 for an incomplete or empty run, missing shards " +
    "or a lost module. A failure that the baseline has with the same cause, or that is quarantined, does not block.",
  input: z.strictObject({
    run: label.describe("The run's id in the ledger"),
    baseline_branch: label.optional().describe("Default: the pull request's target, else main or master"),
    quarantine: z.string().optional().describe("The quarantine file (default: testimony-quarantine.yaml)"),
  }),
  output: gateShape,
  effect: "reads",
  tool: false,
  async run({ run, baseline_branch, quarantine }, context) {
    const [{ gateRun }, { findRun }] = await Promise.all([
      import("../../ledger/gate/verdict.ts"),
      import("../../ledger/runs.ts"),
    ]);
    const options = { cwd: context.cwd, baselineBranch: baseline_branch, quarantine };
    return await ask(context, async (sql) => (await gateRun(sql, await findRun(sql, run), options)).gate);
  },
  command: {
    name: "gate",
    summary: "Fail a pipeline only for what is this run's fault",
    settings: ["db"],
    examples: ["testimony gate --run build-142", "testimony gate --run pr-17 --baseline-branch develop"],
    view,
    exitCode: ({ exit_code }) => exit_code,
  },
});
