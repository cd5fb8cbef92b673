// TestNG under Surefire saves each test four times: in its own results, and in three JUnit files beside and below them.
// Those name a data provider's rows in three ways and call a disabled test passed, so they are matched by class.
import path from "node:path";
import { isFailing, type TestResult } from "../../model/run.ts";
import type { Part } from "./collect.ts";

interface Original {
  part: Part;
  classes: Set<string | undefined>;
  failingMethods: Set<string>;
}

/** The id without a row's parameters or number. */
function methodOf({ id }: TestResult): string {
  return id.split(/[[( ]/, 1)[0] ?? id;
}

/** For each JUnit report that repeats TestNG's results: those results, and the tests that add nothing to them. */
export function* testNgCopies(parts: Part[]): Generator<{ part: Part; original: Part; repeats: TestResult[] }> {
  const originals = new Map<string, Original>();
  for (const part of parts.filter(({ run, report }) => run.format === "testng" && report !== undefined)) {
    originals.set(path.posix.dirname(part.report ?? ""), {
      part,
      classes: new Set(part.run.tests.map(({ class_name }) => class_name)),
      failingMethods: new Set(part.run.tests.filter(isFailing).map(methodOf)),
    });
  }
  for (const part of originals.size > 0 ? parts : []) {
    const folder = path.posix.dirname(part.report ?? "");
    const original = originals.get(folder) ?? originals.get(path.posix.dirname(folder));
    if (!original || part.run.format !== "junit") continue;
    const repeats = part.run.tests.filter((test) =>
      isFailing(test) ? original.failingMethods.has(methodOf(test)) : original.classes.has(test.class_name)
    );
    if (repeats.length > 0) yield { part, original: original.part, repeats };
  }
}
