// Bundles src/report/browser into the one script that every report page holds. With --check it only compares.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { fail, ROOT } from "./shell.ts";

const BUNDLE = path.join(ROOT, "src", "report", "page.bundle.js");

// Names are kept: the short ones depend on the whole text of every imported file, so any edit would change them all.
const script = execFileSync(
  path.join(ROOT, "node_modules", "bun", "bin", "bun.exe"),
  [
    "build",
    "--target=browser",
    "--format=iife",
    "--minify-whitespace",
    "--minify-syntax",
    "src/report/browser/main.ts",
  ],
  { cwd: ROOT, encoding: "utf8" },
);
if (/<\/script|<!--/i.test(script)) fail("The bundle holds text that would break the script element around it.");

const licence = readFileSync(path.join(ROOT, "node_modules", "diff", "LICENSE"), "utf8").trim();
const bundle = `// Made from src/report/browser by \`deno task page\`. Do not edit.
// deno-fmt-ignore-file
// deno-lint-ignore-file
/* It includes part of the diff package:\n\n${licence}\n*/\n${script}`.replaceAll("\r\n", "\n");

if (!process.argv.includes("--check")) writeFileSync(BUNDLE, bundle);
else if (readFileSync(BUNDLE, "utf8") !== bundle) fail("The page's script is out of date. Run `deno task page`.");
