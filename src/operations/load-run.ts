// Joins the sources with the ledger, which they know nothing of: wherever a report's path goes, `ledger:ID` does too.
import { ExpectedError } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import type { Context } from "./operation.ts";

const LEDGER_PREFIX = "ledger:";

/** The stored run that the inputs name, or null where they name files. */
export async function storedRunOf(
  inputs: string[],
  { settings, cwd, confinedTo, signal }: Context,
): Promise<{ id: string; run: Run } | null> {
  const stored = inputs.find((input) => input.startsWith(LEDGER_PREFIX));
  if (stored === undefined) return null;
  if (inputs.length > 1) throw new ExpectedError("UsageError", `${stored} is a whole run. Name it by itself.`);
  const { readStoredRun } = await import("../ledger/stored-run.ts");
  const id = stored.slice(LEDGER_PREFIX.length);
  return { id, run: await readStoredRun(id, { db: settings.db, cwd, confinedTo, signal }) };
}

export async function loadRun(inputs: string[], context: Context): Promise<Run> {
  const stored = await storedRunOf(inputs, context);
  if (stored) return stored.run;
  const { readReports } = await import("../sources/reports/read.ts");
  return (await readReports(inputs, context)).run;
}
