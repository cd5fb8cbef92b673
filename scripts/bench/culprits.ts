// Hides one breaking hunk among 10 to 30 harmless ones in real packages, and has `investigate` find it.
// Usage: deno run -A scripts/bench/culprits.ts [CASES] [FIRST_SEED]
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { globSync } from "tinyglobby";
import type { Investigation } from "../../src/experiments/investigate/investigate.ts";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { fail, ROOT } from "../shell.ts";
import { BINARY, checkOut, type Package, PACKAGES, preparePython, PYTHON, run, seeded } from "./packages.ts";

interface Site {
  file: string;
  line: number;
  harmless: string[];
  risky: string[];
}

type Edit = [site: Site, text: string];

interface Case {
  hunks: number;
  starts: number;
  outcome: "exact" | "wrong" | "missed";
}

function apply(folder: string, edits: Edit[]): void {
  run(folder, "git", "checkout", "-q", ".");
  for (const [{ file, line }, text] of edits.toSorted(([a], [b]) => b.line - a.line)) {
    const lines = readFileSync(path.join(folder, file), "utf8").split("\n");
    writeFileSync(path.join(folder, file), lines.with(line - 1, text).join("\n"));
  }
}

/** Sites lie apart, so that each edit is a hunk of its own. */
function chooseEdits(sites: Site[], random: (bound: number) => number): Edit[] {
  const pick = <Item>(items: Item[]): Item => items[random(items.length)] ?? fail("There are too few places to edit.");
  const breaking = pick(sites.filter(({ risky }) => risky.length > 0));
  const edits: Edit[] = [[breaking, pick(breaking.risky)]];
  for (let left = 10 + random(21); left > 0; left--) {
    const site = pick(
      sites.filter(({ file, line }) => edits.every(([at]) => at.file !== file || Math.abs(at.line - line) > 2)),
    );
    edits.push([site, pick(site.harmless)]);
  }
  return edits;
}

function runCase(folder: string, sites: Site[], seed: number): Case {
  const random = seeded(Math.imul(seed, 0x9e3779b1));
  for (;;) {
    const edits = chooseEdits(sites, random);
    apply(folder, edits);
    // Many risky edits break no test, and some hang one.
    const triage = run(folder, BINARY, "pytest", "--json", "--interpreter", PYTHON, "--timeout", "60", "--", "-x");
    const { groups = [], warnings = [] } = JSON.parse(triage.stdout || "{}");
    if (groups.length === 0 || warnings.some((warning: string) => /timeout|crashed|ended by/.test(warning))) continue;

    const { stdout } = run(folder, BINARY, "investigate", "--json", "--interpreter", PYTHON, groups[0].tests[0]);
    const { findings: [finding], pytest_starts }: Investigation = JSON.parse(stdout);
    const [[site, text]] = edits as [Edit];
    const culprits = finding?.culprits ?? [];
    const isExact = culprits.length === 1 &&
      culprits.every(({ file, start_line, end_line }) =>
        file === site.file && start_line === end_line &&
        start_line === site.line + edits.filter(([at]) => at.file === file && at.line < site.line).length
      );
    const isWrong = culprits.length > 0 || finding?.verdict === "inherited";
    if (!isExact) console.error(`Seed ${seed}, ${site.file}:${site.line} ${text.trim()}: ${JSON.stringify(finding)}`);
    return { hunks: edits.length, starts: pytest_starts, outcome: isExact ? "exact" : isWrong ? "wrong" : "missed" };
  }
}

function runPackage(subject: Package, seeds: number[]): Promise<Case[]> {
  return withTemporaryFolder((folder) => {
    checkOut(subject, folder);
    if (run(folder, PYTHON, "-B", "-m", "pytest").code !== 0) fail(`${subject.name} fails before any edit.`);
    const files = globSync(subject.source, { cwd: folder }).sort();
    const sites: Site[] = JSON.parse(run(folder, PYTHON, path.join(ROOT, "scripts/bench/edits.py"), ...files).stdout);
    return Promise.resolve(seeds.map((seed) => {
      const result = runCase(folder, sites, seed);
      console.log(`${subject.name} seed ${seed}: ${result.outcome}, ${result.hunks} hunks, ${result.starts} starts`);
      return result;
    }));
  });
}

const [count = 50, first = 1] = process.argv.slice(2).map(Number);
const seeds = Array.from({ length: count }, (_, index) => first + index);
preparePython();
const cases: Case[] = [];
for (const [index, subject] of PACKAGES.entries()) {
  cases.push(...await runPackage(subject, seeds.filter((seed) => seed % PACKAGES.length === index)));
}
const tally = (wanted: Case["outcome"]): number => cases.filter(({ outcome }) => outcome === wanted).length;
console.log(`${tally("exact")} exact, ${tally("wrong")} wrong and ${tally("missed")} missed of ${cases.length}`);
for (const [depth, group] of [...Map.groupBy(cases, ({ hunks }) => Math.ceil(Math.log2(hunks)))].sort()) {
  const mean = group.reduce((sum, { starts }) => sum + starts, 0) / group.length;
  console.log(`Up to ${2 ** depth} hunks: ${mean.toFixed(1)} pytest starts on average, in ${group.length} cases`);
}
process.exitCode = tally("wrong") === 0 && tally("exact") >= 0.95 * cases.length ? 0 : 1;
