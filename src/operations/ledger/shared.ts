// The inputs that the ledger's operations have in common, and their way into the ledger.
import { z } from "zod";
import type { Sql } from "../../ledger/storage/engine.ts";
import type { LedgerPlace } from "../../ledger/storage/open.ts";
import type { Context } from "../operation.ts";

export const label = z.string().min(1).refine((text) => !text.includes("\0"), "It cannot hold a NUL character");
export const runId = label.describe("Run id");
export const testId = label.describe("testId, runner's id or name");
export const snapshot = z.string().optional().describe("From the first page");

export const scope = {
  project: label.optional().describe("Default: the only or current one"),
  branch: label.optional().describe("Default: the only or current one"),
  variant: label.optional().describe("Leg of a build matrix"),
};

type Whole = z.ZodDefault<z.ZodInt>;

export function whole(fallback: number, min: number, max: number, description: string): Whole {
  return z.int().min(min).max(max).default(fallback).describe(description);
}

export function paging(fallback: number, max: number): { offset: Whole; limit: Whole } {
  return {
    offset: whole(0, 0, Number.MAX_SAFE_INTEGER, "Entries to skip"),
    limit: whole(fallback, 1, max, "Page size"),
  };
}

export function ledgerPlaceOf({ settings, cwd, confinedTo, signal }: Context): LedgerPlace {
  return { db: settings.db, cwd, confinedTo, signal };
}

export async function ask<T>(context: Context, question: (sql: Sql) => Promise<T>): Promise<T> {
  const { readLedger } = await import("../../ledger/storage/open.ts");
  return await readLedger(ledgerPlaceOf(context), question);
}
