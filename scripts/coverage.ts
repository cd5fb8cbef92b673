// Runs the tests with the program started from source under Deno, so that the end-to-end tests count too.
// Arguments go to deno test.
import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { writeSourceLauncher } from "./from-source.ts";
import { DENO, mustRun, ROOT, succeeds } from "./shell.ts";

const FOLDER = path.join(ROOT, "dist", "coverage");
const collect = `--coverage=${FOLDER}`;

await rm(FOLDER, { recursive: true, force: true });
await mkdir(FOLDER, { recursive: true });
const env = { ...process.env, TESTIMONY_BINARY: await writeSourceLauncher(FOLDER, [collect]) };
const testArgs = [collect, "--coverage-raw-data-only", ...process.argv.slice(2)];
const passed = succeeds(DENO, ["run", "-A", "scripts/test.ts", ...testArgs], { env });

const report = [
  "coverage",
  `--include=^${pathToFileURL(path.join(ROOT, "src")).href.replace(/[.+()$]/g, "\\$&")}/`,
  FOLDER,
];
mustRun(DENO, report);
mustRun(DENO, [...report, "--html"]);
process.exitCode = passed ? 0 : 1;
