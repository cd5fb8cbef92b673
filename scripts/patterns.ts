// Tries each regular expression in src/ on awkward lines of up to 10 MB. Run it under Deno and under Bun, whose
// engines fail in different ways. See docs/robustness.md.
//
//     patterns.ts [PATH_PREFIX...]
import process from "node:process";
import { parentPort } from "node:worker_threads";
import { print, watch, type Watched, watchedJob } from "./fuzz/watch.ts";
import { BOUNDED } from "./patterns/bounded.ts";
import { findPatterns } from "./patterns/find.ts";
import { judge } from "./patterns/judge.ts";
import { fail } from "./shell.ts";

const HANG_SECONDS = 90;

/** Returns the number of expressions in trouble. */
async function judgeAll({ job: prefixes, announce }: Watched<string[]>): Promise<number> {
  const found = (await findPatterns())
    .filter(({ file }) => prefixes.length === 0 || prefixes.some((prefix) => file.startsWith(prefix)));
  let [bounded, troubled] = [0, 0];
  for (const { file, line, pattern } of found) {
    announce(`${file}:${line}`);
    const isBounded = BOUNDED[file]?.some(([start]) => pattern.source.startsWith(start));
    const trouble = isBounded ? undefined : judge(pattern);
    if (isBounded) bounded++;
    if (!trouble) continue;
    troubled++;
    const [head, pump, tail] = Object.values(trouble.recipe).map((part) => JSON.stringify(part));
    print(`${file}:${line}: ${String(pattern).slice(0, 160)}\n  ${trouble.problem}: ${head} + ${pump} × n + ${tail}`);
  }
  print(`${found.length} expressions: ${bounded} are excused, ${troubled} are in trouble`);
  return troubled;
}

const watched = watchedJob<string[]>();
if (watched) parentPort?.postMessage(await judgeAll(watched));
else {
  const answer = await watch<number>(new URL(import.meta.url), process.argv.slice(2), HANG_SECONDS);
  if (typeof answer !== "number") fail(`The expression at ${answer.stuckOn} took over ${HANG_SECONDS} s.`);
  process.exitCode = Math.min(answer, 1);
}
