// A runner often saves one run in several formats. Each test then counts once, and keeps its worst result.
import { moduleOf } from "../../analysis/identity.ts";
import { mayBeOneTest, spellingsOf, UniqueIndex } from "../../analysis/matching.ts";
import { countTests, isFailing, makeRun, type Run, type TestResult } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import type { Part } from "./collect.ts";
import { testNgCopies } from "./testng-copies.ts";
import { someOf } from "./wording.ts";

export interface Folded {
  /** A copy stays, for its warnings and completeness, with only the tests that no other report has. */
  parts: Part[];
  copies: Set<Part>;
  notes: string[];
}

interface Original {
  test: TestResult;
  part: Part;
}

function namesEveryTest({ counts, tests }: Run): boolean {
  return counts.total <= tests.length;
}

/** A runner's own format says the most, a log or a bare status the least. */
function rank({ format }: Run): number {
  if (format === "status-map") return 3;
  return /text|tap|unittest/.test(format) ? 2 : format === "junit" ? 1 : 0;
}

function inModule(part: Part, key: string | number): string {
  return `${moduleOf(part.report)}\0${key}`;
}

class Originals {
  readonly #tests = new UniqueIndex<Original>();
  readonly #byTotal = new Map<string, Part>();

  add(part: Part): void {
    const prefix = inModule(part, "");
    for (const test of part.run.tests) {
      this.#tests.add({ test, part }, spellingsOf(test).flatMap((key) => [key, prefix + key]));
    }
    this.#byTotal.set(inModule(part, part.run.counts.total), part).set(String(part.run.counts.total), part);
  }

  /** Like names may be chance: in the same module most must be alike or the ids equal, and elsewhere all. */
  twinsOf(part: Part): Map<TestResult, Original> {
    const near = this.#match(part, inModule(part, ""));
    if (near.size * 2 >= part.run.tests.length) return near;
    if (near.size > 0) return new Map([...near].filter(([test, twin]) => test.id === twin.test.id));
    const anywhere = this.#match(part, "");
    return anywhere.size === part.run.tests.length ? anywhere : near;
  }

  /** The report whose counts account for the tests that a log counts but does not name. */
  withCountsOf(part: Part): Part | undefined {
    const { total, failed } = part.run.counts;
    const original = this.#byTotal.get(inModule(part, total)) ?? this.#byTotal.get(String(total));
    return original && original.run.counts.failed >= failed ? original : undefined;
  }

  #match({ run }: Part, prefix: string): Map<TestResult, Original> {
    const twins = new Map<TestResult, Original>();
    const taken = new Set<Original>();
    for (const test of run.tests) {
      const twin = spellingsOf(test).map((key) => this.#tests.get(prefix + key))
        .find((original) => original && !taken.has(original) && mayBeOneTest(original.test, test));
      if (!twin) continue;
      taken.add(twin);
      twins.set(test, twin);
    }
    return twins;
  }
}

/** Returns whether the two disagreed about passing. */
function absorb({ test, part }: Original, copy: TestResult): boolean {
  const disagree = isFailing(test) !== isFailing(copy);
  if (disagree && isFailing(copy)) {
    const { counts } = part.run;
    counts[test.status === "passed" ? "passed" : "skipped"]--;
    counts.failed++;
    Object.assign(test, copy, { id: test.id, name: test.name, expected_failure: undefined, skip_reason: undefined });
  } else if (!disagree) {
    test.stdout ??= copy.stdout;
    test.stderr ??= copy.stderr;
    test.log ??= copy.log;
  }
  return disagree;
}

function without(run: Run, repeats: Iterable<TestResult>): Run {
  const gone = new Set(repeats);
  const tests = run.tests.filter((test) => !gone.has(test));
  const { total, passed, failed, skipped } = countTests(gone);
  const { counts } = run;
  const left = { passed: counts.passed - passed, failed: counts.failed - failed, skipped: counts.skipped - skipped };
  return { ...run, tests, counts: { total: counts.total - total, ...left } };
}

export function foldCopies(parts: Part[]): Folded {
  const formats = [...Map.groupBy(parts.toSorted((a, b) => rank(a.run) - rank(b.run)), ({ run }) => run.format)];
  const copies = new Set<Part>();
  if (formats.length === 1) return { parts, copies, notes: [] };

  const originals = new Originals();
  const repeated = new Set<string>();
  const uncertain: string[] = [];
  const disputed: string[] = [];
  for (const { part, original, repeats } of testNgCopies(parts)) {
    part.run = without(part.run, repeats);
    copies.add(part);
    repeated.add(original.name);
  }
  for (const [index, [, sameFormat]] of formats.entries()) {
    for (const part of index === 0 ? [] : sameFormat) {
      const twins = originals.twinsOf(part);
      for (const [test, twin] of twins) {
        if (absorb(twin, test)) disputed.push(twin.test.id);
        repeated.add(twin.part.name);
      }
      const isLog = !namesEveryTest(part.run);
      const counted = isLog && twins.size === part.run.tests.length ? originals.withCountsOf(part) : undefined;
      if (isLog && !counted) uncertain.push(part.name);
      if (twins.size === 0 && !counted) continue;
      if (counted) repeated.add(counted.name);
      part.run = counted ? makeRun({ ...part.run, tests: [], counts: undefined }) : without(part.run, twins.keys());
      copies.add(part);
    }
    if (index < formats.length - 1) sameFormat.forEach((part) => originals.add(part));
  }

  const notes = [
    copies.size > 0 &&
    `Tests of ${someOf([...repeated])} are repeated in another format by ${
      someOf([...copies].map(({ name }) => name))
    }. Each counts once.`,
    disputed.length > 0 &&
    `The formats disagree about ${plural(disputed.length, "test")} (${someOf(disputed)}), so one report may be ` +
      "from an older run. The failure counts.",
    uncertain.length > 0 &&
    `Tests that ${someOf(uncertain)} counted without naming may be in another report too, and then count twice.`,
  ];
  return { parts, copies, notes: notes.filter((note) => note !== false) };
}
