import * as fc from "fast-check";
import assert from "node:assert/strict";
import { DEFAULT_POLICY, secondsOf, slowdownOf } from "../../src/analysis/timings.ts";

Deno.test("a slowdown is flagged exactly from its thresholds on, whatever the decimals", async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e9 }),
      fc.nat(500),
      fc.nat(300),
      (micros, minIncreaseMs, minIncreasePercent) => {
        const least = Math.max(1, minIncreaseMs * 1000, Math.ceil(micros * minIncreasePercent / 100));
        const samples = [micros / 2000, micros / 1000, micros];
        const isFlagged = (increase: number) =>
          slowdownOf((micros + increase) / 1000, samples, { ...DEFAULT_POLICY, minIncreaseMs, minIncreasePercent }) !==
            null;
        assert.deepEqual([isFlagged(least - 1), isFlagged(least)], [false, true]);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("extreme durations stay finite", () => {
  assert.deepEqual(slowdownOf(2 ** 1023, [2 ** 1022, 2 ** 1022], DEFAULT_POLICY), {
    medianSeconds: 2 ** 1022 / 1000,
    increaseSeconds: 2 ** 1022 / 1000,
  });
  assert.equal(secondsOf(0.000001), 1e-9);
});
