import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { CHROMIUM, launchChromium } from "../../scripts/chromium.ts";
import { makeFolder } from "../support/folder.ts";

/** Opens a page from a file. Closing it fails on any console error, and on any request but that for the file. */
async function openPage(browser, html: string, { hash = "", ...options } = {}) {
  const folder = makeFolder({ "report.html": html });
  const url = pathToFileURL(folder.path("report.html")).href;
  const page = await browser.newPage(options);
  const faults = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().split("#")[0] === url || faults.push(`asked for ${request.url()}`));
  await page.goto(url + hash);
  return Object.assign(page, {
    texts: (selector: string) => page.locator(selector).allTextContents(),
    ready: () => page.waitForSelector("nav input", { state: "attached" }),
    /** Does something that changes the address, and waits until the view has followed. */
    async after(action: () => Promise<unknown>) {
      await page.evaluate(() => {
        globalThis.followed = new Promise((resolve) => addEventListener("hashchange", () => resolve(), { once: true }));
      });
      await action();
      await page.evaluate(() => globalThis.followed);
    },
    async [Symbol.asyncDispose]() {
      await page.close();
      folder[Symbol.dispose]();
      assert.deepEqual(faults, []);
    },
  });
}

/** One test with a step for each case, so that they share a browser. Without Chromium it is skipped. */
export function browserTest(name: string, cases) {
  Deno.test({ name, ignore: !CHROMIUM, sanitizeOps: false, sanitizeResources: false }, async (t) => {
    const browser = await launchChromium();
    try {
      for (const [title, run] of Object.entries(cases)) {
        await t.step(title, () => run((html, options) => openPage(browser, html, options)));
      }
    } finally {
      await browser.close();
    }
  });
}
