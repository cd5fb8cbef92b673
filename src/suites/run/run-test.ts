// The runs of one test: retries, their files, and the verdict over them all.
import { toolsExpectedBy } from "../assertions/plain.ts";
import type { RunnableTest } from "../load/plan.ts";
import type { FinishedTest } from "../results/as-run.ts";
import type { RunFolder } from "../results/run-folder.ts";
import { filesOf, recordOf, type RunRecord } from "../results/run-record.ts";
import { attemptTest, type Services } from "./attempt.ts";

export interface FinishedRun extends RunRecord {
  tools: string[];
}

/** `place` is the test's folder within the run directory. Only an infrastructure error is tried again. */
export async function runOnce(
  test: RunnableTest,
  index: number,
  services: Services,
  folder: RunFolder,
  place: string,
): Promise<FinishedRun> {
  const { redactor, workspace } = services.gateway.project;
  let attempt = await attemptTest(test, index, services);
  let number = 1;
  for (; attempt.error?.kind === "infra" && number <= test.plan.retries; number++) {
    const earlier = attempt;
    workspace.log(redactor.text(`${test.name}: attempt ${number} ended with: ${earlier.error?.message}`));
    attempt = await attemptTest(test, index, services);
    attempt.journal.follow(earlier.journal, `Attempt ${number}: ${earlier.error?.message}`);
  }
  const own = `${place}/run-${index}`;
  const record = recordOf(attempt, { index, attempt: number, attempts: number, dir: folder.shown(own) }, redactor);
  for (const [name, text] of Object.entries(filesOf(record, attempt.seen.traffic, redactor))) {
    await folder.write(`${own}/${name}`, text);
  }
  return { ...record, tools: attempt.tools.map(redactor.text) };
}

export function finishTest(test: RunnableTest, records: FinishedRun[], dir: string): FinishedTest {
  const { suite, line, name, target, type, tags, plan: { passThreshold } } = test;
  const runs = records.map(({ result }) => result);
  const passRate = runs.filter(({ passed }) => passed).length / runs.length;
  const starts = runs.map(({ started_at }) => Date.parse(started_at));
  const ends = runs.map(({ duration }, index) => (starts[index] ?? 0) + duration / 1e6);
  const declared = [...new Set([...records.flatMap(({ tools }) => tools), ...toolsExpectedBy(test.plan.assertions)])];
  const summary = {
    suite: suite.name,
    file: suite.file,
    line,
    name,
    target,
    type,
    ...tags.length > 0 && { tags },
    repeat: runs.length,
    pass_threshold: passThreshold,
    runs,
    passed: passRate >= passThreshold && runs.every(({ error }) => error === undefined),
    pass_rate: passRate,
    started_at: new Date(Math.min(...starts)).toISOString(),
    finished_at: new Date(Math.max(...ends)).toISOString(),
    dir,
    ...declared.length > 0 && { declared_tools: declared },
  };
  return { summary, records };
}
