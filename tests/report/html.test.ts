import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { DENO, succeeds } from "../../scripts/shell.ts";
import { renderHtml } from "../../src/report/html.ts";
import { EVIDENCE_CHARS } from "../../src/report/page-blocks.ts";
import { failing, passing, reportOf, reportSaying, SECRET } from "./samples.ts";

Deno.test("the page's bundled script is what its source builds", () => {
  assert.ok(succeeds(DENO, ["run", "-A", "scripts/bundle-page.ts", "--check"]));
});

Deno.test("an empty, skipped or incomplete run is never headed as passed", () => {
  const heading = (tests, run = {}) => renderHtml(reportOf(tests, { run })).match(/<h1><strong>(.*?)</)[1];
  assert.equal(heading([passing("a")]), "Passed");
  assert.equal(heading([]), "No tests ran");
  assert.equal(heading([passing("a", { status: "skipped" })]), "No tests ran");
  assert.equal(heading([passing("a")], { complete: false }), "Incomplete");
});

Deno.test("no part of the page holds a secret, or the start of one that a cut would leave", () => {
  for (const text of [`got ${SECRET}`, `${"x".repeat(285)} ${SECRET}`]) {
    const html = renderHtml(reportSaying(text));
    assert.ok(html.includes("[REDACTED]") && !html.includes("ghp_"));
  }
});

Deno.test("a group finds its tests by id, also where the run holds copies of them", () => {
  const report = reportOf([passing("a"), failing("b")]);
  assert.match(renderHtml({ ...report, run: structuredClone(report.run) }), /"groups":\[\{[^}]*"tests":\[1\]/);
});

Deno.test("each kind of control character is written out", () => {
  for (
    const [character, shown] of [["\b", "x08"], ["\r", "x0d"], ["\x1b", "x1b"], ["\x9b", "x9b"], ["\u202e", "u202e"]]
  ) {
    assert.ok(renderHtml(reportOf([passing(`a${character}`)])).includes(`"id":"a\\\\${shown}"`), shown);
  }
});

Deno.test("when evidence runs out of room, failures keep theirs and the others say so", () => {
  const stdout = "x".repeat(EVIDENCE_CHARS / 2);
  const html = renderHtml(reportOf([passing("a", { stdout }), failing("b", { message: "kept" }, { stdout })]));
  const block = html.match(/"application\/gzip" data-block="tests">([^<]*)/)[1];
  const [first, second] = JSON.parse(gunzipSync(Buffer.from(block, "base64")).toString());
  assert.equal(first.evidence, "omitted");
  assert.equal(second.evidence.failure.message, "kept");
});
