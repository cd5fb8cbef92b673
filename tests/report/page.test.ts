import assert from "node:assert/strict";
import { renderHtml } from "../../src/report/html.ts";
import { showControls } from "../../src/system/terminal.ts";
import { browserTest } from "./browser.ts";
import { failing, HOSTILE, passing, reportOf, reportSaying, shopReport } from "./samples.ts";

const SHOP = renderHtml(shopReport());
const VIEWS = ["overview", "gate", "changes", "tests", "suites", "slowest", "history"];

function visit(page, hash: string) {
  return page.after(() => page.evaluate((hash) => location.hash = hash, hash));
}

browserTest("the report page", {
  async "opens on the verdict and the causes, with a diff, own frames and output"(open) {
    await using page = await open(SHOP);
    await page.ready();
    assert.deepEqual(await page.texts("h1"), ["Failed 3 of 156 tests failed, from 2 causes"]);
    assert.deepEqual(await page.texts(".group .title"), ["KeyError: 'IE'", "AssertionError: totals differ"]);
    assert.deepEqual(await page.texts(".place"), ["shop/cart.py:11 in tax", "tests/test_tax.py:9"]);
    assert.deepEqual(await page.texts(".expected mark, .actual mark"), ["775", "525"]);
    assert.ok(await page.getByText("pricing two mugs").isVisible());
  },

  async "names a test on each cause, shortens long paths, and cites no evidence where there is none"(open) {
    const frames = [{ file: `/${"builds/".repeat(12)}shop/src/cart.ts`, line: 7 }];
    const late = ["slow a", "slow b"].map((id) => failing(id, { message: "timed out" }));
    await using page = await open(renderHtml(reportOf([...late, failing("adds", { message: "no", frames })])));
    await page.ready();
    assert.deepEqual(await page.texts(".where"), ["slow a and 1 more", "…/shop/src/cart.ts:7 · adds"]);
    assert.equal(await page.getAttribute(".where [title]", "title"), `${frames[0].file}:7`);
    assert.deepEqual(await page.texts(".group .label"), []);
  },

  async "searches names and failure text, and filters by status"(open) {
    await using page = await open(SHOP);
    await page.ready();
    const names = () => page.texts("main .name");
    await page.after(() => page.getByRole("searchbox").fill("TAX.py"));
    assert.equal((await names()).length, 3);
    await page.after(() => page.click("#status-skipped"));
    assert.deepEqual(await names(), ["tests/test_tax.py::test_current"]);
    await page.after(() => page.getByRole("searchbox").fill("keyerror 99"));
    assert.deepEqual(await page.texts("#found"), ["No test matches."]);
    await page.after(() => page.click("#status-failed"));
    assert.deepEqual(await names(), ["tests/test_tax.py::test_rate[99]"]);
    await visit(page, "#tests?status=retried");
    assert.deepEqual(await names(), ["tests/test_export.py::test_webhook"]);
    await visit(page, "#suites");
    await page.after(() => page.getByText("tests/test_export.py").click());
    assert.equal((await names()).length, 2);
  },

  async "gives each test a link that opens it, and works by keyboard"(open) {
    await using page = await open(SHOP);
    await page.ready();
    await page.keyboard.press("/");
    await page.after(() => page.keyboard.insertText("test_rate"));
    for (const key of ["ArrowDown", "j"]) await page.keyboard.press(key);
    await page.after(() => page.keyboard.press("Enter"));
    await using again = await open(SHOP, { hash: new URL(page.url()).hash });
    await again.ready();
    assert.deepEqual(await again.texts("h2 .name"), ["tests/test_tax.py::test_rate[100]"]);
    await page.after(() => page.goBack());
    assert.equal(
      await page.evaluate(() => document.activeElement.querySelector(".name").textContent),
      "tests/test_tax.py::test_rate[100]",
    );
  },

  async "copies a failure as text"(open) {
    const html = renderHtml(reportOf([failing("a", { message: "no", traceback: "at a.js:1" })]));
    await using page = await open(html, { hash: "#test?id=a", permissions: ["clipboard-read", "clipboard-write"] });
    await page.getByText("Copy failure").click();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "a\n\nno\n\nat a.js:1");
  },

  async "shows the changes, the slowest tests and the history"(open) {
    await using page = await open(SHOP, { hash: "#changes" });
    await page.ready();
    assert.deepEqual(await page.texts("main h2"), [
      "Regressions3",
      "Were failing, now removed or skipped1",
      "Other changes1",
    ]);
    await visit(page, "#slowest");
    assert.equal((await page.texts("main .name"))[0], "tests/test_export.py::test_catalogue");
    await visit(page, "#history");
    assert.deepEqual(await page.texts(".grid .sign"), ["✓", "·", "✕", "↻"]);
    assert.ok(await page.getByText("2.4 s against a median of 800 ms").isVisible());
    await page.locator("canvas").nth(3).waitFor();
    await page.locator(".u-value", { hasText: "1.12 s" }).waitFor();
  },

  async "fits a phone, and follows or overrides the dark scheme"(open) {
    const html = renderHtml(reportSaying("unbroken".repeat(40)));
    await using page = await open(html, { viewport: { width: 360, height: 700 }, colorScheme: "dark", hash: "#test" });
    await page.ready();
    for (const view of [...VIEWS, `test?id=${"unbroken".repeat(40)}`]) {
      await visit(page, `#${view}`);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), view);
    }
    const scheme = () => page.evaluate(() => getComputedStyle(document.body).colorScheme);
    assert.equal(await scheme(), "dark");
    await page.getByLabel("Switch between light and dark").click();
    assert.equal(await scheme(), "light");
  },

  async "keeps hostile words as text in every view"(open) {
    const text = HOSTILE.join(" ");
    const shown = showControls(text);
    await using page = await open(renderHtml(reportSaying(text)), { hash: "#test" });
    await page.ready();
    for (const view of [...VIEWS, `test?${new URLSearchParams({ id: shown })}`]) {
      await visit(page, `#${view}`);
      assert.ok((await page.textContent("main")).includes(shown), view);
      assert.equal(await page.locator("img, h1, body script:not([data-block])").count(), 3, view);
    }
    assert.deepEqual(await page.texts(".transcript .prose, blockquote"), [shown, shown]);
    await page.getByText("Metrics").click();
    await page.locator("dd", { hasText: "0.0031" }).waitFor();
    assert.deepEqual(await page.texts(".call code"), [shown, shown]);
    assert.equal(await page.evaluate(() => globalThis.broken), undefined);
    assert.ok((await page.title()).includes(HOSTILE[2]));
  },

  async "holds 100,000 tests, and draws a hundred at a time"(open) {
    const tests = Array.from({ length: 100_000 }, (_, index) => passing(`tests/test_é.py::test_${index}`));
    const html = renderHtml(reportOf([...tests, failing("last", { message: "the needle" })]));
    assert.ok(html.length < 2_000_000);
    await using page = await open(html, { hash: "#tests" });
    await page.ready();
    assert.equal(await page.locator("main .row").count(), 100);
    await page.getByText("Show more (99,901 left)").click();
    assert.equal(await page.locator("main .row").count(), 200);
    await page.after(() => page.getByRole("searchbox").fill("test_99999"));
    assert.deepEqual(await page.texts("main .name"), ["tests/test_é.py::test_99999"]);
  },

  async "shows no green for an incomplete run"(open) {
    const isGreen = async (complete: boolean) => {
      await using page = await open(renderHtml(reportOf([passing("a")], { run: { complete } })));
      await page.ready();
      return await page.evaluate(() =>
        [...document.querySelectorAll("header, header *")].flatMap((element) => {
          const { color, backgroundColor } = getComputedStyle(element);
          return [color, backgroundColor].map((value) => value.match(/[\d.]+/g).map(Number));
        }).some(([red, green, blue]) => green > red && green > blue)
      );
    };
    assert.deepEqual([await isGreen(true), await isGreen(false)], [true, false]);
  },

  async "states the verdict and the causes where scripts are blocked"(open) {
    await using page = await open(SHOP, { javaScriptEnabled: false });
    assert.match(await page.innerText("body"), /3 of 156 tests failed[^]*KeyError: 'IE' at shop\/cart.py:11/);
  },
});
