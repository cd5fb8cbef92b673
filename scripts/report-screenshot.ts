// Remakes docs/report.png: real pytest runs of a sample shop go into a ledger, and a careless change is reported.
// Give a folder to keep the shop, its ledger and its page. Compile first.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { withTemporaryFolder } from "../src/system/files.ts";
import { launchChromium } from "./chromium.ts";
import { prepareEnvironment, pythonOf } from "./python-environments.ts";
import { mustRun, ROOT, succeeds } from "./shell.ts";

const BINARY = path.join(ROOT, "dist", "testimony");
const RUNS_ON_MAIN = 20;
const DAY_MS = 86_400_000;
const CARELESS_CHANGE: [file: string, before: string, after: string][] = [
  ["shop/rates.py", '"IE"', '"IRL"'],
  ["shop/cart.py", ">= 5000", "> 5000"],
];

function makeReport(cwd: string): string {
  const options = { cwd, stdio: "ignore" } as const;
  const git = (...args: string[]): void =>
    mustRun("git", ["-c", "user.name=sample", "-c", "user.email=sample@example.invalid", ...args], options);

  function commitAndTest(run: number, variables: Record<string, string> = {}): void {
    git("commit", "--all", "--allow-empty", "--message", `Change ${run}`);
    const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1", RUN: String(run), ...variables };
    succeeds(pythonOf("pytest9"), ["-m", "pytest", "-vv", "--junitxml=junit.xml"], { ...options, env });
    const at = new Date(Date.now() - (RUNS_ON_MAIN + 1 - run) * DAY_MS).toISOString();
    const labels = ["--id", `ci-${run}`, "--project", "storefront", "--at", at];
    mustRun(BINARY, ["ledger", "import", "junit.xml", ...labels], options);
  }

  cpSync(path.join(ROOT, "fixtures", "broken", "storefront"), cwd, { recursive: true });
  git("init", "--initial-branch=main");
  git("add", ".");
  for (let run = 1; run <= RUNS_ON_MAIN; run++) commitAndTest(run);
  git("switch", "--create", "country-codes");
  for (const [file, before, after] of CARELESS_CHANGE) {
    writeFileSync(path.join(cwd, file), readFileSync(path.join(cwd, file), "utf8").replace(before, after));
  }
  commitAndTest(RUNS_ON_MAIN + 1, { SLOW_EXPORT: "1" });
  mustRun(BINARY, ["report", `ledger:ci-${RUNS_ON_MAIN + 1}`, "--html", "report.html"], { cwd });
  return path.join(cwd, "report.html");
}

async function photograph(folder: string): Promise<void> {
  const report = makeReport(folder);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 960 } });
    await page.goto(pathToFileURL(report).href);
    await page.waitForSelector(".group");
    await page.screenshot({ path: path.join(ROOT, "docs", "report.png") });
  } finally {
    await browser.close();
  }
}

await prepareEnvironment("pytest9");
const [keptFolder] = process.argv.slice(2);
await (keptFolder ? photograph(path.resolve(keptFolder)) : withTemporaryFolder(photograph));
