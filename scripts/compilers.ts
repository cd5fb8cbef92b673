import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { withTemporaryFolder } from "../src/system/files.ts";
import { NPM_OS, type Platform } from "./platforms.ts";
import { DENO, fail, mustRun, ROOT } from "./shell.ts";

export type Compiler = "deno" | "bun";

export interface Build {
  output: string;
  /** By default, this machine's. */
  target?: Platform;
}

export const BUN_VERSION: string = manifest.imports.bun.replace("npm:bun@", "");

/** How the released binary runs. Whatever stands in for it under `deno run` takes the same flags. */
export const DENO_FLAGS: string[] = [
  "-A",
  // With node_modules, `deno compile` embeds every installed package, and `deno run` checks them all at each start.
  "--node-modules-dir=none",
  // A smaller nursery saves 45 MB at no cost in time. The default heap may be too small for the largest runs.
  "--v8-flags=--max-semi-space-size=8,--max-old-space-size=8192",
];

export const DENO_COMPILE: string[] = ["compile", ...DENO_FLAGS, "--no-check", "--exclude-unused-npm"];

// By default a Bun binary loads .env and bunfig.toml from the user's project.
const BUN_COMPILE = [
  "build",
  "--compile",
  "--bytecode",
  "--format=esm",
  "--minify",
  "--splitting",
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Bun's makers publish the runtime for each platform as an npm package. */
function installBunRuntime({ os, cpu, bun }: Platform, folder: string): string {
  const config = { nodeModulesDir: "auto", imports: { runtime: `npm:@oven/${bun}@${BUN_VERSION}` } };
  writeFileSync(path.join(folder, "deno.json"), JSON.stringify(config));
  mustRun(DENO, ["install", "--quiet", "--os", NPM_OS[os], "--arch", cpu], { cwd: folder });
  return path.join(folder, "node_modules", "@oven", bun, "bin", os === "windows" ? "bun.exe" : "bun");
}

function compileWithBun({ output, target }: Build): Promise<void> {
  mustRun(DENO, ["install", "--frozen", "--quiet"]);
  const bun = path.join(ROOT, "node_modules", "bun", "bin", "bun.exe");
  return withTemporaryFolder((folder) => {
    const platform = target
      ? [`--target=${target.bun}`, `--compile-executable-path=${installBunRuntime(target, folder)}`]
      : [];
    mustRun(bun, [...BUN_COMPILE, ...platform, "--outfile", output, "main.ts"], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    return Promise.resolve();
  });
}

/** False where Deno could not download the runtime that it embeds. Any other failure ends the script. */
function compileWithDeno({ output, target }: Build): boolean {
  const args = [...DENO_COMPILE, ...(target ? ["--target", target.deno] : []), "-o", output, "main.ts"];
  const { status, stderr } = spawnSync(DENO, args, { cwd: ROOT, encoding: "utf8" });
  if (status === 0) return true;
  return /denort/i.test(stderr) ? false : fail(stderr);
}

/** Builds one binary and returns the compiler that made it. With no choice made, Bun stands in where Deno cannot. */
export async function compile(build: Build, choice?: string): Promise<Compiler> {
  if (choice !== undefined && choice !== "deno" && choice !== "bun") fail("--with takes deno or bun.");
  if (choice !== "bun") {
    if (compileWithDeno(build)) return "deno";
    if (choice === "deno") fail("Deno could not download the runtime that it embeds. Use --with bun.");
    console.error("Deno could not download the runtime that it embeds, so Bun compiles this binary.");
  }
  await compileWithBun(build);
  return "bun";
}
