// One target for each format of report, and one for each language's failures.
import assert from "node:assert/strict";
import type { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import path from "node:path";
import { groupFailures } from "../../src/analysis/groups.ts";
import { FORMATS } from "../../src/formats/catalogue.ts";
import { settleRun } from "../../src/formats/collect.ts";
import { describeFailure } from "../../src/formats/evidence/describe.ts";
import { readReport, readReportText } from "../../src/formats/read.ts";
import { writeCtrf } from "../../src/formats/write/ctrf.ts";
import { writeJunit } from "../../src/formats/write/junit.ts";
import { writeStatusMap } from "../../src/formats/write/status-map.ts";
import { isExpected } from "../../src/model/errors.ts";
import { asksForExitCode, countTests, makeRun, makeTest, type Run, verdictOf } from "../../src/model/run.ts";
import { runShape } from "../../src/operations/shapes.ts";
import { ROOT } from "../shell.ts";
import { encode } from "./mutate.ts";
import type { Random } from "./random.ts";
import { samplesIn, type Target } from "./target.ts";

interface Sample {
  text: string;
  run: Run;
}

const WRITERS = [writeJunit, writeCtrf, writeStatusMap];

export function refused(error: unknown): undefined {
  if (!isExpected(error)) throw error;
}

/** A value outside its schema would reach an MCP client as a protocol error. */
function assertFitsSchema(run: Run): void {
  const [issue] = runShape.safeParse(run).error?.issues ?? [];
  if (issue) assert.fail(`${issue.path.join(".")} is outside its schema: ${issue.message}`);
}

async function* inTwoChunks(bytes: Buffer, at: number): AsyncGenerator<Uint8Array> {
  yield bytes.subarray(0, at);
  yield bytes.subarray(at);
}

async function checkReport(text: string, random: Random): Promise<boolean> {
  const bytes = encode(text, random);
  const run = await readReport(inTwoChunks(bytes, random.below(bytes.length)), { name: "input" }).catch(refused);
  if (!run) return false;
  assertFitsSchema(run);
  assert.ok(new Set(run.tests.map(({ id }) => id)).size === run.tests.length, "Two tests share an id");
  assert.ok(run.counts.failed >= countTests(run.tests).failed, "A failure is not counted");
  if (random.oneIn(8)) groupFailures(run);
  if (random.oneIn(32)) {
    const written = await readReportText([...random.pick(WRITERS)(run)].join(""), "written").catch((error) => {
      refused(error);
      assert.ok(verdictOf(run) !== "PASSED", `What we wrote cannot be read: ${error}`);
    });
    assert.ok(!written || verdictOf(run) !== "FAILED" || verdictOf(written) !== "PASSED", "Writing lost a failure");
  }
  return true;
}

/** `go test -json` has no mark for the end of a run, so a cut between two packages can only be warned of. */
function endsWithGoPackage(text: string): boolean {
  return /"Action":"(?:pass|skip)","Package":"[^"]*"(?:,"Elapsed":[\d.]+)?\}\n?$/.test(text.slice(-500));
}

async function checkCut(text: string): Promise<void> {
  const run = await readReportText(text, "input").catch(refused);
  const isWarned = endsWithGoPackage(text) && run?.warnings.some(asksForExitCode);
  assert.ok(!run || verdictOf(run) !== "PASSED" || isWarned, "A cut-off failing run is read as green");
}

async function readSamples(texts: string[]): Promise<Sample[]> {
  const runs = await Promise.all(texts.map((text) => readReportText(text, "sample").catch(refused)));
  return runs.flatMap((run, index) => run ? { text: texts[index] ?? "", run } : []);
}

function formatTarget(name: string, all: Sample[]): Target {
  const samples = all.filter(({ run }) => run.format === name);
  assert.ok(samples.length > 0, `No sample is of the format ${name}. Add one to fixtures/fuzz/reports.`);
  const failing = samples.filter(({ run }) => verdictOf(run) === "FAILED").map(({ text }) => text);
  return {
    name,
    samples: samples.map(({ text }) => text),
    check: checkReport,
    cuts: { samples: failing, check: checkCut },
  };
}

function checkEvidence(text: string, random: Random): boolean {
  const message = random.pick([null, text, text.split("\n", 1)[0]]);
  const type = random.pick([null, "AssertionError", text.split(/[:\s]/, 1)[0]]);
  const failure = describeFailure({ type, message, text: random.oneIn(8) ? null : text });
  const tests = [makeTest({ id: "test", name: "test", status: "failed", failure })];
  assertFitsSchema(settleRun(makeRun({ format: "junit", tests })));
  return failure.frames.length > 0 || failure.actual !== null;
}

function evidenceTarget(language: string, samples: Sample[]): Target[] {
  const texts = samples.flatMap(({ run }) => run.tests).flatMap(({ failure }) => failure?.traceback ?? []);
  return texts.length > 0 ? [{ name: `evidence-${language}`, samples: [...new Set(texts)], check: checkEvidence }] : [];
}

export async function reportTargets(): Promise<Target[]> {
  const all = await readSamples(samplesIn("fixtures/fuzz/reports/*", "fixtures/demo/*.log"));
  const evidence: Target[] = [];
  for (const language of readdirSync(path.join(ROOT, "fixtures", "recorded")).sort()) {
    const samples = await readSamples(samplesIn(`fixtures/recorded/${language}/*`));
    all.push(...samples);
    evidence.push(...evidenceTarget(language, samples));
  }
  const runs = all.map(({ run }) => run).filter(({ format, complete }) => complete && format.endsWith("json"));
  all.push(...await readSamples(runs.flatMap((run) => WRITERS.map((write) => [...write(run)].join("")))));
  return [...new Set(FORMATS.map(({ name }) => name))].map((name) => formatTarget(name, all)).concat(evidence);
}
