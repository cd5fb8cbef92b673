// Feeds mutations of the fixtures to every parser. It runs under Deno and under Bun. See docs/robustness.md.
//
//     fuzz.ts [--inputs N] [--seed N] [TARGET...]
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { parentPort } from "node:worker_threads";
import { withTemporaryFolder } from "../src/system/files.ts";
import { fuzz, type Plan } from "./fuzz/target.ts";
import { allTargets } from "./fuzz/targets.ts";
import { print, watch, type Watched, watchedJob } from "./fuzz/watch.ts";
import { fail, ROOT } from "./shell.ts";

interface Job extends Plan {
  names: string[];
  folder: string;
}

const HANG_SECONDS = 5;

function save(name: string, input: string): string {
  const file = path.join(ROOT, "dist", "fuzz", name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, input);
  return path.relative(process.cwd(), file);
}

/** Returns what went wrong, if anything did. */
async function fuzzAll({ job, announce }: Watched<Job>): Promise<string> {
  const targets = await allTargets(job.folder);
  const chosen = targets.filter(({ name }) => job.names.length === 0 || job.names.includes(name));
  if (chosen.length < job.names.length) return `The targets are ${targets.map(({ name }) => name).join(", ")}.`;
  let faulty = 0;
  for (const target of chosen) {
    const { accepted, cut, faults } = await fuzz(target, job, announce);
    print(`${target.name}: ${job.inputs} inputs, ${accepted} accepted, ${cut} cut off, ${faults.length} faults`);
    for (const { index, input, problem } of faults) {
      print(`  ${save(`${target.name}-${job.seed}-${index}`, input)}: ${problem.split("\n", 3).join("\n")}`);
    }
    if (faults.length > 0) faulty++;
  }
  return faulty > 0 ? `Faults in ${faulty} of ${chosen.length} targets.` : "";
}

async function main(): Promise<void> {
  const { values, positionals: names } = parseArgs({
    options: { inputs: { type: "string", default: "100000" }, seed: { type: "string", default: "1" } },
    allowPositionals: true,
  });
  const plan = { names, inputs: Number(values.inputs), seed: Number(values.seed) };
  if (!(plan.inputs > 0) || !Number.isInteger(plan.seed)) fail("--inputs and --seed take whole numbers.");
  const answer = await withTemporaryFolder((folder) =>
    watch<string>(new URL(import.meta.url), { ...plan, folder }, HANG_SECONDS)
  );
  if (typeof answer !== "string") fail(`${save("hang", answer.stuckOn)} took over ${HANG_SECONDS} s.`);
  if (answer) fail(answer);
}

const watched = watchedJob<Job>();
if (watched) parentPort?.postMessage(await fuzzAll(watched));
else await main();
