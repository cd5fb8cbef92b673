// For a test that fails every time: does it fail on the base too, and if not, which hunks make it?
import path from "node:path";
import { parseNodeId } from "../../model/node-id.ts";
import { keepEnds, plural } from "../../model/text.ts";
import { someOf } from "../../sources/reports/wording.ts";
import { relativeTo } from "../../system/files.ts";
import { diffOfHunk, type Hunk, linesOfHunk, versionWith } from "../scratch/hunks.ts";
import { Undetermined } from "../scratch/sandbox.ts";
import type { Base } from "./base.ts";
import { firstBadCommit } from "./commits.ts";
import type { Culprit, Verdict } from "./finding.ts";
import { OutOfTime, PRESENT, type Setup } from "./lab.ts";
import { minimise } from "./minimise.ts";
import { ALONE, type Sight, type Subject, Unsteady } from "./subject.ts";

const DIFF_CHARS = 1500;
const MAX_CAUSES = 3;
const COMPILED = /\.(?:c|cc|cpp|h|hpp|pyx|pxd|rs|f90)$/;
const DEPENDENCIES = /(?:^|\/)(?:requirements[^/]*\.txt|[^/]*\.lock|pyproject\.toml|setup\.(?:py|cfg))$/;

/** The hunks that are varied, and experiments on subsets of them. */
class Variations {
  readonly hunks: Hunk[];
  readonly #numbers: Map<Hunk, number>;

  /** The files in `kept` stay as the user has them. */
  constructor(readonly subject: Subject, readonly base: Base, readonly kept: string[]) {
    this.hunks = base.hunks.filter(({ file }) => !kept.includes(file));
    this.#numbers = new Map(base.hunks.map((hunk, number) => [hunk, number]));
  }

  fileOf({ file }: Hunk): string {
    return relativeTo(this.subject.lab.sandbox.project.root, path.join(this.base.repository.top, file));
  }

  placesOf(hunks: Hunk[]): string {
    return someOf(hunks.map((hunk) => `${this.fileOf(hunk)}:${linesOfHunk(hunk).start_line}`));
  }

  setup(chosen: Hunk[]): Setup {
    const { base, hunks, kept } = this;
    const isChosen = new Set(chosen);
    const rest = hunks.filter((hunk) => !isChosen.has(hunk));
    const ground = kept.length > 0 ? "the base with your test file" : "the base";
    const many = rest.length <= 3 ? `your tree without ${this.placesOf(rest)}` : "larger subsets of the hunks";
    const label = chosen.length === 0 ? ground : chosen.length <= 3 ? `${ground} + ${this.placesOf(chosen)}` : many;
    if (rest.length === 0) return { label, code: PRESENT };
    const key = rest.map((hunk) => this.#numbers.get(hunk)).join();
    return { label, code: { key, version: versionWith(base.version, hunks, chosen) } };
  }

  see(chosen: Hunk[]): Promise<Sight> {
    return this.subject.see(this.setup(chosen));
  }

  fails = async (chosen: Hunk[]): Promise<boolean> => (await this.see(chosen)).outcome === "fails";
}

function without(hunks: Hunk[], removed: Hunk[]): Hunk[] {
  return hunks.filter((hunk) => !removed.includes(hunk));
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

async function confirmedCulprits(variations: Variations, cause: Hunk[]): Promise<Culprit[]> {
  const { subject } = variations;
  subject.narrowed = `The failure follows ${variations.placesOf(cause)}, which was not confirmed.`;
  if ((await subject.confirm(variations.setup(cause))).outcome !== "fails") throw new Unsteady(ALONE);
  const culprits: Culprit[] = [];
  for (const hunk of cause) {
    const { outcome } = await subject.confirm(variations.setup(without(cause, [hunk])));
    if (outcome === "fails") throw new Unsteady(ALONE);
    const diff = keepEnds(diffOfHunk(hunk), DIFF_CHARS);
    const prerequisite = outcome !== "passes" && cause.length > 1;
    culprits.push({ file: variations.fileOf(hunk), ...linesOfHunk(hunk), diff, ...prerequisite && { prerequisite } });
  }
  return culprits;
}

async function inherited(variations: Variations, baseName: string): Promise<Verdict> {
  const { subject, base, hunks, kept } = variations;
  await subject.confirm(variations.setup([]));
  await subject.confirm(ALONE);
  const files = [...new Set(hunks.map(({ file }) => file))];
  const unvaried = [...base.submodules, ...files.filter((file) => COMPILED.test(file))];
  if (unvaried.length > 0) {
    const why = "Submodules and compiled code stay as you have them in every experiment";
    throw new Undetermined(`It fails on ${baseName} too, but ${someOf(unvaried)} changed. ${why}.`);
  }
  const summary = [
    kept.length > 0
      ? `The test is new, and fails the same way against the code of ${baseName}.`
      : `It fails the same way on ${baseName}.`,
    ...base.hunks.length === 0 ? ["Your tree does not differ from that; give an older base to look further back."] : [],
    ...files.some((file) => DEPENDENCIES.test(file)) ? ["Both ran with the packages that are installed now."] : [],
  ];
  return { verdict: "inherited", summary: summary.join(" "), runs: subject.tally(ALONE) };
}

export async function changeDependence(subject: Subject, base: Base): Promise<Verdict> {
  const baseName = `the base (${base.name}, ${base.id.slice(0, 12)})`;
  let variations = new Variations(subject, base, []);
  if ((await variations.see([])).outcome === "absent") {
    const file = path.join(subject.lab.sandbox.project.root, parseNodeId(subject.test).file);
    variations = new Variations(subject, base, [relativeTo(base.repository.top, file)]);
  }
  const onBase = await variations.see([]);
  if (onBase.outcome === "fails") return await inherited(variations, baseName);

  const [cause = [], ...others] = await causesIn(variations);
  const culprits = await confirmedCulprits(variations, cause);
  const isNew = variations.kept.length > 0;
  const summary = [
    onBase.outcome === "passes"
      ? `It passes on ${baseName}${isNew ? ", where the test is new" : ""}.`
      : `On ${baseName} it ${onBase.result ? "fails in a different way" : "cannot run"}: ${onBase.account}.`,
    `${cause.length} of ${plural(variations.hunks.length, "hunk")} ${
      cause.length > 1 ? "together make" : "makes"
    } it ` +
    `fail as it does now: ${variations.placesOf(cause)}.`,
    ...others.map((other) => `It also fails without that, through ${variations.placesOf(other)}.`),
  ];
  const first_bad_commit = await firstBadCommit(subject, base, { kept: variations.kept, onBase }).catch((error) => {
    if (!(error instanceof OutOfTime)) throw error;
    summary.push("No time was left to find the commit.");
    return null;
  });
  const base_failure = onBase.result && onBase.account;
  const evidence = { culprits, first_bad_commit, runs: subject.tally(ALONE), ...base_failure && { base_failure } };
  return { verdict: "caused_by_change", summary: summary.join(" "), ...evidence };
}
