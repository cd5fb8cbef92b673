import { spawnSync } from "node:child_process";
import path from "node:path";
import { DENO, fail, mustRun, ROOT } from "./shell.ts";

export type Compiler = "deno" | "bun";

export interface Build {
  output: string;
  /** Each compiler's own name for another platform. */
  target?: Record<Compiler, string>;
}

// Without the two npm flags Deno would embed every installed package, Bun included.
export const DENO_COMPILE: string[] = ["compile", "-A", "--node-modules-dir=none", "--exclude-unused-npm"];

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

function compileWithBun({ output, target }: Build): void {
  mustRun(DENO, ["install", "--frozen", "--quiet"]);
  const bun = path.join(ROOT, "node_modules", "bun", "bin", "bun.exe");
  const platform = target ? [`--target=${target.bun}`] : [];
  mustRun(bun, [...BUN_COMPILE, ...platform, "--outfile", output, "main.ts"], {
    stdio: ["ignore", "ignore", "inherit"],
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
export function compile(build: Build, choice?: string): Compiler {
  if (choice !== undefined && choice !== "deno" && choice !== "bun") fail("--with takes deno or bun.");
  if (choice !== "bun") {
    if (compileWithDeno(build)) return "deno";
    if (choice === "deno") fail("Deno could not download the runtime that it embeds. Use --with bun.");
    console.error("Deno could not download the runtime that it embeds, so Bun compiles this binary.");
  }
  compileWithBun(build);
  return "bun";
}
