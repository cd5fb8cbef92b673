import assert from "node:assert/strict";
import * as fc from "fast-check";
import { locationOf } from "../../src/analysis/frames.ts";
import { describeFailure } from "../../src/formats/evidence/describe.ts";

const JAVA = "\n\tat shop.CartTest.addsUp(CartTest.java:9)";
const SCRIPT = "\n    at Object.<anonymous> (/shop/cart.test.js:9:5)";
const SHARP = "   at Shop.CartTests.AddsUp() in C:\\shop\\CartTests.cs:line 9";
const RUBY = "\n./spec/cart_spec.rb:9:in `block (2 levels) in <top (required)>'";
const java = (words, type = "java.lang.AssertionError") => ({ text: `${type}: ${words}${JAVA}` });
const script = (words) => ({ text: `AssertionError: ${words}${SCRIPT}` });
const sharp = (message) => ({ message, text: SHARP });
const ruby = (message) => ({ message, text: message + RUBY });
const go = (words) => ({
  text: `    cart_test.go:9: ${words.replaceAll("\n", "\n        ")}\n--- FAIL: TestCart (0.00s)`,
});
const php = (words) => ({ text: `CartTest::testAddsUp\n${words}\n\n/shop/tests/CartTest.php:9` });
const gtest = (words) => ({ text: `cart_test.cc:9\n${words}` });

