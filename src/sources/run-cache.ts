// Runs that this process has read, so that a server answers ten questions about a report with one reading.
import type { Run } from "../model/run.ts";
import type { Origin } from "./evidence.ts";

export interface HeldRun {
  origin: Origin;
  run: Run;
}

const MAX_RUNS = 20;
/** The newest run stays whatever its size. */
const MAX_TESTS = 300_000;

const held = new Map<string, HeldRun>();

export function hold(entry: HeldRun): void {
  held.delete(entry.origin.run_id);
  held.set(entry.origin.run_id, entry);
  let tests = [...held.values()].reduce((sum, { run }) => sum + run.tests.length, 0);
  for (const [id, { run }] of held) {
    if (held.size === 1 || (held.size <= MAX_RUNS && tests <= MAX_TESTS)) break;
    held.delete(id);
    tests -= run.tests.length;
  }
}

export function heldRun(id: string): HeldRun | undefined {
  return held.get(id);
}

export function heldOrigins(): Origin[] {
  return [...held.values()].map(({ origin }) => origin);
}
