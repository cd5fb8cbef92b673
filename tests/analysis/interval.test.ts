import assert from "node:assert/strict";
import { rateInterval } from "../../src/analysis/interval.ts";

Deno.test("the interval is Wilson's, rounded outwards", () => {
  assert.deepEqual(rateInterval(5, 10), { low: 0.2365, high: 0.7635 });
  assert.deepEqual(rateInterval(0, 20), { low: 0, high: 0.1612 });
  assert.deepEqual(rateInterval(20, 20), { low: 0.8388, high: 1 });
});

Deno.test("no runs establish nothing", () => {
  assert.deepEqual(rateInterval(0, 0), { low: 0, high: 1 });
});
