// One test under investigation: what each experiment showed about it.
import { oneLineCause } from "../../analysis/cause.ts";
import { parseNodeId } from "../../model/node-id.ts";
import { isFailing, type Run, type TestResult } from "../../model/run.ts";
import type { Tally } from "../../sources/failures/record.ts";
import type { Experiment } from "./finding.ts";
import type { Conditions, Lab, Observation, Setup } from "./lab.ts";
import { type Comparison, COMPARISONS, isAlike } from "./sameness.ts";

export const ALONE: Setup = { label: "alone" };
/** Further runs that show whether a failure's values are the same each time. */
const STEADINESS_RUNS = 2;

export interface Target extends Conditions {
  test: string;
  /** A run that had the test, if possible one in which it failed. */
  run: Run;
  /** For a file that could not be collected: the test files that come before it, which such a run does not list. */
  importedBefore?: string[];
  /** Nothing has been edited since that run. */
  current: boolean;
}

/** `fails` is the failure under investigation. Any other failure, and a skip, is `other`. */
export type Outcome = "passes" | "fails" | "other" | "absent";

export interface Sight {
  outcome: Outcome;
  /** The failure, where there was one. */
  result?: TestResult;
  account?: string;
  unguarded?: string;
}

/** Repeats of one experiment disagreed. */
export class Unsteady extends Error {
  constructor(readonly setup: Setup, readonly inValuesOnly = false) {
    super(`Its result varies between runs of one experiment (${setup.label}).`);
  }
}

export class Subject {
  /** The failure under investigation, once an experiment has shown it. */
  reference: TestResult | undefined;
  /** What a failure must have in common with that one. */
  comparisons: Comparison[] = COMPARISONS;
  /** The tests that share its experiments, itself among them. */
  party: string[];
  /** What is known so far, for when time runs out. */
  narrowed = "";
  readonly #sights = new Map<string, Map<Observation, Sight>>();

  constructor(readonly target: Target, readonly lab: Lab) {
    this.party = [target.test];
  }

  get test(): string {
    return this.target.test;
  }

  get recorded(): TestResult | undefined {
    return this.target.run.tests.find(({ id }) => id === this.test);
  }

  /** Investigates the failure that was recorded, in which paths and values may differ from those in a copy. */
  followRecord(): void {
    [this.reference, this.comparisons, this.party] = [this.recorded, [isAlike], [this.test]];
  }

  /** Lets more vary in the failure. False if there is no more that could. */
  loosen(): boolean {
    if (this.comparisons.length <= 1) return false;
    this.comparisons = this.comparisons.slice(1);
    return true;
  }

  /** Takes what a setup shows for the failure, and finds out which of its values are the same each time. */
  async follow(setup: Setup): Promise<void> {
    this.reference = (await this.seeAlone(setup)).result;
    for (let repeat = 1; repeat <= Math.min(STEADINESS_RUNS, this.lab.limits.confirmations); repeat++) {
      let { outcome } = await this.see(setup, repeat);
      while (outcome === "other" && this.loosen()) ({ outcome } = await this.see(setup, repeat));
      if (outcome !== "fails") throw new Unsteady(setup);
    }
  }

  #sightOf({ tests, trouble }: Observation): Sight {
    const { file, scopes } = parseNodeId(this.test);
    const result = tests.findLast(({ id }) => id === this.test || id.startsWith(`${this.test} #`)) ??
      tests.find(({ id }) => id === file || id.endsWith("conftest.py"));
    if (!result && trouble === undefined && scopes.length === 0) return { outcome: "passes" };
    if (!result && (trouble === undefined || trouble.endsWith("not exist"))) {
      return { outcome: "absent", account: "the test does not exist" };
    }
    if (!result || result.status === "skipped") return { outcome: "other", account: trouble ?? "it is skipped" };
    if (!isFailing(result)) return { outcome: "passes" };
    const isSame = !this.reference || (this.comparisons[0] ?? isAlike)(this.reference, result);
    return { outcome: isSame ? "fails" : "other", result, account: oneLineCause(result.failure) ?? "it fails" };
  }

  async see(setup: Setup, repeat = 0, party = this.party): Promise<Sight> {
    const observation = await this.lab.observe(party, this.target, setup, repeat);
    const sight = { ...this.#sightOf(observation), unguarded: observation.unguarded };
    const label = party.length > 1 && setup === ALONE ? "with the other failing tests" : setup.label;
    this.#sights.set(label, (this.#sights.get(label) ?? new Map()).set(observation, sight));
    return sight;
  }

  seeAlone(setup: Setup, repeat = 0): Promise<Sight> {
    return this.see(setup, repeat, [this.test]);
  }

  /** Throws `Unsteady` unless each of so many fresh runs agrees with the first. The last is in no other test's company. */
  async confirm(setup: Setup, repeats = this.lab.limits.confirmations): Promise<Sight> {
    const first = await this.see(setup);
    for (let repeat = 1; repeat <= repeats; repeat++) {
      const { outcome, result } = await (repeat < repeats ? this.see(setup, repeat) : this.seeAlone(setup, repeat));
      if (outcome === first.outcome) continue;
      throw new Unsteady(setup, Boolean(result && first.result && isAlike(first.result, result)));
    }
    return first;
  }

  tally({ label }: Setup): Tally {
    const { passed = 0, failed = 0 } = this.experiments.find(({ setup }) => setup === label) ?? {};
    return { passed, failed };
  }

  get experiments(): Experiment[] {
    return [...this.#sights].map(([setup, byRun]) => {
      const sights = [...byRun.values()];
      const count = (wanted: Outcome): number => sights.filter(({ outcome }) => outcome === wanted).length;
      const others = sights.filter(({ outcome }) => outcome === "other" || outcome === "absent");
      const rest = others.length > 0 && { other: others.length, other_outcome: others.at(-1)?.account };
      return { setup, passed: count("passes"), failed: count("fails"), ...rest };
    });
  }
}
