// Builds the binary and puts it on the user's PATH. An earlier one is replaced only by one that has run.
import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { messageOf } from "../src/model/errors.ts";
import { VERSION } from "../src/model/version.ts";
import { ancestorsOf, writeAtomically } from "../src/system/files.ts";
import { findProgram } from "../src/system/programs.ts";
import { compile } from "./compilers.ts";
import { installFolder } from "./install-folder.ts";
import { binaryName } from "./platforms.ts";
import { fail, mustRun, ROOT } from "./shell.ts";

function canWrite(folder: string): boolean {
  try {
    accessSync(ancestorsOf(folder).find((ancestor) => existsSync(ancestor)) ?? folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

const { values } = parseArgs({ options: { with: { type: "string" } } });
const { platform, env } = process;
const { folder, onPath } = installFolder({ platform, env, home: homedir() }, canWrite);
const output = path.join(ROOT, "dist", binaryName(platform));
const installed = path.join(folder, binaryName(platform));

await compile({ output }, values.with);
mustRun(output, ["--version"], { stdio: "ignore" });
await writeAtomically(installed, readFileSync(output), 0o755).catch((error: unknown) =>
  fail(`${messageOf(error)}\nName another folder in TESTIMONY_INSTALL_DIR.`)
);
console.log(`Installed testimony ${VERSION} as ${installed}`);

const first = findProgram("testimony", ROOT, env);
if (!onPath) {
  const how = platform === "win32"
    ? 'Add it under "Edit environment variables for your account".'
    : `Add this to your shell's profile:\n  export PATH="${folder}:$PATH"`;
  console.log(`That folder is not on your PATH. ${how}`);
} else if (first && path.relative(first, installed) !== "") {
  console.log(`${first} comes earlier on your PATH. Remove it to use this one.`);
}
