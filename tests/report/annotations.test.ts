import assert from "node:assert/strict";
import { MAX_ANNOTATIONS, renderAnnotations } from "../../src/report/annotations.ts";
import { readExcerpts } from "../../src/report/excerpts.ts";
import { openRepository } from "../../src/report/repository.ts";
import { makeFolder } from "../support/folder.ts";
import { failing, HOSTILE, passing, reportOf, reportSaying, SECRET } from "./samples.ts";

/** Reads a line by the rules of GitHub's runner. */
function parseCommand(line: string) {
  assert.doesNotMatch(line, /[\r\n]/);
  const [, level, properties, data] = line.match(/^::(\w+) (.*?)::(.*)$/s);
  const decode = (text: string, codes: RegExp) => text.replace(codes, decodeURIComponent);
  const pairs = properties.split(",").map((pair) => pair.match(/^(file|line|title)=(.*)$/s).slice(1));
  return {
    level,
    ...Object.fromEntries(pairs.map(([name, value]) => [name, decode(value, /%(0D|0A|3A|2C|25)/g)])),
    message: decode(data, /%(0D|0A|25)/g),
  };
}

function makeRepository(files) {
  const folder = makeFolder(files);
  folder.git("init", "-q");
  folder.git("add", ".");
  return folder;
}

async function annotate(report, cwd: string) {
  return renderAnnotations(report, await openRepository({ cwd, projectRoot: report.run.root })).map(parseCommand);
}

function failingAt(file: string, line = 7, fields = {}) {
  return failing(`${file} ${line}`, { message: "no", frames: [{ file, line }] }, fields);
}

Deno.test("an annotation names its file from the top of the repository", async () => {
  const java = "api/src/test/java/com/shop/CartTest.java";
  using folder = makeRepository({ "py/shop/cart.py": "", [java]: "", "go/cart/a_test.go": "", "go/tax/a_test.go": "" });
  const fileOf = async (test, run = {}) => (await annotate(reportOf([test], { run }), folder.path("py")))[0].file;
  assert.equal(await fileOf(failingAt("shop/cart.py")), "py/shop/cart.py");
  assert.equal(await fileOf(failingAt(folder.path("py/shop/cart.py"))), "py/shop/cart.py");
  assert.equal(await fileOf(failingAt("/builds/team/py/shop/cart.py")), "py/shop/cart.py");
  assert.equal(await fileOf(failingAt("D:\\a\\shop\\cart.py"), { root: "D:\\a" }), "py/shop/cart.py");
  assert.equal(await fileOf(failingAt("com/shop/CartTest.java")), java);
  assert.equal(await fileOf(failingAt("a_test.go", 7, { class_name: "example.invalid/shop/tax" })), "go/tax/a_test.go");
  assert.equal(await fileOf(failingAt("/usr/lib/other.py")), undefined);
  assert.equal(await fileOf(failingAt("../../outside.py")), undefined);
});

Deno.test("an annotation is at the deepest own frame, or else at the test", async () => {
  using folder = makeRepository({ "tests/test_a.py": "", "shop.py": "" });
  const frames = [{ file: "tests/test_a.py", line: 4 }, { file: "shop.py", line: 9 }, {
    file: "x.py",
    line: 1,
    library: true,
  }];
  const failure = { error_type: "AssertionError", message: "differs", expected: "1", actual: "2", frames };
  const tests = [
    failing("one", failure),
    failing("two", failure),
    failing("tests/test_a.py::test_b", {}, { line: 20 }),
  ];
  const [shared, bare] = await annotate(reportOf(tests), folder.root);
  assert.deepEqual(shared, {
    level: "error",
    file: "shop.py",
    line: "9",
    title: "one and 1 other test",
    message: "AssertionError: differs\nexpected: 1\nactual: 2\nalso: two",
  });
  assert.deepEqual([bare.file, bare.line], ["tests/test_a.py", "20"]);
});

Deno.test("hostile words and secrets stay inside their one command, as text", async () => {
  using folder = makeFolder();
  for (const text of [...HOSTILE, SECRET]) {
    const commands = await annotate(reportSaying(text), folder.root);
    assert.deepEqual(commands.map(({ level }) => level), ["error", "error"]);
    assert.doesNotMatch(JSON.stringify(commands), /ghp_|\\u001b|##\[/);
  }
  const [{ title, message }] = await annotate(reportOf([failing("a::b, %0A", { message: "c%25\nd" })]), folder.root);
  assert.deepEqual([title, message], ["a::b, %0A", "c%25\nd"]);
});

Deno.test("a run that proves nothing is an error, and a failure that the gate excuses is a warning", async () => {
  using folder = makeFolder();
  const levels = async (report) => (await annotate(report, folder.root)).map(({ level, title }) => `${level} ${title}`);
  assert.deepEqual(await levels(reportOf([passing("a")])), []);
  assert.deepEqual(await levels(reportOf([])), ["error No tests ran"]);
  assert.deepEqual(await levels(reportOf([passing("a")], { run: { complete: false } })), ["error Incomplete"]);
  const gate = { exit_code: 0, summary: "", decisions: [{ test: "a", blocks: false, reason: "", evidence: [] }] };
  assert.deepEqual(await levels(reportOf([failing("a")], { gate })), ["warning a"]);
});

Deno.test("annotations stop at GitHub's limit and count the rest", async () => {
  using folder = makeFolder();
  const commands = await annotate(
    reportOf(Array.from({ length: 80 }, (_, index) => failingAt(`f${index}.py`))),
    folder.root,
  );
  assert.equal(commands.length, MAX_ANNOTATIONS);
  assert.match(commands.at(-1).message, /80 places. This step's log has 49 /);
});

Deno.test("source is quoted from the right namesake, redacted, and never from outside the code", async () => {
  using folder = makeRepository({ "cart/a_test.go": "cart()", "tax/a_test.go": `tax("${SECRET}")`, ".env": "HOST=db" });
  const tests = ["cart", "tax"].map((name) => failingAt("a_test.go", 1, { id: name, class_name: `shop/${name}` }));
  const { groups } = reportOf([...tests, failingAt(".env", 1), failingAt("a_test.go", 1)]);
  const excerpts = await readExcerpts(groups, await openRepository({ cwd: folder.root }));
  assert.deepEqual(Object.fromEntries(excerpts), {
    cart: [{ line: 1, text: "cart()" }],
    tax: [{ line: 1, text: 'tax("[REDACTED]")' }],
  });
});