// Each row is a failure, its actual value and its expected value.
const COMPARISONS = {
  JVM: [
    [java("total expected:<500> but was:<525>"), "525", "500"],
    [java("total ==> expected: <a> but was: <>"), "", "a"],
    [java("expected:<a[1] [tea]> but was:<a[1] [jam]>", "org.junit.ComparisonFailure"), "a[1] jam", "a[1] tea"],
    [java("expected:<...a [tea]> but was:<...a [jam]>", "org.junit.ComparisonFailure"), null, null],
    [java("expected:<[1]> but was:<[2]>"), "[2]", "[1]"],
    [java("expected [[1]] but found [[2]]"), "[2]", "[1]"],
    [java("\nexpected: 500\n but was: 525"), "525", "500"],
    [java('[total] \nexpected: \n  "a\n  b"\n but was: \n  "a\n  c"'), '"a\nc"', '"a\nb"'],
    [java("\nExpecting actual:\n  1\nnot to be equal to:\n  1"), null, null],
    [java("\nExpected: is <500>\n     but: was <525>"), "525", "500"],
    [
      java("\nExpected: a collection with size <2>\n     but: collection size was <1>"),
      null,
      "a collection with size <2>",
    ],
    [java("Expected <500>, actual <525>."), "525", "500"],
    [java("expected: not equal but was: <1>"), null, null],
    [java("expected:<a> but was:<b> but was:<c>"), null, null],
  ],
  JavaScript: [
    [
      script("expect(received).toHaveLength(expected)\n\nExpected length: 2\nReceived length: 1\nReceived array:  [7]"),
      "1",
      "2",
    ],
    [script("expect(received).toBeTruthy()\n\nReceived: false"), "false", null],
    [script("expect(a).toBe(b)\n\n- Expected  - 2\n+ Received  + 2\n\n- a\n+ b\n\n- c\n+ d"), "b\n\nd", "a\n\nc"],
    [
      script("expect(a).toEqual(b)\n\n- Expected  - 1\n+ Received  + 1\n\n@@ -9,3 +9,3 @@\n  8,\n- 1,\n+ 9,"),
      null,
      null,
    ],
    [script("total: expected 'jam' to equal 'tea'"), "'jam'", "'tea'"],
    [script("expected { a: 1, …(2) } to deeply equal { a: 1 }"), null, "{ a: 1 }"],
    [script("expected 1 to not equal 1"), null, null],
    [script("expected the page to be ready"), null, null],
    [script("expected 1 to be above 2"), null, null],
    [script("expect(a).toMatchSnapshot()\n\n- Snapshot  - 1\n+ Received  + 1\n\n- 500\n+ 525"), "525", "500"],
    [
      { text: `assert.equal(received, expected)\n\nExpected value to be equal to:\n  500\nReceived:\n  525${SCRIPT}` },
      "525",
      "500",
    ],
    [script("525 == 500"), "525", "500"],
    [
      script("Expected values to be strictly equal:\n+ actual - expected\n\n+ 'jam'\n- 'jar'\n     ^"),
      "'jam'",
      "'jar'",
    ],
    [script("Values are not equal.\n\n\n    [Diff] Actual / Expected\n\n\n-   525\n+   500\n"), "525", "500"],
    [
      { text: `AssertionError: wrong text${SCRIPT}\n\n      + expected - actual\n\n      -'jam'\n      +'tea'\n` },
      "'jam'",
      "'tea'",
    ],
  ],
  Go: [
    [go("got 525, want 500"), "525", "500"],
    [go("total: want: 500; got: 525"), "525", "500"],
    [go("Expected 500, but got 525"), "525", "500"],
    [go("wrong total\ngot:  525\nwant: 500"), "525", "500"],
    [go("mismatch (-want +got):\n  int(\n- \t500,\n+ \t525,\n  )"), "int(\n\t525,\n)", "int(\n\t500,\n)"],
    [go("unexpected error, got none"), null, null],
  ],
  Rust: [
    [
      {
        text:
          "thread 'a' panicked at 'assertion failed: `(left == right)`\n  left: `525`,\n right: `500`', src/lib.rs:9:5",
      },
      "525",
      "500",
    ],
    [
      { text: "thread 'a' panicked at src/lib.rs:9:5:\nassertion `left != right` failed\n  left: 1\n right: 1" },
      null,
      null,
    ],
  ],
  ".NET": [
    [sharp("Assert.Equal() Failure: Values differ\r\nExpected: 500\r\nActual:   525"), "525", "500"],
    [sharp("  Assert.That(total, Is.EqualTo(500))\n  Expected: 500\n  But was:  525"), "525", "500"],
    [sharp("Assert.AreEqual failed. Expected:<500>. Actual:<525>. the total"), "525", "500"],
    [sharp("Expected total to be 500, but found 525."), "525", "500"],
    [sharp('Assert.Equal() Failure\nExpected: ···"tea"\nActual:   ···"jam"'), null, null],
  ],
  Ruby: [
    [ruby("expected true\n     got false"), "false", "true"],
    [ruby("expected #<Integer:1001> => 500\n     got #<Integer:1051> => 525"), "525", "500"],
    [ruby('--- expected\n+++ actual\n@@ -1,2 +1,2 @@\n "a\n-tea"\n+jam"'), '"a\njam"', '"a\ntea"'],
    [ruby("Got 2 failures:\n\n  1) expected: 2\n got: 1\n\n  2) expected: 3\n got: 2"), null, null],
  ],
  PHP: [
    [php("Failed asserting that 525 matches expected 500."), "525", "500"],
    [php("Failed asserting that false is true."), "false", "true"],
    [
      php(
        "Failed asserting that two arrays are equal.\n--- Expected\n+++ Actual\n@@ @@\n     4 => 4\n-    5 => 5\n+    5 => 6\n )",
      ),
      null,
      null,
    ],
  ],
  GoogleTest: [
    [gtest("Expected equality of these values:\n  500\n  total()\n    Which is: 525"), "525", "500"],
    [gtest("Expected equality of these values:\n  total()\n    Which is: 525\n  500"), "525", "500"],
    [gtest("Expected equality of these values:\n  a\n    Which is: 1\n  b\n    Which is: 2"), null, null],
    [gtest("Value of: paid()\n  Actual: false\nExpected: true"), "false", "true"],
  ],
};

for (const [language, rows] of Object.entries(COMPARISONS)) {
  Deno.test(`${language}: compared values are right or null, and the place is found`, () => {
    for (const [raw, actual, expected] of rows) {
      const failure = describeFailure(raw);
      assert.deepEqual([failure.actual, failure.expected, locationOf(failure)?.line], [actual, expected, 9], raw.text);
    }
  });
}

Deno.test("a JVM cause continues the stack, and a suppressed exception does not", () => {
  const failure = describeFailure({
    text: [
      "java.lang.IllegalStateException: no price",
      "\tat app//org.apache.shop.Cart.lambda$total$0(Cart.kt:5)",
      "\tat org.apache.shop.CartTest.adds up(CartTest.kt:9)",
      "\tat java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke0(Native Method)",
      "\tSuppressed: java.io.IOException: closing",
      "\t\tat org.apache.shop.Till.close(Till.java:1)",
      "Caused by: java.io.IOException: offline",
      "\tat org.apache.http.Client.send(Client.java:70)",
      "\t... 2 more",
    ].join("\r\n"),
  });
  assert.equal(failure.error_type, "java.lang.IllegalStateException");
  assert.equal(failure.message, "no price\nCaused by: java.io.IOException: offline");
  assert.deepEqual(failure.frames.slice(1), [
    { file: "org/apache/shop/CartTest.kt", line: 9, function: "CartTest.adds up" },
    { file: "org/apache/shop/Cart.kt", line: 5, function: "Cart.total" },
    { file: "org/apache/http/Client.java", line: 70, function: "Client.send", library: true },
  ]);
});

