import path from "node:path";
import { findTest, matchTests } from "../../analysis/find-test.ts";
import { ownFrames } from "../../analysis/frames.ts";
import { ExpectedError } from "../../model/errors.ts";
import { isFailing, type TestResult } from "../../model/run.ts";
import { tailOrNull } from "../../model/text.ts";
import type { Evidence } from "../../sources/evidence.ts";
import { isPytestProject, latestEvidence } from "../../sources/find-evidence.ts";
import { numberedSource, sourceOrRecorded } from "../../sources/source-lines.ts";
import { isFolder } from "../../system/files.ts";
import type { Context } from "../operation.ts";
import { failureFields } from "./failure-fields.ts";
import { type EvidenceInput, gather, presentable, requireTests } from "./gather.ts";
import type { TestFailure } from "./get-test-failure.ts";
import { chainProvenanceOf } from "./provenance.ts";

const FRAMES = 10;

interface FailureInput extends EvidenceInput {
  test_name: string;
  max_output_chars: number;
}

/** On the command line, `show` follows on from the last `triage` or `pytest`, if that run has the test. */
async function evidenceFor(input: FailureInput, context: Context): Promise<Evidence> {
  const folder = path.resolve(context.cwd, input.path ?? ".");
  const followsOn = context.door === "cli" && !input.run_id && !input.refresh && await isFolder(folder);
  const latest = followsOn ? await latestEvidence(input.path, context) : null;
  const hasTest = latest !== null && matchTests(latest.run.tests, input.test_name).length > 0;
  if (latest && (hasTest || (input.path === undefined && !await isPytestProject(folder)))) {
    return presentable(latest, context);
  }
  // After a run of other tests, the last whole run is better evidence than a report that is older still.
  return await gather(input, { order: latest?.pytest ? "newest" : "chain", asLatest: false }, context);
}

function describeRun({ run_id, stale_reasons, run }: Evidence): string {
  const doubts = [...stale_reasons.length > 0 ? ["stale"] : [], ...run.complete ? [] : ["incomplete"]];
  return `run ${run_id}${doubts.length > 0 ? ` (which is ${doubts.join(" and ")})` : ""}`;
}

function failingTest(evidence: Evidence, wanted: string): TestResult {
  const test = findTest(evidence.run.tests, wanted, describeRun(evidence));
  if (!isFailing(test)) {
    const outcome = test.status === "passed" ? "passed" : "was skipped";
    const advice = [...evidence.stale_reasons, "Choose a failing test, or use refresh to run pytest again."].join(" ");
    throw new ExpectedError("TestDidNotFailError", `${test.id} ${outcome} in ${describeRun(evidence)}. ${advice}`);
  }
  const { error_type, message, traceback } = test.failure ?? {};
  if (error_type || message || traceback || test.stdout || test.stderr || test.log) return test;
  throw new ExpectedError(
    "IncompleteEvidenceError",
    `${test.id} failed, but ${
      describeRun(evidence)
    } holds no detail of it. Run it again with tracebacks on, or use refresh.`,
  );
}

export async function readFailure(input: FailureInput, context: Context): Promise<TestFailure> {
  const evidence = await evidenceFor(input, context);
  requireTests(evidence);
  const test = failingTest(evidence, input.test_name);
  const { failure, stdout, stderr, log, duration_ms } = test;
  const tail = (text?: string | null): string | null => tailOrNull(text, input.max_output_chars);
  const frames = ownFrames(failure, evidence.run.root ?? evidence.root).slice(-FRAMES);
  const location = frames.at(-1);
  const source = location ? await sourceOrRecorded(location, evidence.root ?? context.cwd) : [];
  return {
    ...failureFields(test, input.max_output_chars),
    stdout: tail(stdout),
    stderr: tail(stderr),
    log: tail(log),
    duration_ms: duration_ms ? Math.floor(duration_ms) : null,
    location: location ? { file: location.file, line: location.line, function: location.function } : null,
    source_lines: numberedSource(source, location?.line ?? 0) || null,
    frames,
    ...chainProvenanceOf(evidence),
    root: evidence.root,
    warnings: evidence.run.warnings,
  };
}
