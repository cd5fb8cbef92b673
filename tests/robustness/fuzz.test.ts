import assert from "node:assert/strict";
import { fuzz } from "../../scripts/fuzz/target.ts";
import { allTargets } from "../../scripts/fuzz/targets.ts";
import { makeFolder } from "../support/folder.ts";

Deno.test("every parser withstands a slice of the fuzzer's inputs", async () => {
  using folder = makeFolder();
  for (const target of await allTargets(folder.root)) {
    const { accepted, faults } = await fuzz(target, { seed: 0, inputs: 100 });
    assert.deepEqual(faults, [], target.name);
    assert.ok(accepted > 0, `${target.name} refused every input, so little of it was tried`);
  }
});

Deno.test("the fuzzer reports a crash with an input that causes it again", async () => {
  const check = (text: string) => BigInt(text) > 0;
  const { faults } = await fuzz({ name: "fragile", samples: ["12"], check }, { seed: 0, inputs: 50 });
  assert.ok(faults.length > 0);
  for (const { input } of faults) assert.throws(() => check(input));
});
