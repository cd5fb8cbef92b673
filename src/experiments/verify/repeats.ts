// One pass of a flaky test means little, so it is run until a failure would very likely have shown.
import { rateInterval } from "../../analysis/interval.ts";
import { isFailing } from "../../model/run.ts";
import type { Remembered, Tally } from "../../sources/failures/record.ts";
import { failureDetail, type Results } from "./standings.ts";
import type { Judged } from "./state.ts";

export const WANTED_CONFIDENCE = 0.95;

/** How likely it is that a test which is as flaky as before fails in so many runs, at the lowest plausible rate. */
export function confidenceAfter(passes: number, { passed, failed }: Tally): number {
  return Math.floor((1 - (1 - rateInterval(failed, passed + failed).low) ** passes) * 1000) / 1000;
}

export interface Repeater {
  /** Runs the tests once more, in a new process. */
  run(tests: Remembered[], hashSeed: string | undefined, round: number): Promise<Results>;
  deadlineMs: number;
}

/** Takes tests that have just passed once. All that still need runs share each one. */
export async function repeatFlaky(flaky: Remembered[], { run, deadlineMs }: Repeater): Promise<Judged[]> {
  const trials = flaky.flatMap((entry) => entry.flaky ? { entry, tally: entry.flaky, passed: 1, detail: "" } : []);
  const seeds = [...new Set(trials.flatMap(({ tally }) => tally.hash_seed ?? []))];
  for (let round = 0; Date.now() < deadlineMs; round++) {
    const open = trials.filter(({ tally, passed, detail }) =>
      !detail && (round < seeds.length || confidenceAfter(passed, tally) < WANTED_CONFIDENCE)
    );
    if (open.length === 0) break;
    const results = await run(open.map(({ entry }) => entry), seeds[round], round);
    for (const trial of open) {
      const own = results.of(trial.entry.test);
      const failure = own.find((result) => isFailing(result) || result.retries > 0);
      if (!failure && own.some(({ status }) => status === "passed")) trial.passed++;
      else trial.detail = failure ? failureDetail(failure) ?? "It failed." : "It did not run again.";
    }
  }
  return trials.map(({ entry: { test }, tally, passed, detail }) => {
    if (detail) return { test, state: "still_failing", detail: `It is flaky, and failed run ${passed + 1}. ${detail}` };
    const confidence = confidenceAfter(passed, tally);
    const history = `It had failed ${tally.failed} of ${tally.passed + tally.failed} runs on the same code`;
    const sureness = `Were it still as flaky, it would have failed with a chance of ${Math.floor(confidence * 100)}%`;
    const account = `${history}, and now passed ${passed} in a row. ${sureness} or more.`;
    return { test, state: "fixed", detail: account, repeats: { passed, confidence } };
  });
}
