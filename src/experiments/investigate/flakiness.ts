// Reruns of the same code in the same order.
import { oneLineCause } from "../../analysis/cause.ts";
import { rateInterval } from "../../analysis/interval.ts";
import { commandFor } from "./command.ts";
import type { Verdict } from "./finding.ts";
import { OutOfTime, type Setup } from "./lab.ts";
import type { Subject } from "./subject.ts";

export function percent(rate: number): string {
  return `${Number((rate * 100).toPrecision(2))}%`;
}

async function alwaysGives(subject: Subject, setup: Setup, wanted: "fails" | "passes"): Promise<boolean> {
  for (let repeat = 0; repeat < subject.lab.limits.confirmations; repeat++) {
    if ((await subject.seeAlone(setup, repeat)).outcome !== wanted) return false;
  }
  return true;
}

/** Stops quietly when time runs out, since fewer runs only widen the interval. */
async function whileThereIsTime(act: () => Promise<void>): Promise<void> {
  await act().catch((error: unknown) => {
    if (!(error instanceof OutOfTime)) throw error;
  });
}

/** Runs a setup so many times in all, and gives the verdict `flaky` if it both passed and failed. */
export async function flakinessOf(subject: Subject, setup: Setup, reruns: number): Promise<Verdict | null> {
  const seeds = new Map<string, string>();
  // Whether it fails at all is the question here, not how.
  const { reference } = subject;
  subject.reference = undefined;
  let failure = reference?.failure ?? null;
  await whileThereIsTime(async () => {
    for (let repeat = 0; repeat < reruns; repeat++) {
      const { outcome, result } = await subject.seeAlone(setup, repeat);
      if (!seeds.has(outcome)) seeds.set(outcome, subject.lab.seedOf(repeat));
      failure ??= result?.failure ?? null;
    }
  });
  const runs = subject.tally(setup);
  const [failing, passing] = [seeds.get("fails"), seeds.get("passes")];
  const seeded = (hashSeed?: string): Setup => ({ ...setup, hashSeed, label: `with PYTHONHASHSEED=${hashSeed}` });
  let hash_seed: string | undefined;
  await whileThereIsTime(async () => {
    if (!failing || !passing || failing === passing || !await alwaysGives(subject, seeded(failing), "fails")) return;
    if (await alwaysGives(subject, seeded(passing), "passes")) hash_seed = failing;
  });
  subject.reference = reference;
  if (runs.passed === 0 || runs.failed === 0) return null;

  const total = runs.passed + runs.failed;
  const failure_rate = rateInterval(runs.failed, total);
  const rate = `a rate of ${percent(failure_rate.low)} to ${percent(failure_rate.high)}`;
  const summary = `It failed ${runs.failed} of ${total} runs of the same code, ${setup.label}: ${rate}.`;
  const flaky: Verdict = { verdict: "flaky", summary, failure: oneLineCause(failure), runs, failure_rate };
  if (hash_seed === undefined) return flaky;
  const decides = ` The hash seed decides: it fails with PYTHONHASHSEED=${failing} and passes with ${passing}.`;
  const reproduce = setup.before?.length ? {} : { reproduce: commandFor(subject, seeded(hash_seed)) };
  return { ...flaky, summary: summary + decides, hash_seed, ...reproduce };
}
