// Times opening and searching a report page in Chromium. Usage: report.ts [--tests N]. Compile first.
import { statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { launchChromium } from "../chromium.ts";
import { mustRun, ROOT } from "../shell.ts";
import { junit, save } from "./peers/inputs.ts";
import { medians, type Sample } from "./peers/measure.ts";

const ROUNDS = 5;
const count = Number(parseArgs({ options: { tests: { type: "string", default: "100000" } } }).values.tests);

async function timed(work: () => Promise<unknown>): Promise<Sample> {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

await withTemporaryFolder(async (cwd) => {
  const file = path.join(cwd, "report.html");
  await save(cwd, "junit.xml", junit(count));
  mustRun(path.join(ROOT, "dist", "testimony"), ["report", "junit.xml", "--html", file], { cwd, stdio: "ignore" });

  const browser = await launchChromium();
  const page = await browser.newPage();
  async function open(): Promise<Sample> {
    await page.goto("about:blank");
    return await timed(() => page.goto(pathToFileURL(file).href).then(() => page.waitForSelector(".group")));
  }
  const search = (): Promise<Sample> =>
    timed(() => page.fill("input", `order-${count - 1}]`).then(() => page.waitForSelector("#found")));
  const [opened, searched] = await medians([open, search], ROUNDS).finally(() => browser.close());
  const kib = Math.round(statSync(file).size / 1024);
  console.log(
    `${count} tests, ${kib} KiB: open ${opened?.ms.toFixed(0)} ms, first search ${searched?.ms.toFixed(0)} ms`,
  );
});
