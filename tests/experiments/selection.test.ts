import assert from "node:assert/strict";
import { onlyNarrows, selectorOf, selectsSuite } from "../../src/sources/failures/selection.ts";

const TEST = "tests/unit/test_cart.py::test_total[3]";

const ARGUMENTS: [args: string, suite: boolean, narrows: boolean, asks: boolean][] = [
  ["-q --tb short -n 2 --durations=5", true, true, true],
  ["./tests/ -xv", false, true, true],
  ["tests/unit/test_cart.py::test_total", false, true, true],
  ["tests/uni", false, true, false],
  ["tests -k cart", false, true, false],
  ["-m slow", false, false, false],
  ["--run-slow", false, false, false],
];

for (const [line, ...expected] of ARGUMENTS) {
  Deno.test(`what \`pytest ${line}\` selects is understood`, () => {
    const args = line.split(" ");
    assert.deepEqual([selectsSuite(args), onlyNarrows(args), selectorOf(args)(TEST)], expected);
  });
}
