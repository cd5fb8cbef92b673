import assert from "node:assert/strict";
import { isAlike } from "../../src/experiments/investigate/sameness.ts";
import { makeFailure, makeTest } from "../../src/model/run.ts";

function failing(message: string, source: string) {
  const failure = makeFailure({ message, frames: [{ file: "cart.py", line: 1, function: "total", source }] });
  return makeTest({ id: "test_cart.py::test_total", name: "test_total", status: "failed", failure });
}

Deno.test("two timeouts are the same failure wherever they strike, and other errors are not", () => {
  const isSame = (message: string) => isAlike(failing(message, "while left:"), failing(message, "left.sort()"));
  assert.ok(isSame("pytest was killed after the timeout of 5 s while this test was running."));
  assert.ok(isSame("Timeout (>5.0s) from pytest-timeout."));
  assert.ok(!isSame("out of stock"));
});
