import { countTransitions, INTERMITTENT_TRANSITIONS } from "../../analysis/history.ts";
import { assess } from "../../analysis/stability.ts";
import { plural } from "../../model/text.ts";
import { citedSighting, metaOf } from "../citations.ts";
import type { TestHistory } from "../results.ts";
import { newestRuns, type Scope } from "../runs.ts";
import { chooseScope, describeScope } from "../scopes.ts";
import type { Sql } from "../storage/engine.ts";
import { resolveTest } from "../tests.ts";

const NOTE = "Intermittent means at least two flips between neighbouring runs. Changes of code or environment can " +
  "cause those too, so it is no proof of flakiness.";

export async function testHistory(
  sql: Sql,
  question: Partial<Scope> & { testId: string; window: number },
  cwd: string,
): Promise<TestHistory> {
  const chosen = await chooseScope(sql, question, cwd);
  const scope = describeScope(chosen);
  const runs = (await newestRuns(sql, chosen, { limit: question.window })).reverse();
  const where = `the latest ${plural(runs.length, "run")} of ${scope}`;
  const { test, timeline } = await resolveTest(sql, runs, question.testId, where);
  const observed = timeline.filter(Boolean).length;
  const transitions = countTransitions(timeline, runs).all;
  return {
    testId: test.hash,
    test: test.id,
    scope,
    observed,
    missing: runs.length - observed,
    transitions,
    intermittent: transitions >= INTERMITTENT_TRANSITIONS,
    assessment: assess(timeline, runs),
    note: NOTE,
    history: runs.map((run, index) => ({
      run: metaOf(run),
      ...citedSighting(run, test, timeline[index]),
      ...(!run.complete && { run_complete: false }),
    })),
  };
}
