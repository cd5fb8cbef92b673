// For a test that fails every time: does it fail on the base too, and if not, which hunks make it?
import { parseNodeId } from "../../model/node-id.ts";
import { keepEnds, plural } from "../../model/text.ts";
import { someOf } from "../../sources/reports/wording.ts";
import { diffOfHunk, type Hunk, linesOfHunk } from "../scratch/hunks.ts";
import { Undetermined } from "../scratch/sandbox.ts";
import type { Base } from "./base.ts";
import { firstBadCommit } from "./commits.ts";
import type { Culprit, Verdict } from "./finding.ts";
import { OutOfTime, type Setup } from "./lab.ts";
import { minimise } from "./minimise.ts";
import { supportOn } from "./order.ts";
import { breaksAtSameStep } from "./sameness.ts";
import { ALONE, type Sight, type Subject, Unsteady } from "./subject.ts";
import { Variations, without } from "./variations.ts";

const DIFF_CHARS = 1500;
const MAX_CAUSES = 3;
const COMPILED = /\.(?:c|cc|cpp|h|hpp|pyx|pxd|rs|f90)$/;
const DEPENDENCIES = /(?:^|\/)(?:requirements[^/]*\.txt|[^/]*\.lock|pyproject\.toml|setup\.(?:py|cfg))$/;

function nameOf({ name, id }: Base): string {
  return `the base (${name}, ${id.slice(0, 12)})`;
}

/** A new test's file is kept whole, unless what breaks the test is in that file too, as with a doctest. */
async function keepingNewTest(variations: Variations): Promise<Variations> {
  const { file } = parseNodeId(variations.subject.test);
  const inFile = variations.hunks.filter((hunk) => variations.fileOf(hunk) === file);
  const whole = variations.keeping(inFile);
  if (inFile.length < 2 || !await whole.fails([])) return whole;
  const runs = async (hunks: Hunk[]): Promise<boolean> =>
    ["passes", "fails"].includes((await variations.see(hunks)).outcome);
  const least = variations.keeping(await minimise(inFile, { fails: runs }));
  return await least.fails([]) ? whole : least;
}

/**
 * Half of a harmless change can fail just as the real cause does. The real cause is the one whose removal from the
 * user's tree helps. Where none does, there are several, and all are given.
 */
async function causesIn(variations: Variations): Promise<Hunk[][]> {
  const { hunks, subject, fails } = variations;
  const narrowed = (left: Hunk[]): void => {
    subject.narrowed = `It does not fail like this on the base. The search was down to ${variations.placesOf(left)}.`;
  };
  const causes: Hunk[][] = [];
  let rest = hunks;
  do {
    const cause = await minimise(rest, { fails, narrowed });
    if (!await fails(without(hunks, cause))) return [cause];
    causes.push(cause);
    rest = without(rest, cause);
  } while (causes.length < MAX_CAUSES && rest.length > 0 && await fails(rest));
  return causes;
}

/** The hunks that decide come first. One that only alters the values or words of a failure is left out. */
async function confirmedCulprits(variations: Variations, cause: Hunk[]): Promise<Culprit[]> {
  const { subject, company, hunks } = variations;
  subject.narrowed = `The failure follows ${variations.placesOf(cause)}, which was not confirmed.`;
  if ((await subject.confirm(variations.setup(cause))).outcome !== "fails") throw new Unsteady(company);
  const deciding: Culprit[] = [];
  const prerequisites: Culprit[] = [];
  const altering: Culprit[] = [];
  for (const hunk of cause) {
    const { outcome, result } = await subject.confirm(variations.setup(without(cause, [hunk])));
    if (outcome === "fails") throw new Unsteady(company);
    const culprit = {
      file: variations.fileOf(hunk),
      ...linesOfHunk(hunk),
      diff: keepEnds(diffOfHunk(hunk), DIFF_CHARS),
    };
    // Importing a moved module is needed for its fault to show, but undoing that in the user's tree only breaks more.
    const decides = cause.length === 1 ||
      (outcome === "passes" && (await variations.see(without(hunks, [hunk]))).outcome !== "other");
    if (decides) deciding.push(culprit);
    else if (result && subject.reference && breaksAtSameStep(subject.reference, result)) altering.push(culprit);
    else prerequisites.push(culprit);
  }
  if (deciding.length === 0) return [...altering, ...prerequisites];
  return [...deciding, ...prerequisites.map((culprit) => ({ ...culprit, prerequisite: true }))];
}

