// What real runners wrote for the projects in fixtures/broken.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { ROOT } from "../../scripts/shell.ts";
import { fingerprintOf } from "../../src/analysis/fingerprint.ts";
import { locationOf } from "../../src/analysis/frames.ts";
import { readReportText } from "../../src/formats/read.ts";
import { isExpected } from "../../src/model/errors.ts";
import { isFailing, verdictOf } from "../../src/model/run.ts";

const recording = (name) => readFileSync(path.join(ROOT, "fixtures/recorded", name), "utf8");
const read = (name) => readReportText(recording(name), name);
const find = (run, part) => run.tests.find(({ id }) => id.includes(part)) ?? assert.fail(`no test has "${part}"`);

// Passed, failed and skipped; then the id and the line of the test that compares 525 with 500.
const RECORDINGS = {
  "javascript/jest.json": [[2, 6, 2], "cart.test.js > cart adds up", 6],
  "javascript/vitest.json": [[2, 7, 3], "test/cart.test.mjs > cart > adds up", 7],
  "javascript/vitest.tap": [[2, 7, 3], "test/cart.test.mjs > cart > adds up", 7],
  "javascript/mocha.json": [[1, 6, 1], "cart.spec.cjs > cart adds up", 8],
  "javascript/playwright.json": [[2, 3, 2], "[desktop] › cart.spec.cjs › cart › adds up", 8],
  "javascript/node.tap": [[1, 8, 2], "cart > adds up", 8],
  "javascript/deno.tap": [[1, 4, 0], "deno/cart.test.mjs > adds up", 5],
  "javascript/tape.tap": [[1, 2, 0], "adds up > should be strictly equal", 10],
  "ruby/rspec.json": [[1, 4, 2], "spec/cart_spec.rb > Cart adds up", 5],
  "ruby/rspec-unloadable.json": [[0, 1, 0]],
  "go/go.jsonl": [[1, 9, 1]],
  "tap/bats.tap": [[1, 1, 1]],
  "tap/prove.tap": [[3, 3, 0]],
  "tap/prove-quiet.tap": [[0, 2, 0]],
};

Deno.test("each recording gives its counts, and the values and place of its comparison", async () => {
  for (const [name, [counts, id, line]] of Object.entries(RECORDINGS)) {
    const run = await read(name);
    assert.deepEqual([run.counts.passed, run.counts.failed, run.counts.skipped], counts, name);
    if (!id) continue;
    const { failure } = run.tests.find((test) => test.id === id);
    assert.deepEqual([failure.actual, failure.expected, locationOf(failure).line], ["525", "500", line], name);
  }
});

Deno.test("a runner's JUnit report and its other format name the tests alike", async () => {
  // The third item lists the failures outside any test, which the two formats report differently.
  const twins = [
    ["javascript/vitest.json", "javascript/vitest.xml", ["test/hook.test.mjs > stock"]],
    ["javascript/vitest.tap", "javascript/vitest.xml", []],
    ["javascript/mocha.json", "javascript/mocha.xml", []],
    ["javascript/playwright.json", "javascript/playwright.xml", []],
    ["javascript/node.tap", "javascript/node.xml", ["/home/dev/shop/node/unloadable.test.cjs"]],
    ["javascript/deno.tap", "javascript/deno.xml", []],
    ["ruby/rspec.json", "ruby/rspec.xml", []],
    ["go/go.jsonl", "go/gotestsum.xml", ["example.com/shop/slow"]],
  ];
  for (const [name, junit, except] of twins) {
    const failing = new Map((await read(name)).tests.map((test) => [test.id, isFailing(test)]));
    const differing = (await read(junit)).tests.filter((test) => failing.get(test.id) !== isFailing(test));
    assert.deepEqual(differing.map(({ id }) => id).filter((id) => !except.includes(id)), [], name);
  }
});

Deno.test("failures with one cause share a fingerprint, and others do not", async () => {
  const scripts = ["jest.json", "jest.xml", "vitest.json", "vitest.xml", "mocha.json", "node.tap", "node.xml"];
  for (const name of [...scripts.map((file) => `javascript/${file}`), "ruby/rspec.json", "ruby/rspec.xml"]) {
    const run = await read(name);
    const [cake, jam, sum, free] = ["cake", "jam", "adds up", "not free"].map((part) =>
      fingerprintOf(find(run, part), run.root)
    );
    assert.equal(cake, jam, name);
    assert.equal(new Set([cake, sum, free]).size, 3, name);
  }
});

