// A stand-in for the binary that runs the source under Deno, resolving packages as `deno compile` does.
import { writeFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { execFileSync } from "node:child_process";
import { DENO_FLAGS } from "./compilers.ts";
import { DENO, fail, ROOT } from "./shell.ts";

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Returns the path to give as TESTIMONY_BINARY. The tests scrub the environment, so the script carries its own. */
export async function writeSourceLauncher(folder: string, flags: string[] = []): Promise<string> {
  if (process.platform === "win32") fail("This needs a POSIX shell.");
  const { denoDir } = JSON.parse(execFileSync(DENO, ["info", "--json"], { cwd: ROOT, encoding: "utf8" }));
  const command = [DENO, "run", ...DENO_FLAGS, "--quiet", ...flags, path.join(ROOT, "main.ts")];
  const file = path.join(folder, "testimony");
  const script = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 DENO_DIR=${quoted(denoDir)} exec ${
    command.map(quoted).join(" ")
  } "$@"\n`;
  await writeFile(file, script, { mode: 0o755 });
  return file;
}
