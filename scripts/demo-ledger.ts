// Imports four runs of an invented lending library, and questions them through the official MCP client.
// Usage: deno run -A scripts/demo-ledger.ts [FOLDER]. It runs the source, or the binary that TESTIMONY_BINARY names.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import type { z } from "zod";
import * as shapes from "../src/ledger/results.ts";
import { DENO, fail, ROOT } from "./shell.ts";

const COMMITS = ["4c1d2e7", "9a13be2", "d07f3a9", "e5b8c41"];
const folder = process.argv[2] ?? path.relative(".", path.join(ROOT, "dist", "ledger-demo"));
const db = ["--db", path.resolve(folder, "ledger.db")];
const command = process.env.TESTIMONY_BINARY ?? DENO;
const prefix = [...(command === DENO ? ["run", "-A", "main.ts"] : []), "ledger"];

function ledger(...args: string[]): string {
  return execFileSync(command, [...prefix, ...args, ...db], { cwd: ROOT, encoding: "utf8" });
}

mkdirSync(folder, { recursive: true });
for (const [index, commit] of COMMITS.entries()) {
  const id = `build-${index + 1}`;
  const labels = [
    "--project",
    "library",
    "--branch",
    "main",
    "--commit",
    commit,
    "--at",
    `2026-03-0${index + 2}T09:00:00Z`,
  ];
  ledger("import", `fixtures/ledger/${id}`, "--id", id, ...labels);
}

const client = new Client({ name: "ledger-demo", version: "0" });
await client.connect(
  new StdioClientTransport({ command, args: [...prefix, "serve", ...db], cwd: ROOT, stderr: "ignore" }),
);
const answers: Record<string, unknown> = {};

async function call<T>(name: string, args: Record<string, unknown>, shape: z.ZodType<T>): Promise<T> {
  const answer = await client.callTool({ name, arguments: args });
  if (answer.isError) fail(JSON.stringify(answer.content));
  answers[name] = answer.structuredContent;
  console.log(`\n${name}`);
  return shape.parse(answer.structuredContent);
}

const { runs } = await call("list_runs", { project: "library", branch: "main" }, shapes.runPageShape);
for (const { run, passed, failed, skipped } of runs) {
  console.log(`  ${run.id}: ${passed} passed, ${failed} failed, ${skipped} skipped`);
}
const [runId = "", baseId = ""] = runs.map(({ run }) => run.id);

const { changes } = await call("compare_runs", { baseId, headId: runId }, shapes.comparisonShape);
for (const { kind, name } of changes) console.log(`  ${kind}: ${name}`);

const { groups } = await call("failure_groups", { runId }, shapes.failurePageShape);
for (const { count, failureType, location } of groups) console.log(`  ${count} x ${failureType} at ${location}`);

const { flaky } = await call("test_stability", { runId }, shapes.stabilityShape);
for (const { test, assessment, outcomes } of flaky) console.log(`  ${assessment}: ${test} ${outcomes}`);

const { evidence, test } = await call("test_evidence", { runId, testId: flaky[0]?.testId }, shapes.evidenceShape);
console.log(`  ${evidence}\n  ${test.report}:${test.line}: ${test.message}`);

const { regressions } = await call("performance_regressions", { runId }, shapes.timingsShape);
for (const { name, headSeconds, medianSeconds } of regressions) {
  console.log(`  ${name}: ${headSeconds} s, median ${medianSeconds} s`);
}
await client.close();

writeFileSync(path.join(folder, "evidence.json"), `${JSON.stringify(answers, null, 2)}\n`);
writeFileSync(path.join(folder, "report.md"), ledger("report", "--base", baseId, "--head", runId));
console.log(`\nWrote report.md, evidence.json and ledger.db to ${folder}`);
