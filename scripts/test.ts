// Prepares Python, compiles the binary that the end-to-end tests drive, and runs the tests. Arguments go to deno test.
import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { readTextOrNull } from "../src/system/files.ts";
import { prepareEnvironments } from "./python-environments.ts";
import { DENO, mustRun, ROOT, succeeds } from "./shell.ts";

await prepareEnvironments();
if (!process.env.TESTIMONY_BINARY) {
  const compiler = process.env.TESTIMONY_COMPILER;
  mustRun(DENO, ["run", "-A", "scripts/compile.ts", ...(compiler ? ["--with", compiler] : [])]);
}

const report = path.join(ROOT, "dist", "junit.xml");
await mkdir(path.dirname(report), { recursive: true });
await rm(report, { force: true });
const args = process.argv.slice(2);
const selection = args.some((arg) => arg.startsWith("tests")) ? args : [...args, "tests"];
const passed = succeeds(DENO, ["test", "-A", "--no-check", "--parallel", `--junit-path=${report}`, ...selection]);

// Counted without our own reader, so that a fault in it cannot hide a failing test.
const xml = await readTextOrNull(report) ?? "";
const count = (element: string): number => xml.match(new RegExp(`<${element}[ />]`, "g"))?.length ?? 0;
const skipped = count("skipped");
const failures = count("failure") + count("error");
const failed = passed ? failures : Math.max(failures, 1);
console.log(
  `${count("testcase") - failures - skipped} passed, ${failed} failed${skipped ? `, ${skipped} skipped` : ""}`,
);
process.exitCode = passed ? 0 : 1;
