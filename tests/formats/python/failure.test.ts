import assert from "node:assert/strict";
import { describePythonFailure, isPythonLibrary, isPythonTraceback } from "../../../src/formats/python/failure.ts";
import { dedent } from "../../support/folder.ts";

Deno.test("compared values are right or null", () => {
  const cases: [string, string | null, string | null][] = [
    ["assert (1, 2) == (1, 3)", "(1, 2)", "(1, 3)"],
    ["assert <Colour.RED: 1> == <Colour.BLUE: 2>", "<Colour.RED: 1>", "<Colour.BLUE: 2>"],
    ["assert <Reader: O'Neil> == <Reader: Ida>", "<Reader: O'Neil>", "<Reader: Ida>"],
    ["assert 'wait...' == 'go'", "'wait...'", "'go'"],
    ["assert 'aaaaaaaaaaaa...aaaaaaaaaaaaa' == 'b'", null, "'b'"],
    ["assert 'it\\'s == x' == ''", "'it\\'s == x'", "''"],
    ["assert 525 == 77...", "525", null],
    ["assert 'a == b...", null, null],
    ["assert 'a == b' in 'c'", null, null],
    ["assert <Rule a == b> is None", null, null],
    ["assert not 1 == 1", null, null],
    ["assert ('a' == 'b'\n  - b\n  + a or 1 == 2)", null, null],
    ["assert 1 != 1", null, null],
    ["assert False\n +  where False = all([1 == 2])", null, null],
    ["AssertionError: assert 1 == 2 was expected\nassert 3 == 4", "3", "4"],
    ["AssertionError: 6 != 8", null, null],
    ["ValueError: assert 1 == 2", null, null],
  ];
  for (const [message, ...values] of cases) {
    const { actual, expected } = describePythonFailure({ message });
    assert.deepEqual([actual, expected], values, message);
  }
});

Deno.test("a class is named only where the source shows it whole", () => {
  const cases = {
    "lending.desk.NotOnShelf: no shelf": "NotOnShelf",
    "AssertionError:...": "AssertionError",
    "socket.gaierror: unknown host": "gaierror",
    'failed on setup with "KeyError: 1"': "KeyError",
    "AssertionE...": null,
    "lending.desk.NotOn...": null,
    "worker 'gw0' crashed while running 'a.py::b'": null,
  };
  for (const [message, type] of Object.entries(cases)) {
    assert.equal(describePythonFailure({ message }).error_type, type);
  }
});

Deno.test("an exception group is read as its outermost exception", () => {
  const text = dedent(`
    + Exception Group Traceback (most recent call last):
      |   File "/app/desk.py", line 4, in check
      |     raise ExceptionGroup("bad card", errors)
      | ExceptionGroup: bad card (1 sub-exception)
      +-+---------------- 1 ----------------
        | Traceback (most recent call last):
        |   File "/app/card.py", line 9, in parse
        | ValueError: no number
        +------------------------------------`);
  const { error_type, message, frames } = describePythonFailure({ text });
  assert.deepEqual([error_type, message], ["ExceptionGroup", "bad card (1 sub-exception)"]);
  assert.deepEqual(frames.map(({ file, line }) => [file, line]), [["/app/desk.py", 4]]);
});

Deno.test("libraries are told from the project on every system", () => {
  const libraries = [
    "/usr/lib/python3.12/json/decoder.py",
    ".venv\\Lib\\site-packages\\a.py",
    "C:\\Python312\\Lib\\os.py",
    "<frozen runpy>",
  ];
  const own = ["lib/python_tools/a.py", "src/Lib/a.py", "C:\\work\\app\\lib\\a.py"];
  assert.deepEqual([...libraries, ...own].filter(isPythonLibrary), libraries);
});

Deno.test("other languages' traces are not taken for Python's", () => {
  assert.ok(isPythonTraceback("C:\\app\\test_a.py:3: in test_a\n    assert 0"));
  assert.ok(!isPythonTraceback("    desk_test.go:12: got 1\n\tat Desk.open(Desk.java:3)"));
});
