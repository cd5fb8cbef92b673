// One test under investigation: what each experiment showed about it.
import { oneLineCause } from "../../analysis/cause.ts";
import { parseNodeId } from "../../model/node-id.ts";
import { isFailing, type Run, type TestResult } from "../../model/run.ts";
import type { Tally } from "../../sources/failures/record.ts";
import type { Experiment } from "./finding.ts";
import type { Lab, Observation, Setup } from "./lab.ts";
import { isAlike, isIdentical } from "./sameness.ts";

export const ALONE: Setup = { label: "alone" };

export interface Target {
  test: string;
  /** A run that had the test, if possible one in which it failed, and the arguments that we gave to that run. */
  run: Run;
  args: string[];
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
}

/** Repeats of one experiment disagreed. */
export class Unsteady extends Error {
  constructor(readonly setup: Setup) {
    super(`Its result varies between runs of one experiment (${setup.label}).`);
  }
}

export class Subject {
  /** The failure under investigation, once an experiment has shown it. */
  reference: TestResult | undefined;
  /** Whether its values are the same in every run, and so part of what it is. */
  hasSteadyValues = true;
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
    const isSame = !this.reference || (this.hasSteadyValues ? isIdentical : isAlike)(this.reference, result);
    return { outcome: isSame ? "fails" : "other", result, account: oneLineCause(result.failure) ?? "it fails" };
  }

  async see(setup: Setup, repeat = 0, party = this.party): Promise<Sight> {
    const observation = await this.lab.observe(party, this.target.args, setup, repeat);
    const sight = this.#sightOf(observation);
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
      const { outcome } = await (repeat < repeats ? this.see(setup, repeat) : this.seeAlone(setup, repeat));
      if (outcome !== first.outcome) throw new Unsteady(setup);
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
