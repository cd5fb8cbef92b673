import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { marked } from "marked";
import { code, prose } from "../../src/report/markdown-text.ts";
import { MARKDOWN_BYTES, renderMarkdown } from "../../src/report/markdown.ts";
import { safeLine } from "../../src/report/safe-text.ts";
import { failing, HOSTILE, passing, reportOf, reportSaying, SECRET, shopReport } from "./samples.ts";

/** The elements that a GFM parser makes, in order. */
function elementsOf(markdown: string) {
  return marked.parse(markdown, { gfm: true }).match(/<[^>]*>/g);
}

function textOf(tokens): string {
  return tokens.map((token) => token.tokens ? textOf(token.tokens) : token.text).join("").replaceAll("\u2060", "");
}

Deno.test("the summary gives the verdict, each cause with its diff, and the changes", () => {
  const markdown = renderMarkdown(shopReport());
  assert.match(markdown, /^## ❌ Failed: 3 of 156 tests failed, from 2 causes\n/);
  assert.match(markdown, /#### `KeyError: 'IE'`\n\n2 tests at `shop\/cart.py:11`/);
  assert.match(markdown, /```diff\n.*\n- total 775\n\+ total 525\n```/);
  assert.match(markdown, /removed or skipped \(1\)\*\*\n\n- `tests\/test_old.py::test_refund`: failed → not listed/);
  assert.doesNotMatch(markdown, /Left out/);
});

Deno.test("an incomplete or empty run gets no tick", () => {
  assert.match(renderMarkdown(reportOf([passing("a")], { run: { complete: false } })), /^## ⚠️ Incomplete/);
  assert.match(renderMarkdown(reportOf([])), /^## ⚠️ No tests ran/);
});

Deno.test("a passing run that the gate blocks is headed by the gate", () => {
  const gate = { exit_code: 1, summary: "A failing test was removed.", decisions: [] };
  assert.match(renderMarkdown(reportOf([passing("a")], { gate })), /^## ❌ Gate blocked: 1 test passed/);
});

Deno.test("hostile words add no element to the summary", () => {
  for (const text of HOSTILE) {
    const harmless = text.replace(/[^\n]/g, "x");
    assert.deepEqual(
      elementsOf(renderMarkdown(reportSaying(text))),
      elementsOf(renderMarkdown(reportSaying(harmless))),
    );
  }
  const markdown = renderMarkdown(reportSaying(HOSTILE.join(" ")));
  assert.ok(!markdown.includes("\x1b"));
  assert.doesNotMatch(markdown, /^\s*::error|##\[/m);
  assert.doesNotMatch(prose("@someone #12 :tada:"), /@s|#1|:t/);
});

Deno.test("any text reads back from its code span and from its prose", async () => {
  const pieces = [..."`*_[]()<>|~&\\#-+=!.:@ $1a", "www.", "http://", "&amp;", "a@b.co", "\n"];
  const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 }).filter((text) =>
    text.trim() !== "" && !text.includes("##[")
  );
  await fc.assert(
    fc.property(texts, (text) => {
      assert.deepEqual(elementsOf(code(text)), ["<p>", "<code>", "</code>", "</p>"]);
      assert.deepEqual(elementsOf(prose(text)), ["<p>", "</p>"]);
      for (const written of [code(text), prose(text)]) assert.equal(textOf(marked.lexer(written)), safeLine(text));
    }),
    { seed: 7, numRuns: 2000 },
  );
});

Deno.test("the summary holds no secret", () => {
  for (const text of [`got ${SECRET}`, `${"x".repeat(285)} ${SECRET}`]) {
    assert.ok(!renderMarkdown(reportSaying(text)).includes("ghp_"));
  }
});

Deno.test("the summary always fits, and accounts for every failing test", async () => {
  const kinds = [
    "regression",
    "added_failing",
    "silenced",
    "cause_changed",
    "still_failing",
    "unknown",
    "fix",
    "removed",
    "added",
    "other",
  ];
  const filler = fc.tuple(fc.constantFrom("a", "`", "語", "😀", "\x01", "*", "x\n"), fc.nat(900));
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 700 }), filler, (causes, [unit, length]) => {
      const text = unit.repeat(length);
      const tests = Array.from({ length: causes * 2 }, (_, index) => {
        const frames = [{ file: `f${index >> 1}${text}`, line: 1 }];
        return failing(`${index}${text}`, { message: text, traceback: text, actual: text, expected: "", frames });
      });
      const { history, gate } = reportSaying(text);
      const listed = tests.map(({ id }, index) => ({ test: id, kind: kinds[index % 10], before: null, after: null }));
      const decisions = listed.map(({ test }, index) => ({
        test,
        blocks: index % 2 === 0,
        reason: text,
        evidence: [],
      }));
      const warnings = Array(50).fill(text);
      const changes = { base: text, warnings, tests: listed };
      const markdown = renderMarkdown(
        reportOf(tests, { run: { warnings }, history, changes, gate: { ...gate, decisions } }),
      );
      assert.ok(Buffer.byteLength(markdown) <= MARKDOWN_BYTES);
      const counts = [...markdown.matchAll(/(\d+) tests at |with ([\d,]+) failing tests/g)];
      assert.equal(
        counts.reduce((sum, [, shown, left]) => sum + Number((shown ?? left).replace(",", "")), 0),
        tests.length,
      );
    }),
    { seed: 7, numRuns: 25 },
  );
});