Deno.test("JavaScript places become plain paths, and the message loses its colour and stack", () => {
  const failure = describeFailure({
    text: [
      "TypeError: \x1b[31mno price\x1b[39m",
      "    at async Module.price (file:///C:/my%20shop/cart.mjs:4:2)",
      "    at Array.map (<anonymous>)",
      "    at run (C:\\Program Files (x86)\\node_modules\\runner\\index.js:1:1)",
      "    at Context.eval (webpack://shop/./cypress/cart.cy.js:9:1)",
    ].join("\n"),
  });
  assert.deepEqual([failure.error_type, failure.message], ["TypeError", "no price"]);
  assert.deepEqual(failure.frames, [
    { file: "cypress/cart.cy.js", line: 9 },
    { file: "C:\\Program Files (x86)\\node_modules\\runner\\index.js", line: 1, function: "run", library: true },
    { file: "C:/my shop/cart.mjs", line: 4, function: "price" },
  ]);
});

Deno.test("a .NET exception is unwrapped, and async and translated frames are read", () => {
  const failure = describeFailure({
    message: "Test method Shop.CartTests.Pays threw exception: \nSystem.InvalidOperationException: no price",
    text:
      "   bei Shop.Cart.<Pay>d__4.MoveNext() in C:\\shop\\Cart.cs:Zeile 4.\n   bei System.Threading.Tasks.Task.Wait()",
  });
  assert.deepEqual([failure.error_type, failure.message], ["System.InvalidOperationException", "no price"]);
  assert.deepEqual(failure.frames, [
    { file: "System.Threading.Tasks.Task", line: null, function: "Task.Wait", library: true },
    { file: "C:\\shop\\Cart.cs", line: 4, function: "Cart.Pay" },
  ]);
});

Deno.test("Jest's advice gives way to the syntax error, and a Go example shows both outputs", () => {
  const advice = "  ● Test suite failed to run\n\n    Jest encountered an unexpected token\n\n    Details:\n\n";
  const jest = describeFailure({ text: `${advice}    SyntaxError: Unexpected token (1:20)` });
  assert.deepEqual([jest.error_type, jest.message], ["SyntaxError", "Unexpected token (1:20)"]);
  const example = describeFailure({ text: "--- FAIL: ExampleTotal (0.00s)\ngot:\n525\nwant:\n500\n" });
  assert.deepEqual([example.actual, example.expected], ["525", "500"]);
});

Deno.test("minitest's title gives the place of an assertion", () => {
  const failure = describeFailure({
    type: "Minitest::Assertion",
    message: "Expected: 500...",
    text: "\nFailure:\ntest_adds_up(CartTest) [test/cart_test.rb:9]:\nExpected: 500\n  Actual: 525\n",
  });
  assert.deepEqual([failure.actual, failure.frames], ["525", [{ file: "test/cart_test.rb", line: 9 }]]);
});

Deno.test("Python goes to its own reader, and an unknown language keeps its words", () => {
  const python =
    'Traceback (most recent call last):\n  File "cart.py", line 4, in price\n    1 / 0\nZeroDivisionError: no';
  assert.equal(describeFailure({ text: python }).error_type, "ZeroDivisionError");
  const { error_type, message, frames } = describeFailure({ type: "FAILURE", message: "Cart.swift:9: no price" });
  assert.deepEqual([error_type, message, frames], [null, "no price", [{ file: "Cart.swift", line: 9 }]]);
});

Deno.test("any mixture of failures is described without a crash or a colour code", async () => {
  const lines = Object.values(COMPARISONS).flat().flatMap(([raw]) => `${raw.message ?? ""}\n${raw.text}`.split("\n"));
  const text = fc.array(fc.oneof(fc.constantFrom(...lines), fc.string(), fc.constant("\x1b[31mred")), { maxLength: 12 })
    .map((parts) => parts.join("\n"));
  await fc.assert(
    fc.property(text, text, (message, text) => {
      const failure = describeFailure({ message, text });
      assert.ok(!failure.message?.includes("\x1b"));
      for (const { file, line } of failure.frames) assert.ok(file && (line === null || Number.isInteger(line)));
    }),
    { seed: 1, numRuns: 500 },
  );
});
