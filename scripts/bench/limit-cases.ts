import { LIMITS } from "../../src/model/limits.ts";
import { reportTargets } from "../fuzz/report-targets.ts";

export interface Case {
  name: string;
  content(): Iterable<string>;
  /** What the binary must print. */
  expect: RegExp;
  command?: string[];
  file?: string;
  /** The file is padded with zeros to this size. */
  size?: number;
  /** The input is a folder with so many of the file. */
  copies?: number;
  /** The most memory that it may take. */
  mebibytes?: number;
}

type Item = (index: number) => string;

const { streamedBytes, documentBytes, testsPerRun, filesPerRun, nesting } = LIMITS;
const LONG_LINE = 10_000_000;
const OUTPUT = "a line that the test printed while it ran ... ".repeat(100);
const FAILED = /^FAILED/;
const VALID = /^VALID/;
const FAILING_CASE = '<testcase name="last"><failure message="no"/></testcase></testsuite>';

function repeated(head: string, item: Item, count: number, tail = ""): Case["content"] {
  return function* () {
    yield head;
    for (let index = 0; index < count; index++) yield item(index);
    yield tail;
  };
}

/** As many items as stay under `bytes`. */
function filling(bytes: number, head: string, item: Item, tail = ""): Case["content"] {
  return repeated(head, item, Math.floor((bytes - 1000) / item(10_000_000).length), tail);
}

const loudCase: Item = (index) => `<testcase name="t${index}"><system-out>${OUTPUT}</system-out></testcase>\n`;
const quietCase: Item = (index) => `<testcase name="t${index}"/>\n`;
const goEvent = (Action: string, Test?: string, Output?: string): string =>
  `${JSON.stringify({ Action, Package: "shop", Test, Output })}\n`;
const tomlRow: Item = (index) => `[[row]]\nid = ${index}\ntags = ["gift"]\n`;
const row: Item = (index) => `{"id": ${index}, "total": 7.75, "tags": ["gift", "fragile"], "note": null}`;

function fixture(name: string, extension: string, content: Case["content"], expect: RegExp): Case {
  return { name, content, expect, command: ["fixture"], file: `data.${extension}` };
}

function under(name: string, content: Case["content"], expect = FAILED): Case {
  return { name: `under: ${name}`, content, expect };
}

function over(name: string, content: Case["content"], expect: RegExp, more?: Partial<Case>): Case {
  return { name: `over: ${name}`, content, expect, ...more };
}

