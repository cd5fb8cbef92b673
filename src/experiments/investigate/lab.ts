// Runs experiments within a time budget. Each is run once, however many tests ask for it.
import { isExpected } from "../../model/errors.ts";
import { parseNodeId } from "../../model/node-id.ts";
import type { Work } from "../../model/progress.ts";
import type { TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";
import { during, filesOf } from "../experiment.ts";
import type { Version } from "../scratch/content.ts";
import { type Sandbox, type TrialOutcome, Undetermined } from "../scratch/sandbox.ts";

/** Some versions hang. A run may take this many times as long as the same tests did on the user's tree. */
const SLOWDOWN = 10;
const MIN_TIMEOUT_SECONDS = 20;
/** The part of the budget for which one run of a test that hangs is waited for. */
const HANG_SHARE = 1 / 25;

export interface Code {
  /** Equal for equal versions. */
  key: string;
  version: Version;
}

export const PRESENT: Code = { key: "", version: new Map() };

export interface Setup {
  label: string;
  code?: Code;
  /** Tests to run first. */
  before?: string[];
  /** More files to import, whose tests do not run. */
  imports?: string[];
  hashSeed?: string;
  /** In the user's tree, not in the copy. */
  inPlace?: boolean;
  /** The test is among those in `before` too, and the run ends when it first fails. */
  probing?: boolean;
}

/** Of the run in which a test failed. */
export interface Conditions {
  /** The arguments that we gave to it. */
  args: string[];
  /** How long it had lasted, where it was ended for hanging in this test. */
  hungSeconds?: number;
}

export interface Observation extends Pick<TrialOutcome, "unguarded"> {
  /** In the order of the run. */
  tests: TestResult[];
  /** Why there may be no result for a test. */
  trouble?: string;
}

export interface Limits {
  budgetSeconds: number;
  /**
   * A culprit must fail this many fresh runs, and its absence pass as many. A test that fails at random, at any rate,
   * gets through five of each less than once in a thousand times.
   */
  confirmations: number;
  /** Runs that look for flakiness. */
  reruns: number;
}

export class OutOfTime extends Undetermined {}

export class Lab {
  starts = 0;
  flagsForOrder: string[] = [];
  readonly #observations = new Map<string, Observation>();
  readonly #seconds = new Map<string, number>();
  readonly #deadlineMs: number;

  constructor(readonly sandbox: Sandbox, readonly limits: Limits, readonly work: Work) {
    this.#deadlineMs = Date.now() + limits.budgetSeconds * 1000;
  }

  get secondsLeft(): number {
    return (this.#deadlineMs - Date.now()) / 1000;
  }

  /** Each repeat has a seed of its own, unless the project fixes one. */
  seedOf(repeat: number): string {
    const own = this.sandbox.launcher.env.PYTHONHASHSEED;
    return own && own !== "random" ? own : String(repeat + 1);
  }

  get hangSeconds(): number {
    return Math.ceil(this.limits.budgetSeconds * HANG_SHARE);
  }

  #timeoutOf(selection: string, { hungSeconds }: Conditions): number {
    if (hungSeconds !== undefined) return Math.min(hungSeconds, this.hangSeconds);
    const usual = this.#seconds.get(selection);
    if (usual !== undefined) return Math.max(MIN_TIMEOUT_SECONDS, usual * SLOWDOWN);
    return this.sandbox.project.settings.timeoutSeconds ?? Infinity;
  }

  /** The result of one repeat of an experiment, which is run only if it has not been. */
  async observe(subjects: string[], conditions: Conditions, setup: Setup, repeat: number): Promise<Observation> {
    const { args } = conditions;
    const { label, code = PRESENT, before = [], imports = [], hashSeed, inPlace, probing } = setup;
    const tests = [...before, ...subjects];
    const selection = JSON.stringify([tests, imports, args]);
    const key = JSON.stringify([selection, code.key, hashSeed, inPlace, repeat]);
    const known = this.#observations.get(key);
    if (known) return known;

    const outOfTime = new OutOfTime(`The time budget of ${this.limits.budgetSeconds} s ran out.`);
    if (this.secondsLeft <= 0) throw outOfTime;
    const trial = {
      // A file that could not be collected only has to be imported.
      tests: tests.filter((test) => parseNodeId(test).scopes.length > 0),
      files: [...new Set([...imports, ...filesOf(tests)])],
      // A probe only passes or fails, and rewriting every assert in a fresh copy can take longer than the tests.
      args: probing ? [...args, "--assert=plain"] : args,
      stopAt: probing ? subjects[0] : undefined,
      env: { PYTHONHASHSEED: hashSeed ?? this.seedOf(repeat) },
      timeoutSeconds: Math.min(this.#timeoutOf(selection, conditions), this.secondsLeft),
    };
    const work = during(this.work, `Experiment ${++this.starts}: ${subjects[0]}, ${label}`);
    const startedMs = Date.now();
    const run = inPlace ? this.sandbox.runInPlace(trial, work) : this.sandbox.run(code.version, trial, work);
    const observation = await run.then((outcome: TrialOutcome | null): Observation => {
      if (outcome?.timed_out && this.secondsLeft <= 0) throw outOfTime;
      if (outcome && code === PRESENT) this.flagsForOrder = outcome.flagsForOrder;
      if (!outcome) return { tests: [], trouble: "its file does not exist" };
      const { run: { tests, complete, warnings }, unguarded } = outcome;
      return { tests, trouble: complete ? undefined : warnings[0], unguarded };
    }, (error: unknown) => {
      if (!isExpected(error, "PytestExecutionError", "PytestTimeoutError")) throw error;
      if (this.secondsLeft <= 0) throw outOfTime;
      const lastLine = error.message.split("\n").findLast((line) => /error/i.test(line)) ?? error.message;
      return { tests: [], trouble: `pytest did not start: ${firstLine(lastLine)}` };
    });
    if (code === PRESENT && !this.#seconds.has(selection)) {
      this.#seconds.set(selection, (Date.now() - startedMs) / 1000);
    }
    // Of the tests that ran first, only a failure to collect can matter.
    const kept = observation.tests.filter(({ id }) => !id.includes("::") || subjects.some((one) => id.startsWith(one)));
    observation.tests = kept;
    this.#observations.set(key, observation);
    return observation;
  }
}
