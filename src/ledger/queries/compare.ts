import { causeChanged } from "../../analysis/cause-change.ts";
import { oneLineCause } from "../../analysis/cause.ts";
import { CHANGE_KINDS, type ChangeKind, changeOf, type LossKind } from "../../analysis/compare.ts";
import { renumberedAfter } from "../../analysis/repeats.ts";
import { ExpectedError } from "../../model/errors.ts";
import { compareText, plural } from "../../model/text.ts";
import { citationOf, OUTCOMES } from "../citations.ts";
import { loadFingerprints, loadResults } from "../evidence.ts";
import { type Observation, timelineBlocks } from "../observations.ts";
import type { Comparison } from "../results.ts";
import { findRun, headersOf, partsOf, type StoredRun } from "../runs.ts";
import type { Sql } from "../storage/engine.ts";
import { loadTests } from "../tests.ts";
import { nextOffsetOf, pageOf, type Paging } from "./paging.ts";

interface Changed {
  kind: ChangeKind | LossKind;
  test: number;
  before?: Observation;
  after?: Observation;
}

interface Causes {
  before_cause: string | null;
  after_cause: string | null;
}

function problemWith(base: StoredRun, head: StoredRun): string | undefined {
  if (base.id === head.id) return "Choose two different runs.";
  if (base.project !== head.project) return `They are of different projects, ${base.project} and ${head.project}.`;
  if (base.variant !== head.variant) return `They are of different variants, "${base.variant}" and "${head.variant}".`;
  // Across branches, main may well have run again since the pull request did.
  if (base.branch !== head.branch || base.at < head.at) return undefined;
  return `The base must be older than the head, and they are from ${base.at} and ${head.at}.`;
}

async function changesBetween(sql: Sql, base: StoredRun, head: StoredRun): Promise<Changed[]> {
  const changes: Changed[] = [];
  const lost: number[] = [];
  for await (const timelines of timelineBlocks(sql, [base, head])) {
    for (const [test, [before, after]] of timelines) {
      if (!after) lost.push(test);
      const kind = changeOf(before?.status, after?.status, head.complete);
      // A run that did not get to a test, or does not name it, has not lost it.
      if (kind === "vanished" && (!head.complete || head.unnamed > 0)) continue;
      if (kind) changes.push({ kind, test, before, after });
    }
  }
  const recovered = changes.filter(({ kind }) => kind === "recovered");
  if (recovered.length === 0 || lost.length === 0) return changes;
  const testOf = await loadTests(sql, [...lost, ...recovered.map(({ test }) => test)]);
  const isRenumbered = renumberedAfter(lost.map(testOf));
  return changes.map((change) =>
    change.kind === "recovered" && isRenumbered(testOf(change.test))
      ? { ...change, kind: "not_observed", after: undefined }
      : change
  );
}

async function formatOf(sql: Sql, run: StoredRun): Promise<{ format: string }> {
  const [header] = await headersOf(sql, await partsOf(sql, [run]));
  return { format: header?.format ?? "" };
}

async function changedCauses(
  sql: Sql,
  base: StoredRun,
  head: StoredRun,
  persistent: Changed[],
): Promise<Map<number, Causes>> {
  const pairs = persistent.flatMap(({ before, after }) => before && after ? [[before, after] as const] : []);
  const fingerprints = await loadFingerprints(sql, pairs.flat());
  const differing = pairs.filter(([before, after]) => fingerprints.get(before) !== fingerprints.get(after));
  const results = await loadResults(sql, differing.flat());
  const [baseFormat, headFormat] = [await formatOf(sql, base), await formatOf(sql, head)];
  const causes = new Map<number, Causes>();
  for (const [index, [{ test }]] of differing.entries()) {
    const [before, after] = [results[2 * index]?.result, results[2 * index + 1]?.result];
    if (!before || !after || !causeChanged([before, baseFormat], [after, headFormat])) continue;
    causes.set(test, { before_cause: oneLineCause(before.failure), after_cause: oneLineCause(after.failure) });
  }
  return causes;
}

function cautionsAbout({ id, complete, unnamed, warnings }: StoredRun): string[] {
  const incomplete = `Run ${id} is incomplete, so a test's absence from it shows nothing. ${warnings[0] ?? ""}`;
  return [
    ...(complete ? [] : [incomplete.trimEnd()]),
    ...(unnamed > 0 ? [`Run ${id} counts ${plural(unnamed, "test")} that it does not name.`] : []),
  ];
}

export async function compareRuns(
  sql: Sql,
  question: { baseId: string; headId: string } & Paging,
): Promise<Comparison> {
  const [base, head] = [await findRun(sql, question.baseId), await findRun(sql, question.headId)];
  const problem = problemWith(base, head);
  if (problem) throw new ExpectedError("UsageError", `Cannot compare ${base.id} with ${head.id}. ${problem}`);

  const all = await changesBetween(sql, base, head);
  const testOf = await loadTests(sql, all.map(({ test }) => test));
  all.sort((left, right) => compareText(testOf(left.test).hash, testOf(right.test).hash));
  const ofKind = (wanted: Changed["kind"]): Changed[] => all.filter(({ kind }) => kind === wanted);
  function describe({ test, before, after }: Changed): Comparison["vanished"][number] {
    const known = testOf(test);
    return {
      testId: known.hash,
      test: known.id,
      name: known.name,
      before: before ? OUTCOMES[before.status] : null,
      after: after ? OUTCOMES[after.status] : null,
      evidence: [before && base, after && head].flatMap((run) => run ? citationOf(run, known) : []),
    };
  }

  const kinds = CHANGE_KINDS.map((kind) => [kind, ofKind(kind)] as const).filter(([, found]) => found.length > 0);
  const changes = kinds.flatMap(([kind, found]) => found.map((change) => ({ ...change, kind })));
  const causes = await changedCauses(sql, base, head, ofKind("persistent_failure"));
  const withNewCause = all.flatMap((change) => {
    const cause = causes.get(change.test);
    return cause ? { change, cause } : [];
  });
  const [vanished, skipped] = [ofKind("vanished"), ofKind("newly_skipped")];
  return {
    base: base.id,
    head: head.id,
    counts: Object.fromEntries(kinds.map(([kind, found]) => [kind, found.length])),
    changes: pageOf(changes, question).map((change) => ({ kind: change.kind, ...describe(change) })),
    nextOffset: nextOffsetOf(changes.length, question),
    vanished: pageOf(vanished, question).map(describe),
    newly_skipped: pageOf(skipped, question).map(describe),
    cause_changed: pageOf(withNewCause, question).map(({ change, cause }) => ({ ...describe(change), ...cause })),
    other_counts: { vanished: vanished.length, newly_skipped: skipped.length, cause_changed: causes.size },
    other_next_offset: nextOffsetOf(Math.max(vanished.length, skipped.length, causes.size), question),
    head_complete: head.complete,
    warnings: [head, base].flatMap(cautionsAbout),
  };
}
