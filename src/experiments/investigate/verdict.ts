// From a test's first run alone to the experiments that decide its verdict.
import { causeChanged } from "../../analysis/cause-change.ts";
import { oneLineCause } from "../../analysis/cause.ts";
import { rateInterval } from "../../analysis/interval.ts";
import { isFailing } from "../../model/run.ts";
import { Undetermined } from "../scratch/sandbox.ts";
import type { Base } from "./base.ts";
import { changeDependence } from "./change.ts";
import type { Finding, Verdict } from "./finding.ts";
import { flakinessOf, percent } from "./flakiness.ts";
import type { Setup } from "./lab.ts";
import { after, isMoreThanAlone, orderDependence, recordedOrder } from "./order.ts";
import { isAlike } from "./sameness.ts";
import { ALONE, type Subject, Unsteady } from "./subject.ts";

const IN_PLACE: Setup = { label: "alone, in your own tree", inPlace: true };
/** The recorded order may be the whole suite, so it is rerun less often than one test. */
const ORDER_RERUNS = 3;

export interface Inquiry {
  /** Null without git, or without a commit. */
  base: Base | null;
  /** Of the tests that have been investigated so far. */
  polluters: string[][];
}

async function whenPassingAlone(subject: Subject, { polluters }: Inquiry): Promise<Verdict> {
  const { reruns } = subject.lab.limits;
  const order = recordedOrder(subject);
  const hasOrder = isMoreThanAlone(order);
  const { recorded, target } = subject;
  const hasFailed = recorded !== undefined && isFailing(recorded);
  // Otherwise a test that breaks it in some other way could be blamed.
  if (hasFailed && target.current && target.run.format === "pytest") subject.followRecord();
  const verdict = await orderDependence(subject, polluters) ?? await flakinessOf(subject, ALONE, reruns) ??
    (hasOrder ? await flakinessOf(subject, order, Math.min(reruns, ORDER_RERUNS)) : null);
  if (verdict) return verdict;
  if (hasOrder && subject.tally(order).passed === 0) {
    throw new Undetermined("In the recorded order it neither passes nor fails as it did.");
  }
  const runs = subject.tally(ALONE);
  const failure_rate = rateInterval(0, runs.passed);
  const inOrder = hasOrder ? ` and ${subject.tally(order).passed} in the recorded order` : "";
  const summary = [
    `It passed ${runs.passed} runs alone${inOrder}, which rules out a failure rate above ${
      percent(failure_rate.high)
    }.`,
    ...hasFailed && !target.current ? ["The project has changed since it failed."] : [],
  ];
  return { verdict: "not_reproduced", summary: summary.join(" "), runs, failure_rate };
}

function isAsRecorded({ recorded, reference, target }: Subject): boolean {
  if (!recorded || !reference || !isFailing(recorded)) return false;
  return isAlike(recorded, reference) || !causeChanged([recorded, target.run], [reference, { format: "pytest" }]);
}

/** What must run first for the failure to be the user's, and not one that comes of running alone or in a copy. */
async function companyOf(subject: Subject, { polluters }: Inquiry): Promise<Setup> {
  const { recorded, reference, target } = subject;
  if (isAsRecorded(subject)) return ALONE;
  if (target.current && recorded && isFailing(recorded)) {
    subject.followRecord();
    const needed = (await orderDependence(subject, polluters))?.polluters;
    if (needed) return after(needed);
  } else {
    const { result } = await subject.seeAlone(IN_PLACE);
    if (result && reference && isAlike(result, reference)) return ALONE;
    // A flaky test may have passed there by chance.
    await subject.confirm(ALONE);
  }
  subject.narrowed = `In a scratch copy it fails with ${oneLineCause(reference?.failure ?? null)}.`;
  throw new Undetermined("In your tree it does not. It may need git, or files beside the project.");
}

async function whenFailingAlone(subject: Subject, inquiry: Inquiry): Promise<Verdict> {
  await subject.follow(ALONE);
  const { comparisons } = subject;
  const company = await companyOf(subject, inquiry);
  if (company !== ALONE) {
    subject.comparisons = comparisons;
    await subject.follow(company);
  }
  subject.narrowed = company === ALONE
    ? "It fails alone, every time."
    : `It fails ${company.label}, and in another way alone.`;
  if (inquiry.base) return await changeDependence(subject, inquiry.base, company);
  await subject.confirm(company, 2 * subject.lab.limits.confirmations - 1);
  throw new Undetermined("There is no git history to compare it with.");
}

async function verdictOf(subject: Subject, inquiry: Inquiry): Promise<Verdict> {
  const { outcome, result, account } = await subject.seeAlone(ALONE);
  if (outcome === "absent" || (outcome === "other" && !result)) {
    throw new Undetermined(`It cannot be run alone: ${account}.`);
  }
  subject.reference = result;
  try {
    return await (outcome === "passes" ? whenPassingAlone : whenFailingAlone)(subject, inquiry);
  } catch (error) {
    if (!(error instanceof Unsteady)) throw error;
    if (error.inValuesOnly && subject.loosen()) return await verdictOf(subject, inquiry);
    if (subject.party.length > 1) {
      subject.party = [subject.test];
      return await verdictOf(subject, inquiry);
    }
    const isOfOrder = error.setup.before && !error.setup.code;
    const order = isOfOrder ? error.setup : outcome === "passes" && recordedOrder(subject);
    const flaky = await flakinessOf(subject, ALONE, subject.lab.limits.reruns) ??
      (order && await flakinessOf(subject, order, subject.lab.limits.reruns));
    if (flaky) return flaky;
    throw new Undetermined(error.message);
  }
}

export function findingOf(test: string, verdict: Verdict, subject?: Subject): Finding {
  const failure = oneLineCause((subject?.reference ?? subject?.recorded)?.failure ?? null);
  const runs = subject?.tally(ALONE) ?? { passed: 0, failed: 0 };
  const { verdict: name, summary, ...evidence } = verdict;
  const blank = { failure, culprits: [], first_bad_commit: null, polluters: [], runs };
  return { test, verdict: name, summary, ...blank, ...evidence, experiments: subject?.experiments ?? [] };
}

export async function investigateOne(subject: Subject, inquiry: Inquiry): Promise<Finding> {
  const verdict = await verdictOf(subject, inquiry).catch((error: unknown): Verdict => {
    if (!(error instanceof Undetermined)) throw error;
    return { verdict: "undetermined", summary: `${subject.narrowed} ${error.message}`.trim() };
  });
  return findingOf(subject.test, verdict, subject);
}
