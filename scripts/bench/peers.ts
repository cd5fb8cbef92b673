// Measures dist/testimony and `deno run` beside the peers, and prints a Markdown table. Linux or macOS, with npm.
//
//     deno task bench [--only TEXT] [--binary-only]
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { compile, DENO_FLAGS } from "../compilers.ts";
import { prepareEnvironment, pythonOf } from "../python-environments.ts";
import { DENO, mustRun, ROOT } from "../shell.ts";
import { FIVE_CAUSES, makeProject } from "./peers/inputs.ts";
import { type Command, medians, type Sample } from "./peers/measure.ts";
import { ALLURE, type Work, WORKS } from "./peers/works.ts";

const { values } = parseArgs({
  options: { "only": { type: "string", default: "" }, "binary-only": { type: "boolean" } },
});
const BINARY = path.join(ROOT, "dist", "testimony");
const DENO_RUN: Command = [DENO, "run", ...DENO_FLAGS, path.join(ROOT, "main.ts")];
const BUILDS: Command[] = values["binary-only"] ? [[BINARY]] : [[BINARY], DENO_RUN];

function cell(sample?: Sample): string {
  if (!sample) return "";
  const time = sample.ms < 1000 ? `${sample.ms.toFixed(0)} ms` : `${(sample.ms / 1000).toFixed(2)} s`;
  return sample.peakMb ? `${time}, ${sample.peakMb.toFixed(0)} MB` : time;
}

async function printRows({ name, rounds, prepare, ours, peers = {} }: Work, folder: string): Promise<void> {
  await prepare?.(folder);
  const jobs = [
    ...BUILDS.map((build) => () => ours(build, folder)),
    ...Object.values(peers).map((job) => () => job(folder)),
  ];
  const samples = await medians(jobs, rounds);
  const own = samples.slice(0, BUILDS.length);
  const comparisons = Object.keys(peers).map((peer, index) => {
    const theirs = samples[BUILDS.length + index];
    return [`${peer}: ${cell(theirs)}`, own.map(({ ms }) => ((theirs?.ms ?? NaN) / ms).toFixed(2)).join(", ")];
  });
  for (const [index, comparison] of (comparisons.length > 0 ? comparisons : [["", ""]]).entries()) {
    console.log(
      `| ${[...index === 0 ? [name, cell(own[0]), cell(own[1])] : ["", "", ""], ...comparison].join(" | ")} |`,
    );
  }
}

async function printCharacters(cwd: string): Promise<void> {
  await makeProject(cwd, FIVE_CAUSES);
  const length = (program: string, ...args: string[]): number =>
    spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: Infinity }).stdout.length;
  const [theirs, ours] = [length(pythonOf("pytest9"), "-m", "pytest"), length(BINARY, "triage", "--json")];
  console.log(
    `\n500 failures from five causes: ${ours} characters, ${(100 * ours / theirs).toFixed(1)}% of pytest's ${theirs}.`,
  );
}

await prepareEnvironment("pytest9");
await prepareEnvironment("peers", path.join(ROOT, "scripts", "bench", "peers", "requirements.txt"));
mustRun("npm", ["install", "--silent", "--prefix", ALLURE.folder, ALLURE.package]);
console.log(`Compiled by ${await compile({ output: BINARY })}, on ${cpus().length} cores of ${cpus()[0]?.model}.\n`);
console.log("| Work | Binary | `deno run` | Peer | Peer's time over ours |\n| --- | --- | --- | --- | --- |");
for (const work of WORKS.filter(({ name }) => name.includes(values.only))) {
  await withTemporaryFolder((folder) => printRows(work, folder));
}
await withTemporaryFolder(printCharacters);
