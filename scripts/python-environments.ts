// One virtual environment under .cache/python for each requirements file in fixtures/python.
import { execFile, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { readTextOrNull } from "../src/system/files.ts";
import { fail, ROOT } from "./shell.ts";

const REQUIREMENTS = path.join(ROOT, "fixtures", "python");
const run = promisify(execFile);

export function environmentFolder(name: string): string {
  return path.join(ROOT, ".cache", "python", name);
}

export function pythonOf(name: string): string {
  return path.join(environmentFolder(name), process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

function systemPython(): string {
  const isRecent = (command: string): boolean =>
    spawnSync(command, ["-c", "import sys, ensurepip; sys.exit(sys.version_info < (3, 10))"]).status === 0;
  return ["python3", "python", "py"].find(isRecent) ?? fail("The tests need Python 3.10 or later, with venv, on PATH.");
}

export async function prepareEnvironment(
  name: string,
  requirements = path.join(REQUIREMENTS, `${name}.txt`),
): Promise<void> {
  const receipt = path.join(environmentFolder(name), "installed.txt");
  const wanted = readFileSync(requirements, "utf8");
  if (await readTextOrNull(receipt) === wanted) return;
  console.error(`Making the Python environment ${name}`);
  await rm(environmentFolder(name), { recursive: true, force: true });
  await run(systemPython(), ["-m", "venv", environmentFolder(name)]);
  await run(pythonOf(name), ["-m", "pip", "install", "--quiet", "-r", requirements]);
  await writeFile(receipt, wanted);
}

export async function prepareEnvironments(): Promise<void> {
  const names = readdirSync(REQUIREMENTS).filter((file) => file.endsWith(".txt")).map((file) => path.parse(file).name);
  await Promise.all(names.map((name) => prepareEnvironment(name)));
}
