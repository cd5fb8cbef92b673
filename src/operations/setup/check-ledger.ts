import { readLedger } from "../../ledger/storage/open.ts";
import { isExpected } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { type Check, flawFrom, ok } from "../../setup/doctor/check.ts";
import { ledgerPlaceOf } from "../ledger/shared.ts";
import { minuteOf } from "../ledger/views.ts";
import type { Context } from "../operation.ts";

export async function checkLedger(context: Context): Promise<Check> {
  try {
    const [row] = await readLedger(
      ledgerPlaceOf(context),
      (sql) =>
        sql.query<{ runs: number; latest: string | null }>(
          "SELECT CAST(COUNT(*) AS INTEGER) AS runs, MAX(ran_at) AS latest FROM runs",
        ),
    );
    const newest = row?.latest ? `, the newest from ${minuteOf(row.latest)}` : "";
    return ok("ledger", plural(row?.runs ?? 0, "run") + newest);
  } catch (error) {
    if (!isExpected(error) || error.name === "CancelledError") throw error;
    const isOptional = error.name === "LedgerNotFoundError" && context.settings.db === undefined;
    return flawFrom("ledger", isOptional ? "note" : "problem", error.message, "Check --db and TESTIMONY_DB.");
  }
}