/** Why failing on the base too may not show that the change is innocent. */
function blindSpotOf({ subject: { target, lab }, base, hunks }: Variations, { unguarded }: Sight): string | undefined {
  const unvaried = [
    ...base.submodules,
    ...new Set(hunks.map(({ file }) => file).filter((file) => COMPILED.test(file))),
  ];
  if (unvaried.length > 0) {
    return `${someOf(unvaried)} changed. Submodules and compiled code stay as you have them in every experiment`;
  }
  if (unguarded && hunks.length > 0) {
    return `it starts ${unguarded} without PYTHONPATH, so your editable install may have given it your own tree`;
  }
  if ((target.hungSeconds ?? 0) > lab.hangSeconds) return `the budget left it only ${lab.hangSeconds} s to finish in`;
}

async function inherited(variations: Variations): Promise<Verdict> {
  const { subject, base, company, hunks, kept } = variations;
  const blindSpot = blindSpotOf(variations, await variations.see([]));
  await subject.confirm(variations.setup([]));
  await subject.confirm(company);
  if (blindSpot) throw new Undetermined(`It fails on ${nameOf(base)} too, but ${blindSpot}.`);
  const { fork } = base;
  const summary = [
    kept.length > 0
      ? `The test is new, and fails the same way against the code of ${nameOf(base)}.`
      : `It fails the same way on ${nameOf(base)}${company === ALONE ? "" : `, ${company.label}`}.`,
    ...base.hunks.length === 0 ? ["Your tree does not differ from that; give an older base to look further back."] : [],
    ...fork
      ? [`That includes your commits since ${fork.branch}; to test them, give the base ${fork.id.slice(0, 12)}.`]
      : [],
    ...hunks.some(({ file }) => DEPENDENCIES.test(file)) ? ["Both ran with the packages that are installed now."] : [],
  ];
  return { verdict: "inherited", summary: summary.join(" "), runs: subject.tally(company) };
}

async function causedByChange(variations: Variations, onBase: Sight): Promise<Verdict> {
  const { subject, base, company, hunks, kept } = variations;
  const [cause = [], ...others] = await causesIn(variations);
  const culprits = await confirmedCulprits(variations, cause);
  const places = someOf(culprits.map(({ file, start_line }) => `${file}:${start_line}`));
  const summary = [
    ...company === ALONE ? [] : [`It does not work alone, so it was run ${company.label}.`],
    onBase.outcome === "passes"
      ? `It passes on ${nameOf(base)}${kept.length > 0 ? ", where the test is new" : ""}.`
      : `On ${nameOf(base)} it ${onBase.result ? "fails in a different way" : "cannot run"}: ${onBase.account}.`,
    `${culprits.length} of ${plural(hunks.length, "hunk")}`,
    `${culprits.length > 1 ? "together make" : "makes"} it fail as it does now: ${places}.`,
    ...others.map((other) => `It also fails without that, through ${variations.placesOf(other)}.`),
  ];
  const { commit, remark } = await firstBadCommit(variations, onBase).catch((error: unknown) => {
    if (!(error instanceof OutOfTime)) throw error;
    return { commit: null, remark: "No time was left to find the commit." };
  });
  const base_failure = onBase.result && onBase.account;
  const evidence = {
    culprits,
    first_bad_commit: commit,
    runs: subject.tally(company),
    ...base_failure && { base_failure },
  };
  return { verdict: "caused_by_change", summary: [...summary, remark ?? []].flat().join(" "), ...evidence };
}

/** `company` is a setup in which the user's tree has the failure. */
export async function changeDependence(subject: Subject, base: Base, company: Setup): Promise<Verdict> {
  let variations = new Variations(subject, base, company);
  if ((await variations.see([])).outcome === "absent") variations = await keepingNewTest(variations);
  const onBase = await variations.see([]);
  if (onBase.outcome !== "fails") return await causedByChange(variations, onBase);

  const support = company === ALONE && variations.hunks.length > 0 && await supportOn(subject, variations.setup([]));
  if (!support) return await inherited(variations);
  subject.party = [subject.test];
  await subject.follow(support);
  return await changeDependence(subject, base, support);
}
