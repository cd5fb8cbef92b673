import path from "node:path";
import { z } from "zod";
import type { Provenance } from "../../ledger/import/labels.ts";
import { type Imported, importedShape } from "../../ledger/results.ts";
import { ExpectedError } from "../../model/errors.ts";
import { type Run, withExitCode } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import type { Style } from "../../system/terminal.ts";
import { storedRunOf } from "../load-run.ts";
import { type Context, defineOperation } from "../operation.ts";
import { warningLines } from "../text.ts";
import { ledgerPlaceOf } from "./shared.ts";
import { lines, whereAndWhen } from "./views.ts";

const text = z.string().optional();

const input = z.strictObject({
  reports: z.array(z.string()).default([])
    .describe("Reports, folders, archives, - or a TestLedger database (default: the last local pytest run)"),
  id: text.describe("The run's id (default: from the CI service, else from the commit and the results)"),
  project: text.describe("Default: from the CI service or git"),
  branch: text.describe("Default: from the CI service or git"),
  commit: text.describe("Default: from the CI service or git"),
  at: text.describe("When the run happened, as an ISO instant (default: now)"),
  variant: text.describe("The leg of a build matrix, which gets a history of its own"),
  shard: text.describe("I/N: this is part I of the N that make up the run"),
  exit_code: z.int().optional().describe(
    "The runner's exit code; one that no failure explains makes the run incomplete",
  ),
});
type Input = z.output<typeof input>;

const carriedShape = z.object({ runs: z.array(importedShape), inserted: z.boolean() });
type Carried = z.infer<typeof carriedShape>;

interface Source extends Provenance {
  run: Run;
  reports: number;
}

async function lastRun({ cwd }: Context): Promise<Source> {
  const [{ lastLocalRun }, { listProjectFiles }, { staleReasons }] = await Promise.all([
    import("../../sources/kept-runs.ts"),
    import("../../sources/project-files.ts"),
    import("../../sources/staleness.ts"),
  ]);
  const last = await lastLocalRun(cwd);
  if (!last) {
    throw new ExpectedError(
      "NoEvidenceError",
      `There is no local run in ${cwd}. Name a report, or run "testimony pytest" first.`,
    );
  }
  const { run, run_id, origin } = last;
  const stale = (await staleReasons(origin, await listProjectFiles(origin.root ?? cwd))).length > 0;
  const warnings = [...run.warnings, ...(stale ? ["The code changed between this run and its import."] : [])];
  const at = origin.pytest && new Date(origin.pytest.started_ms).toISOString();
  return { run: { ...run, warnings }, reports: 1, id: `local-${run_id}`, at, stale };
}

async function readSource(reports: string[], context: Context): Promise<Source> {
  if (reports.length === 0) return await lastRun(context);
  const stored = await storedRunOf(reports, context);
  if (stored) return { run: stored.run, reports: 1 };
  const { run, files } = await (await import("../../sources/reports/read.ts")).readReports(reports, context);
  return { run, reports: Math.max(1, files.length) };
}

async function importRun({ reports, exit_code, ...given }: Input, context: Context): Promise<Imported> {
  const [{ surroundingsOf }, { labelsOf }, { digestOf, storeRun }, { writeLedger }] = await Promise.all([
    import("../../ledger/surroundings.ts"),
    import("../../ledger/import/labels.ts"),
    import("../../ledger/import/store.ts"),
    import("../../ledger/storage/open.ts"),
  ]);
  context.progress({ message: "Reading the reports" });
  const [here, source] = await Promise.all([surroundingsOf(context.cwd, given), readSource(reports, context)]);
  const run = withExitCode(source.run, exit_code);
  const digest = digestOf(run);
  const labels = labelsOf(given, here, digest, source);
  context.progress({ message: `Storing ${plural(run.counts.total, "test")}` });
  const stored = await writeLedger(
    ledgerPlaceOf(context),
    (sql) => storeRun(sql, labels, { run, reports: source.reports, digest }),
  );
  return stored.imported;
}

async function importDatabase(file: string, given: Omit<Input, "reports">, context: Context): Promise<Carried> {
  if (Object.values(given).some((value) => value !== undefined)) {
    throw new ExpectedError(
      "UsageError",
      "A TestLedger database brings its own ids and labels. Give no flag but --db.",
    );
  }
  const { carryOver } = await import("../../ledger/import/testledger.ts");
  const runs = await carryOver(file, ledgerPlaceOf(context), context);
  return { runs, inserted: runs.some(({ inserted }) => inserted) };
}

function importedView({ run, inserted, tests, reports, complete, warnings, shard }: Imported, style: Style): string {
  const part = shard
    ? `shard ${shard.index}/${shard.total}${shard.attempt > 1 ? `, attempt ${shard.attempt},` : ""} of `
    : "";
  return lines(
    `${inserted ? style.green("Imported") : "Already in the ledger:"} ${part}run ${style.bold(run.id)}`,
    `${plural(tests, "test")} from ${plural(reports, "report")}; ${whereAndWhen(run)}`,
    warningLines(warnings, style),
    !complete && style.yellow("The run is stored as incomplete."),
  );
}

export const importRuns = defineOperation({
  name: "ledger_import",
  title: "Import a run",
  description:
    "Stores a run in the ledger, with secrets redacted. It takes whatever `read` takes. Repeating an import " +
    "changes nothing, and a stored run is never overwritten. Given a TestLedger database, it carries all its runs over.",
  input,
  output: z.union([importedShape, carriedShape]),
  effect: "writes",
  tool: false,
  async run(values, context) {
    const { reports, ...given } = values;
    const file = reports.length === 1 ? path.resolve(context.cwd, ...reports) : undefined;
    const { isSqliteFile } = await import("../../ledger/storage/sqlite.ts");
    if (file && await isSqliteFile(file)) return await importDatabase(file, given, context);
    return await importRun(values, context);
  },
  command: {
    name: "import",
    summary: "Store a run",
    positionals: ["reports"],
    flags: { reports: "reports" },
    examples: [
      "testimony ledger import build/test-results",
      "testimony ledger import junit.xml --variant py312 --shard 2/4 --exit-code 1",
      "testimony ledger import .testledger/ledger.db",
    ],
    view(result, style) {
      if (!("runs" in result)) return importedView(result, style);
      const added = result.runs.filter(({ inserted }) => inserted).length;
      return `Carried over ${plural(added, "run")}; ${result.runs.length - added} were already in the ledger.`;
    },
  },
});
