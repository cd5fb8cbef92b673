// Tests with one id are numbered in the order of their report, so when one is deleted the next takes its id.
import type { TestResult } from "../model/run.ts";

type Named = Pick<TestResult, "id" | "name">;

function unnumberedId({ id, name }: Named): string {
  const number = / #\d{1,5}$/.exec(id)?.[0];
  return number && !name.endsWith(number) ? id.slice(0, -number.length) : id;
}

/** Given the tests that a run has lost, tells whether a test's id may now be that of a namesake. */
export function renumberedAfter(lost: Named[]): (test: Named) => boolean {
  const shrunk = new Set(lost.map(unnumberedId));
  return (test) => shrunk.has(unnumberedId(test));
}
