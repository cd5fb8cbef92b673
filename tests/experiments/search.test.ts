import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { minimise } from "../../src/experiments/investigate/minimise.ts";
import { hunksOf, versionWith } from "../../src/experiments/scratch/hunks.ts";

const SEEDED = { seed: 5, numRuns: 200 };
const upTo = (length: number) => Array.from({ length }, (_, index) => index);

Deno.test("the items that fail together are found, in trials that grow with the logarithm", async () => {
  const guilty = fc.uniqueArray(fc.nat(1023), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(guilty, async (wanted) => {
      let trials = 0;
      const fails = (items: number[]) => (trials++, Promise.resolve(wanted.every((item) => items.includes(item))));
      assert.deepEqual(await minimise(upTo(1024), { fails }), wanted.toSorted((a, b) => a - b));
      assert.ok(trials <= 11 * wanted.length + 2 ** wanted.length, `${trials} trials`);
    }),
    SEEDED,
  );
});

Deno.test("items that break things only apart from each other are not blamed", async () => {
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(29), { minLength: 2, maxLength: 12 }), async ([culprit, ...renaming]) => {
      const fails = (items: number[]) => {
        const applied = renaming.filter((item) => items.includes(item)).length;
        return Promise.resolve(items.includes(culprit) && (applied === 0 || applied === renaming.length));
      };
      assert.deepEqual(await minimise(upTo(30), { fails }), [culprit]);
    }),
    SEEDED,
  );
});

Deno.test("hunks turn the base into the user's file byte for byte, whatever its encoding and line ends", async () => {
  const text = fc.array(fc.constantFrom("a\n", "b\r\n", "\xe9\n", "\n", "c"), { maxLength: 20 });
  const content = (lines: string[]) => ({ bytes: Buffer.from(lines.join(""), "latin1"), mode: 0o644 });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before.join("") !== after.join(""));
      const base = new Map([["file", content(before)]]);
      const hunks = hunksOf([{ file: "file", base: content(before), present: content(after) }]);
      // With one more hunk that is not chosen, the file has to be built from the others.
      const all = [...hunks, { ...hunks[0] }];
      assert.deepEqual(versionWith(base, all, hunks).get("file"), content(after));
      assert.deepEqual(versionWith(base, all, []).get("file"), content(before));
    }),
    SEEDED,
  );
});

Deno.test("a file's permissions are a hunk apart from its lines, and a binary file is one hunk", () => {
  const file = (text: string, mode: number) => ({ bytes: Buffer.from(text), mode });
  const changes = [
    { file: "run.sh", base: file("a\n", 0o755), present: file("b\n", 0o644) },
    { file: "logo.png", base: file("\0a\nb\nc\n", 0o644), present: file("\0x\nb\ny\n", 0o644) },
  ];
  const hunks = hunksOf(changes);
  assert.deepEqual(hunks.map(({ whole }) => whole), ["made not executable", undefined, "replaced"]);
  const base = new Map(changes.map(({ file, base }) => [file, base]));
  assert.deepEqual(versionWith(base, hunks, [hunks[0]]).get("run.sh"), file("a\n", 0o644));
  assert.deepEqual(versionWith(base, hunks, [hunks[1]]).get("run.sh"), file("b\n", 0o755));
});
