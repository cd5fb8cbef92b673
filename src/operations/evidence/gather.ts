// From the inputs that the evidence operations share to the run that they ask about.
import { redactRun } from "../../analysis/redact.ts";
import { ExpectedError } from "../../model/errors.ts";
import { withExitCode } from "../../model/run.ts";
import { programPath } from "../../pytest/settings.ts";
import type { Evidence } from "../../sources/evidence.ts";
import { evidenceAt, evidenceById, keepEvidence } from "../../sources/find-evidence.ts";
import { evidenceOfRun } from "../../sources/named-evidence.ts";
import type { Choice } from "../../sources/project-evidence.ts";
import { makeRunId } from "../../sources/saved-runs.ts";
import { storedRunOf } from "../load-run.ts";
import type { Context } from "../operation.ts";

export interface EvidenceInput {
  path?: string;
  paths?: string[];
  raw_text?: string;
  run_id?: string;
  refresh?: boolean;
  interpreter?: string;
  timeout?: number;
  exit_code?: number;
}

async function locate(input: EvidenceInput, order: Choice["order"], context: Context): Promise<Evidence> {
  const { raw_text, run_id, refresh } = input;
  const inputs = [input.path ?? [], input.paths ?? []].flat();
  if ((run_id && refresh) || (raw_text !== undefined && (run_id || refresh || inputs.length > 0))) {
    throw new ExpectedError("UsageError", "A run id, raw text and refresh each choose the evidence. Give only one.");
  }
  if (run_id) return await evidenceById(run_id, inputs.find((given) => !/^-$|^ledger:/.test(given)), context);
  if (raw_text !== undefined) {
    const { readReportText } = await import("../../formats/read.ts");
    return await evidenceOfRun(await readReportText(raw_text, "raw_text"));
  }
  const stored = await storedRunOf(inputs, context);
  if (stored) {
    const evidence = await evidenceOfRun(stored.run);
    return { ...evidence, run_id: makeRunId(evidence.run_id, stored.id), source: "ledger", ledger_run: stored.id };
  }
  const interpreter = input.interpreter && programPath(input.interpreter, context.cwd);
  return await evidenceAt(inputs, { order, refresh, interpreter, timeoutSeconds: input.timeout }, context);
}

function withRunnerExitCode(evidence: Evidence, exitCode?: number): Evidence {
  const run = withExitCode(evidence.run, exitCode);
  if (run === evidence.run) return evidence;
  // It is kept as a run of its own, which has no snapshot and so is dated like a report.
  const { pytest, current_ms = pytest?.started_ms, ...origin } = evidence;
  return { ...origin, run, current_ms, run_id: makeRunId(evidence.run_id, exitCode) };
}

/** Secrets go before any text is cut, because half of one is no longer recognised. */
export function presentable(evidence: Evidence, { settings }: Context): Evidence {
  return settings.redact ? { ...evidence, run: redactRun(evidence.run) } : evidence;
}

export async function gather(
  input: EvidenceInput,
  { order, asLatest = true }: { order: Choice["order"]; asLatest?: boolean },
  context: Context,
): Promise<Evidence> {
  const evidence = withRunnerExitCode(await locate(input, order, context), input.exit_code);
  return presentable(await keepEvidence(evidence, context, { asLatest }), context);
}

export function requireTests(evidence: Evidence): void {
  const { pytest, run } = evidence;
  if (pytest && run.complete && run.counts.total === 0) {
    throw new ExpectedError("NoTestsCollectedError", noTestsAdvice(evidence));
  }
}

export function noTestsAdvice({ root, pytest }: Evidence): string {
  const selection = pytest?.args.length ? ` with ${pytest.args.join(" ")}` : "";
  return `pytest collected no tests in ${root}${selection}. Check the path, the selection and pytest's testpaths; ` +
    "test files are named test_*.py or *_test.py.";
}
