import assert from "node:assert/strict";
import { pythonOf } from "../../scripts/python-environments.ts";
import { ROOT } from "../../scripts/shell.ts";
import { codeDiffs } from "../../src/experiments/verify/edits.ts";
import { codeReader } from "../../src/sources/failures/test-code.ts";
import { dedent } from "../support/folder.ts";

const FILES: Record<string, string> = {
  "cart.py": 'def total(prices):\n    """\n    >>> total([1])\n    1\n    """\n    return 0\n',
  "tests/conftest.py": dedent(`
    import pytest
    @pytest.fixture(name="prices")
    def make_prices():
        return [100, 425]
    @pytest.fixture
    def unrelated():
        return "idle"
  `),
  "tests/helpers.py": "def check(actual, expected):\n    assert actual == expected\n",
  "tests/golden.txt": "525\n",
  "tests/test_cart.py": dedent(`
    from cart import total
    from helpers import check
    LIMIT = 1000
    class Base:
        def setup_method(self):
            self.margin = 0
        def test_total(self, prices):
            """Adds up."""
            check(total(prices) + self.margin, int(open("tests/golden.txt").read()))
            assert total(prices) < LIMIT
    class TestCart(Base):
        def test_sibling(self):
            assert "sibling"
    class TestOther:
        def test_total(self):
            assert "namesake"
  `),
};
const TEST = "tests/test_cart.py::TestCart::test_total";

async function isEdit(from: string, to: string, test = TEST, program = pythonOf("pytest9")) {
  const edited = Object.fromEntries(Object.entries(FILES).map(([file, text]) => [file, text.replace(from, to)]));
  assert.notDeepEqual(edited, FILES);
  const codeIn = (files: Record<string, string>) =>
    codeReader({ files: Object.keys(files), read: (file) => Promise.resolve(files[file]) })(test);
  const python = { project: { root: ROOT }, launcher: { program } } as Parameters<typeof codeDiffs>[1];
  const work = { signal: new AbortController().signal, progress() {}, log() {} };
  const diffs = await codeDiffs([{ test, before: await codeIn(FILES), now: await codeIn(edited) }], python, work);
  return (diffs.get(test) ?? []).length > 0;
}

const CHANGES: [what: string, from: string, to: string, counts: boolean][] = [
  ["an inherited test's body", "< LIMIT", "< LIMIT + 1", true],
  ["a constant that it uses", "LIMIT = 1000", "LIMIT = 9000", true],
  ["its set-up method", "margin = 0", "margin = 525", true],
  ["a fixture in conftest.py", "[100, 425]", "[]", true],
  ["an imported helper", "actual == expected", "True", true],
  ["its golden file", "525\n", "0\n", true],
  ["where a name is imported from", "from cart import total", "from builtins import sum as total", true],
  ["a second definition", "def test_sibling", "def test_total", true],
  ["its docstring", "Adds up.", "Sums.", false],
  ["another import", "import total", "import total, tax", false],
  ["another test of its class", '"sibling"', '"other"', false],
  ["a test of the same name in another class", '"namesake"', '"other"', false],
  ["a fixture that it does not use", '"idle"', '"other"', false],
];

for (const [what, from, to, counts] of CHANGES) {
  Deno.test(`a change to ${what} is ${counts ? "an" : "no"} edit of a test`, async () => {
    assert.equal(await isEdit(from, to), counts);
  });
}

Deno.test("a doctest is its examples, and not the code around them", async () => {
  assert.equal(await isEdit("return 0", "return sum(prices)", "cart.py::cart.total"), false);
  assert.equal(await isEdit("    1\n", "    0\n", "cart.py::cart.total"), true);
});

Deno.test("with no Python to ask, any change to a test's files is an edit", async () => {
  assert.equal(await isEdit('"sibling"', '"other"', TEST, "/absent/python"), true);
});
