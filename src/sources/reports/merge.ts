// The reports of one run as one `Run`, in which every id is unique.
import { moduleOf, qualifiedId } from "../../analysis/identity.ts";
import { numberRepeats } from "../../formats/collect.ts";
import { asksForExitCode, type Counts, type Run } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import type { Part } from "./collect.ts";
import { foldCopies } from "./copies.ts";
import { someOf } from "./wording.ts";

const WARNINGS_KEPT = 20;
const SEVERAL = Symbol("several modules");

/** Qualifies the ids that several modules give. Returns the reports that repeat an id of their own module. */
function qualifyIds(parts: Part[]): string[] {
  const moduleById = new Map<string, string | typeof SEVERAL>();
  for (const { report, run } of parts) {
    const module = moduleOf(report);
    for (const { id } of run.tests) moduleById.set(id, (moduleById.get(id) ?? module) === module ? module : SEVERAL);
  }
  const taken = new Set<string>();
  const repeating = new Set<string>();
  for (const { name, report, run } of parts) {
    const module = moduleOf(report);
    for (const test of run.tests) {
      if (moduleById.get(test.id) === SEVERAL) Object.assign(test, { id: qualifiedId(module, test.id), module });
      if (taken.size === taken.add(test.id).size) repeating.add(name);
    }
  }
  return [...repeating];
}

function sumOf<Item>(items: Item[], valueOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + valueOf(item), 0);
}

function sharedValue(values: (string | undefined)[]): string | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}

function earliestStart(runs: Run[]): string | undefined {
  const starts = runs.flatMap(({ started_at }) => started_at ?? []);
  return starts.reduce((first, start) => Date.parse(start) < Date.parse(first ?? "") ? start : first, starts.at(0));
}

/** Those of incomplete reports come first, since they explain the verdict. */
function warningsOf(parts: Part[]): string[] {
  const warnings = parts.toSorted((left, right) => Number(left.run.complete) - Number(right.run.complete))
    .flatMap(({ name, run }) =>
      run.warnings.flatMap((warning) => asksForExitCode(warning) ? [] : `${name}: ${warning}`)
    );
  const rest = warnings.length - WARNINGS_KEPT;
  if (rest <= 0) return warnings;
  return [...warnings.slice(0, WARNINGS_KEPT), `${plural(rest, "more warning")}: read a report alone to see its own.`];
}

export function mergeParts(reports: Part[]): Run {
  if (reports.length === 1 && reports[0]) return reports[0].run;
  const { parts, copies, notes } = foldCopies(reports);
  const numbered = qualifyIds(parts);
  const tests = parts.flatMap(({ run }) => run.tests);
  if (numbered.length > 0) {
    numberRepeats(tests);
    notes.push(
      `Tests in ${someOf(numbered)} have the same ids as tests in another report of the same module, and are ` +
        "numbered. If these reports are separate runs, read one at a time.",
    );
  }
  const runs = parts.map(({ run }) => run);
  const originals = parts.filter((part) => !copies.has(part)).map(({ run }) => run);
  const count = (key: keyof Counts): number => sumOf(runs, ({ counts }) => counts[key]);
  if (count("failed") === 0) notes.push(...new Set(runs.flatMap(({ warnings }) => warnings.filter(asksForExitCode))));
  const isTimed = originals.every(({ duration_ms }) => duration_ms !== undefined);
  return {
    format: sharedValue(originals.map(({ format }) => format)) ?? "mixed",
    complete: runs.every(({ complete }) => complete),
    stopped_early: runs.some(({ stopped_early }) => stopped_early) || undefined,
    warnings: [...warningsOf(parts), ...notes],
    counts: { total: count("total"), passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
    runner: sharedValue(originals.map(({ runner }) => runner)),
    started_at: earliestStart(runs),
    duration_ms: isTimed ? sumOf(originals, ({ duration_ms }) => duration_ms ?? 0) : undefined,
    root: sharedValue(originals.map(({ root }) => root)),
    tests,
  };
}
