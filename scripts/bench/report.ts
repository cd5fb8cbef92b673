// Times `report --html` and its page. Usage: report.ts [--tests N] [--allure PATH_TO_ALLURE_3]. Compile first.
import { statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { withTemporaryFolder, writeAtomically } from "../../src/system/files.ts";
import { launchChromium } from "../chromium.ts";
import { mustRun, ROOT } from "../shell.ts";

const ROUNDS = 5;
const FAILING_ONE_IN = 50;
const { values } = parseArgs({ options: { tests: { type: "string", default: "10000" }, allure: { type: "string" } } });
const count = Number(values.tests);

function* junit(): Generator<string> {
  yield `<testsuites><testsuite name="pytest" tests="${count}" failures="${Math.ceil(count / FAILING_ONE_IN)}">`;
  for (let index = 0; index < count; index++) {
    const module = `test_module_${Math.floor(index / 200)}`;
    const failure = `<failure message="assert ${index} == 1">def test_case():\n&gt;   assert total() == 1\n` +
      `E   assert ${index} == 1\n\ntests/${module}.py:12: AssertionError</failure>`;
    yield `<testcase classname="tests.${module}" name="test_case[${index}]" time="${index % 997 / 1000}">` +
      `${index % FAILING_ONE_IN === 0 ? failure : ""}</testcase>\n`;
  }
  yield "</testsuite></testsuites>";
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The jobs take turns, so that a busy machine slows them alike. */
async function printMedians(jobs: Map<string, () => Promise<number>>): Promise<void> {
  const times = new Map([...jobs.keys()].map((name): [string, number[]] => [name, []]));
  for (let round = 0; round < ROUNDS; round++) for (const [name, job] of jobs) times.get(name)?.push(await job());
  for (const [name, all] of times) console.log(`${name}: ${all.sort((a, b) => a - b)[ROUNDS >> 1]?.toFixed(0)} ms`);
}

await withTemporaryFolder(async (cwd) => {
  await writeAtomically(path.join(cwd, "results", "junit.xml"), junit());
  const command = (file: string, ...args: string[]) => (): Promise<number> =>
    timed(() => mustRun(file, args, { cwd, stdio: "ignore" }));
  const writers = new Map([[
    "testimony",
    command(path.join(ROOT, "dist", "testimony"), "report", "results", "--html", "r.html"),
  ]]);
  if (values.allure) writers.set("allure", command(path.resolve(values.allure), "awesome", "results", "--single-file"));
  await printMedians(writers);
  console.log(`page: ${(statSync(path.join(cwd, "r.html")).size / 1024).toFixed(0)} KiB`);

  const browser = await launchChromium();
  const page = await browser.newPage();
  async function open(): Promise<number> {
    await page.goto("about:blank");
    return await timed(async () => {
      await page.goto(pathToFileURL(path.join(cwd, "r.html")).href);
      await page.waitForSelector(".group");
    });
  }
  const search = (): Promise<number> =>
    timed(async () => {
      await page.fill("input", `case[${count - 1}]`);
      await page.waitForSelector("#found");
    });
  await printMedians(new Map([["open", open], ["first search", search]])).finally(() => browser.close());
});
