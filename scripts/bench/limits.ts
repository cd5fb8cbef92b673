// Gives the binary inputs just under and just over each limit, and lines of 10 MB, with its memory capped.
// Compile first; it needs Linux with prlimit and GNU time, and 3 GB of temporary space.
//
//     limits.ts [--cap MIB] [PART_OF_A_NAME...]
import { spawnSync } from "node:child_process";
import { truncateSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { inBatches } from "../../src/formats/write/entries.ts";
import { withTemporaryFolder, writeAtomically } from "../../src/system/files.ts";
import { ROOT } from "../shell.ts";
import { type Case, limitCases, longLineCases } from "./limit-cases.ts";

const { values, positionals } = parseArgs({
  options: { cap: { type: "string", default: "5120" } },
  allowPositionals: true,
});
const BINARY = path.resolve(ROOT, process.env.TESTIMONY_BINARY ?? "dist/testimony");
const CPU_SECONDS = 600;

async function attempt(test: Case, folder: string): Promise<boolean> {
  const { name, file = "input", copies, content, size, expect } = test;
  for (let copy = 0; copy < (copies ?? 1); copy++) {
    await writeAtomically(path.join(folder, copies ? `${copy}-${file}` : file), inBatches(content()));
  }
  if (size) truncateSync(path.join(folder, file), size);
  const caps = [`--data=${Number(values.cap) * 2 ** 20}`, `--cpu=${CPU_SECONDS}`, "--core=0"];
  const command = [BINARY, ...test.command ?? ["triage"], copies ? "." : file];
  const { status, stdout, stderr } = spawnSync("/usr/bin/time", ["-qf", "%U %S %M", "prlimit", ...caps, ...command], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const [user = NaN, system = NaN, kib = NaN] = stderr.trim().split(/\s/).slice(-3).map(Number);
  const good = status !== null && status <= 3 && kib / 1024 <= (test.mebibytes ?? Infinity) &&
    expect.test(stdout + stderr) && !/^\s+at .*:\d+:\d+/m.test(stderr);
  console.log(`${good ? "ok " : "BAD"} ${name}: ${(user + system).toFixed(1)} s of CPU, ${Math.round(kib / 1024)} MiB`);
  if (!good) console.log(`    exit ${status}: ${(stdout + stderr).slice(0, 300).replaceAll("\n", " ")}`);
  return good;
}

for (const test of [...limitCases(), ...await longLineCases()]) {
  if (positionals.length > 0 && !positionals.some((part) => test.name.includes(part))) continue;
  if (!await withTemporaryFolder((folder) => attempt(test, folder))) process.exitCode = 1;
}