Deno.test("failures of the other languages end in the project's own code", async () => {
  const cases = [
    ["jvm/surefire.xml", "pricesCake", "java.lang.IllegalStateException", "shop/Cart.java"],
    ["rust/nextest.xml", "prices_cake", "panic", "src/lib.rs"],
    ["php/phpunit.xml", "PricesCake", "DomainException", "/home/dev/shop/src/Cart.php"],
    ["dotnet/nunit2.xml", "PricesCake", "System.InvalidOperationException", "Shop.Cart"],
    ["cpp/googletest.xml", "AddsUp", null, "/home/dev/shop/cart_test.cpp"],
    ["go/go.jsonl", "TestNothing/nil", "panic", "/home/dev/shop/cart/cart.go"],
    ["go/go.jsonl", "TestDelivery", "panic", "/home/dev/shop/slow/slow_test.go"],
    ["go/go.jsonl", "unbuildable", null, "unbuildable/unbuildable_test.go"],
    ["ruby/rspec-unloadable.json", "stock_spec", "LoadError", "unloadable/stock_spec.rb"],
    ["tap/bats.tap", "adds up", null, "cart.bats"],
    ["tap/prove.tap", "adds up", null, "cart.t"],
  ];
  for (const [name, part, type, file] of cases) {
    const { failure } = find(await read(name), part);
    assert.deepEqual([failure.error_type, locationOf(failure)?.file], [type, file], name);
  }
});

Deno.test("retries, output, reasons, source lines and the root are kept", async () => {
  for (const name of ["jest", "vitest", "playwright"]) {
    const run = await read(`javascript/${name}.json`);
    const { status, retries } = find(run, "settles");
    assert.deepEqual([status, retries, run.runner, run.root], ["passed", 1, name, "/home/dev/shop"]);
  }
  const playwright = await read("javascript/playwright.json");
  const { stdout, file, line, suite } = find(playwright, "adds up");
  assert.deepEqual([stdout, file, line, suite], ["adding up\n", "playwright/cart.spec.cjs", 6, "cart"]);
  assert.equal(find(playwright, "free when empty").expected_failure, true);
  const jest = await read("javascript/jest.json");
  assert.equal(locationOf(find(jest, "cake").failure).source, "return PRICES[item].cents;");
  const go = await read("go/go.jsonl");
  assert.equal(find(go, "TestAbroad").skip_reason, "no carrier");
  assert.deepEqual([find(go, "TestEmpty").failure.actual, find(go, "TestTotal/one").failure.expected], ["25", "3"]);
  assert.match(find(await read("javascript/node.tap"), "unloadable").failure.message, /^Cannot find module/);
});

async function verdictOrRefusal(text) {
  try {
    return verdictOf(await readReportText(text, "report"));
  } catch (error) {
    if (isExpected(error)) return "refused";
    throw error;
  }
}

const anyRecording = fc.constantFrom(...Object.keys(RECORDINGS).map(recording));
const fraction = fc.nat(9999).map((number) => number / 10000);

Deno.test("a failing report that is cut off anywhere is never green", async () => {
  await fc.assert(
    fc.asyncProperty(anyRecording, fraction, fc.boolean(), async (text, share, atLineEnd) => {
      // Squared, to favour the start, where no failure has been seen yet.
      const cut = Math.floor(text.length * share * share);
      const kept = text.slice(0, atLineEnd ? text.lastIndexOf("\n", cut) + 1 : cut);
      assert.notEqual(await verdictOrRefusal(kept), "PASSED");
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a damaged report is read or refused, and never crashes the reader", async () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom([null], [[]], -1, 1e308, "__proto__"));
  await fc.assert(
    fc.asyncProperty(anyRecording, fraction, fraction, value, async (text, where, other, replacement) => {
      if (text.startsWith("{") && !text.includes('"Action"')) {
        const places = [];
        const document = JSON.parse(text, function (key, value) {
          places.push([this, key]);
          return value;
        });
        const [holder, key] = places[Math.floor(where * places.length)];
        holder[key] = replacement;
        return void await verdictOrRefusal(JSON.stringify(document));
      }
      const lines = text.split("\n");
      const [moved] = lines.splice(where * lines.length, 1);
      lines.splice(other * lines.length, 0, moved.replace(/"\w+"(?=[,}])/, () => JSON.stringify(replacement)));
      await verdictOrRefusal(lines.join("\n"));
    }),
    { seed: 1, numRuns: 400 },
  );
});
