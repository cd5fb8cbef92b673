// One attempt at one run of a test: connect, talk or call, disconnect, assert.
import path from "node:path";
import { isExpected } from "../../model/errors.ts";
import { formatDuration } from "../../model/time.ts";
import { confine } from "../../system/confinement.ts";
import { evaluate } from "../assertions/evaluate.ts";
import { checkCall } from "../assertions/expectations.ts";
import { withDeadline } from "../deadlines.ts";
import type { RunnableTest } from "../load/plan.ts";
import { fillForRun } from "../load/templates.ts";
import type { AnswerCache } from "../models/cache.ts";
import type { Gateway } from "../models/gateway.ts";
import { Recording, recordingFile } from "../models/recording.ts";
import { ModelSession } from "../models/session.ts";
import { RunError } from "../outcome.ts";
import type { Verdict } from "../results/summary.ts";
import { Connection } from "../targets/connection.ts";
import { noObservations, type Observations } from "../targets/link.ts";
import { declaredToolbox, serverToolbox, type Toolbox } from "../targets/toolbox.ts";
import { shown } from "../workspace.ts";
import { noteUnchecked, noteUnknownTools } from "./cautions.ts";
import { converse } from "./conversation.ts";
import { Journal } from "./journal.ts";
import { withSecrets } from "./needs.ts";
import type { Stage } from "./stage.ts";

export interface Services {
  gateway: Gateway;
  cache: AnswerCache;
  replay: boolean;
}

/** Not yet redacted. */
export interface Attempt {
  startedAt: Date;
  ms: number;
  journal: Journal;
  verdicts: Verdict[];
  error?: RunError;
  seen: Observations;
  /** All that the target has, offered or not. */
  tools: string[];
}

async function openToolbox(stage: Stage, attempt: Attempt, connection?: Connection): Promise<Toolbox> {
  const { plan: { target }, journal, signal } = stage;
  await connection?.open(signal);
  attempt.tools = (connection?.tools ?? target.tools ?? []).map(({ name }) => name);
  noteUnknownTools(stage, attempt.tools);
  if (!connection) return declaredToolbox(target);
  const toolbox = serverToolbox(connection, target);
  journal.offeredTools = toolbox.offered.length;
  journal.event("mcp_tools", toolbox.offered.map(({ name }) => name).join(", "));
  return toolbox;
}

async function perform(stage: Stage, attempt: Attempt, connection?: Connection): Promise<void> {
  const { plan: { calls }, journal, signal } = stage;
  const toolbox = await openToolbox(stage, attempt, connection);
  if (calls && connection) {
    for (const [index, { tool, args = {}, expect }] of calls.entries()) {
      const answer = await journal.call(tool, args, () => connection.call(tool, args, signal));
      attempt.verdicts.push(
        ...checkCall(`call ${index + 1} ${tool}`, { ...answer, isListed: attempt.tools.includes(tool) }, expect),
      );
    }
    journal.stopReason = "calls_end";
  } else journal.stopReason = await converse(stage, toolbox);
  // A server may well leave once its session has been ended for it.
  if (!calls && journal.stopReason !== "agent_done") connection?.assertAlive();
}

async function play(test: RunnableTest, index: number, services: Services, attempt: Attempt): Promise<void> {
  const { project: { workspace, redactor }, secrets } = services.gateway;
  const { journal } = attempt;
  const plan = await withSecrets(fillForRun(test.plan), secrets);
  const file = recordingFile(test, index);
  if (plan.scenario) await confine(file, workspace.confinedTo);
  const recording = new Recording(file, shown(file, workspace));
  const fellBack = (detail: string): void => journal.event("model_fallback", detail);
  const session = new ModelSession({ ...services, recording, spent: journal.spent, fellBack });
  const stageWith = (signal: AbortSignal): Stage => ({
    plan,
    models: test.suite.models,
    session,
    journal,
    redactor,
    signal,
  });

  const place = { folder: path.dirname(test.suite.path), inheritedCwd: workspace.cwd };
  const connection = plan.target.type === "mcp" ? new Connection({ ...plan.target, ...place }, redactor) : undefined;
  attempt.seen = connection?.seen ?? attempt.seen;
  const limit = formatDuration(plan.timeoutMs);
  const tooSlow = (): Error =>
    new RunError("timeout", `The test timed out after ${limit}, ${journal.activity}.${connection?.clues ?? ""}`);
  await withDeadline(
    plan.timeoutMs,
    workspace.signal,
    tooSlow,
    (signal) => perform(stageWith(signal), attempt, connection),
  )
    .finally(() => connection?.close());

  noteUnchecked({ plan, journal }, services.replay);
  const noVerdict = (): Error => new RunError("infra", `The judge gave no verdict within ${limit}.`);
  await withDeadline(plan.timeoutMs, workspace.signal, noVerdict, async (signal) => {
    for (const assertion of plan.assertions) attempt.verdicts.push(await evaluate(assertion, stageWith(signal)));
  });
  if (!services.replay) await recording.save().catch((error: Error) => journal.event("not_recorded", error.message));
}

export async function attemptTest(test: RunnableTest, index: number, services: Services): Promise<Attempt> {
  const { signal } = services.gateway.project.workspace;
  const journal = new Journal();
  const attempt: Attempt = { startedAt: new Date(), ms: 0, journal, verdicts: [], seen: noObservations(), tools: [] };
  const started = performance.now();
  try {
    await play(test, index, services, attempt);
  } catch (error) {
    if (signal.aborted) attempt.error = new RunError("cancelled", "The run was cancelled.");
    else if (error instanceof RunError) attempt.error = error;
    // Whatever else goes wrong in one test, the results of the others must still be written.
    else attempt.error = new RunError("infra", isExpected(error) ? error.message : String(error));
  }
  attempt.ms = performance.now() - started;
  return attempt;
}