export function limitCases(): Case[] {
  const opening = (text: string): Case["content"] => () => [text, " ".repeat(1 << 16)];
  const deep = (open: string): Case["content"] => () => [open.repeat(nesting * 1000)];
  const aliases: Item = (index) => `a${index + 1}: &a${index + 1} [${Array(9).fill(`*a${index}`)}]\n`;
  const nunitCase: Item = (index) =>
    `<test-case name="t${index}" fullname="Shop.Cart.t${index}" result="Passed" duration="0.01"><output>${
      OUTPUT.slice(0, 200)
    }</output></test-case>\n`;
  const ctrfTest: Item = (index) =>
    `{"name": "t${index}", "status": "passed", "duration": 1, "stdout": ["${OUTPUT.slice(0, 200)}"]},\n`;
  const goTest: Item = (index) =>
    goEvent("run", `T${index}`) + goEvent("output", `T${index}`, OUTPUT) + goEvent("pass", `T${index}`);
  const jvmCase = (index: number, content: string): string =>
    `<testcase classname="shop.Cart${index >> 6}Test" name="t${index}" time="0.01">${content}</testcase>\n`;
  const stack = (frames: number): string =>
    `<failure message="no" type="java.lang.Error">java.lang.Error: no${
      "\n\tat shop.orders.checkout.Cart.totalOfAllLines(Cart.java:14)".repeat(frames)
    }</failure>`;
  const gibibyte = (name: string, content: (index: number) => string): Case => ({
    ...under(
      `JUnit of 1 GiB, ${name}`,
      filling(streamedBytes / 2, "<testsuite>", (index) => jvmCase(index, content(index)), FAILING_CASE),
    ),
    mebibytes: 1536,
  });
  const pytestStart =
    "=== test session starts ===\ncollected 1 item\n\n=== FAILURES ===\n___ test_a ___\n--- Captured stdout call ---\n";
  return [
    over("JUnit of 2 GiB", opening("<testsuite>"), /2 GiB/, { size: streamedBytes + 1 }),
    over("TAP of 2 GiB", opening("TAP version 14\n"), /2 GiB/, { size: streamedBytes + 1 }),
    over("NUnit of 256 MiB", opening("<test-run>"), /256 MiB/, { size: documentBytes + 1 }),
    over("JSON of 256 MiB", filling(documentBytes * 1.1, '{"results": {"tests": [', ctrfTest), /256 MiB/),
    { ...fixture("over: fixture of 256 MiB", "json", opening("["), /256 MiB/), size: documentBytes + 1 },
    over("one line of 256 MiB", filling(documentBytes * 1.1, "TAP version 14\n", () => OUTPUT), /256 MiB/),
    over("2,000,000 tests", repeated("<testsuite>", quietCase, testsPerRun, FAILING_CASE), /2,000,000 tests/),
    over("50,000 files", () => ["<testsuite/>"], /50,000/, { copies: filesPerRun + 1, file: "junit.xml" }),
    over("nesting of XML", deep("<testsuite>"), /200 levels/),
    over("nesting of JSON", deep('{"suites":'), /200 levels/),
    over("nesting of TAP", repeated("1..1\n", (index) => `${"    ".repeat(index)}ok 1\n`, 999), /200 levels/),
    over("entities", () => ['<!DOCTYPE x [<!ENTITY a "b">]><testsuite name="&a;"/>'], /entity declarations/),
    fixture("over: nesting of YAML", "yaml", deep("["), /200 levels/),
    fixture("over: YAML aliases", "yaml", repeated("a0: &a0 [1]\n", aliases, 30), /aliases/),
    fixture(
      "over: YAML in brackets",
      "yaml",
      filling(documentBytes, "[", (index) => `${row(index)},\n`, "]"),
      /tokens/,
    ),
    fixture("over: 10,000,000 TOML values", "toml", repeated("", tomlRow, 2_000_001), /10,000,000 values/),
    fixture(
      "over: 30,000,000 items",
      "json",
      repeated("[", () => "1,".repeat(1000), 130_000, "1]"),
      /30,000,000 items/,
    ),
    under("JUnit of 2 GiB", filling(streamedBytes, "<testsuite>", loudCase, FAILING_CASE), /^FAILED[^]*dropped/),
    gibibyte("many tests", (index) => index % 20 ? `<system-out>${OUTPUT.slice(0, 600)}</system-out>` : stack(10)),
    gibibyte("loud failures", () => `${stack(10)}<system-out>${OUTPUT.repeat(10)}</system-out>`),
    under("Go of 2 GiB", filling(streamedBytes, "", goTest, goEvent("fail"))),
    under(
      "pytest log of 2 GiB",
      filling(streamedBytes, pytestStart, () => `${OUTPUT}\n`, "=== 1 failed in 1.00s ===\n"),
    ),
    under(
      "one field of 1 GiB",
      filling(
        streamedBytes / 2,
        "<testsuite><testcase name='a'><failure>",
        () => `${OUTPUT}\n`,
        "</failure></testcase></testsuite>",
      ),
    ),
    under("2,000,000 tests", repeated("<testsuite>", quietCase, testsPerRun - 1, FAILING_CASE)),
    { ...under("50,000 files", () => [`<testsuite>${FAILING_CASE}`]), copies: filesPerRun, file: "junit.xml" },
    under(
      "NUnit of 256 MiB",
      filling(documentBytes, "<test-run>", nunitCase, '<test-case result="Failed"/></test-run>'),
    ),
    under(
      "CTRF of 256 MiB",
      filling(
        documentBytes,
        '{"reportFormat": "CTRF", "results": {"summary": {}, "tests": [',
        ctrfTest,
        '{"name": "last", "status": "failed"}]}}',
      ),
    ),
    fixture(
      "under: JSON fixture of 256 MiB",
      "json",
      filling(documentBytes, "[", (index) => `${row(index)},\n`, "0]"),
      VALID,
    ),
    fixture(
      "over: 1,000,000 unlike records",
      "json",
      filling(documentBytes, "[", (index) => `{"k${index}": 1},`, "0]"),
      /1,000,000 unlike/,
    ),
    fixture(
      "over: 5,000,000 keys",
      "json",
      filling(documentBytes, "{", (index) => `"${index}":1,`, '"":0}'),
      /5,000,000 keys/,
    ),
    fixture(
      "under: 10,000,000 TOML values",
      "toml",
      repeated("", tomlRow, 2_000_000),
      VALID,
    ),
    fixture(
      "under: YAML fixture of 16 MiB",
      "yaml",
      filling(documentBytes / 16, "", (index) => `- ${row(index)}\n`),
      VALID,
    ),
  ];
}

/** In a failing sample of each format, the failure's own words and then a test's name run on for 10 MB. */
export async function longLineCases(): Promise<Case[]> {
  const places = { failure: /Error|[Ee]xpected|got |fail(?=")/, name: /test_(?=[a-z]+\b)|[Aa]dds|TestA/ };
  const fillers = { letters: "a", spaces: " ", "mixed": "a.py:1: (at 0x1 == 'b' [c] " };
  return (await reportTargets()).flatMap(({ name, cuts }) =>
    Object.entries(places).flatMap(([place, pattern]) => {
      const sample = cuts?.samples.find((text) => pattern.test(text));
      if (!sample) return [];
      return Object.entries(fillers).map(([kind, filler]): Case => ({
        name: `long line: ${name}, ${kind} in a ${place}`,
        content() {
          let left = 2;
          const long = filler.repeat(LONG_LINE / filler.length);
          return [sample.replace(new RegExp(pattern, "g"), (found) => left-- > 0 ? `${found}${long}z` : found)];
        },
        expect: /^(?:FAILED|INCOMPLETE)|input: /,
      }));
    })
  );
}
