// Fits a run's groups into a number of characters: as many groups as possible first, then as much about each.
import { type FailureGroup, groupFailures } from "../../../analysis/groups.ts";
import { ExpectedError } from "../../../model/errors.ts";
import { verdictOf } from "../../../model/run.ts";
import { keepEnds } from "../../../model/text.ts";
import { type Evidence, withWarnings } from "../../../sources/evidence.ts";
import { PLAIN } from "../../../system/terminal.ts";
import { DEFAULT_CHARS, PAGE } from "../../parameters.ts";
import { provenanceOf } from "../provenance.ts";
import { groupText, triageText } from "../views/triage.ts";
import {
  BARE,
  BRIEF,
  describeGroup,
  type Detail,
  FAIR,
  FULL,
  type GroupEvidence,
  groupEvidence,
  LAVISH,
} from "./group.ts";
import type { Triage, TriageGroup } from "./shape.ts";

export interface Selection {
  max_chars: number;
  group?: string;
  offset?: number;
}

export interface Trimmings {
  /** Where source lines are looked up when the evidence has no project. */
  cwd: string;
  /** More fields for the answer. */
  fields: Partial<Triage>;
  /** What the ledger knows of each of the groups that may be shown. */
  history(groups: FailureGroup[]): Promise<{ marks: TriageGroup["history"][]; warnings: string[] }>;
}

/** The answer must fit as JSON and as text. */
function sizeOf(group: TriageGroup): number {
  return Math.max(JSON.stringify(group).length, groupText(group, PLAIN).length) + 2;
}

/** Room is counted for the largest numbers that `omitted` could come to hold. */
function frameSize(frame: Triage): number {
  const most = Math.max(frame.counts.failed, 1);
  const widest = { ...frame, omitted: { ...frame.omitted, groups: most, tests: most, next_offset: most } };
  return Math.max(JSON.stringify(widest).length, triageText(widest, PLAIN).length) + 1;
}

/** Everything but the groups. Warnings give way until half of the room is left for those. */
function frameOf(evidence: Evidence, max: number, fields: Trimmings["fields"]): Triage {
  const { run, root } = evidence;
  const { run_id, ...provenance } = provenanceOf(evidence);
  const share = run.counts.failed > 0 ? max / 2 : max;
  const frame: Triage = {
    verdict: verdictOf(run),
    run_id,
    ...provenance,
    complete: run.complete,
    counts: run.counts,
    ...fields,
    warnings: run.warnings.slice(0, PAGE).map((warning) => keepEnds(warning, Math.floor(share / 2))),
    root,
    groups: [],
    omitted: { groups: 0, tests: 0 },
  };
  const omitWarnings = (): number | undefined =>
    frame.omitted.warnings = run.warnings.length - frame.warnings.length || undefined;
  omitWarnings();
  while (frame.warnings.length > 0 && frameSize(frame) > (frame.warnings.length > 1 ? share : max)) {
    frame.warnings.pop();
    omitWarnings();
  }
  return frameSize(frame) > max ? { ...frame, root: undefined, stale_reasons: [] } : frame;
}

function findGroup(groups: FailureGroup[], wanted: string, runId: string): FailureGroup {
  const [group, other] = groups.filter(({ fingerprint }) => fingerprint.startsWith(wanted));
  if (group && !other) return group;
  const problem = other ? `More than one group starts with ${wanted}` : `There is no group ${wanted}`;
  throw new ExpectedError("GroupNotFoundError", `${problem} in run ${runId}. Give a fingerprint from its triage.`);
}

type Describe = (evidence: GroupEvidence, detail: Detail) => TriageGroup;

async function fitGroups(
  groups: FailureGroup[],
  room: number,
  details: Detail[],
  load: (group: FailureGroup) => Promise<GroupEvidence>,
  describe: Describe,
): Promise<TriageGroup[]> {
  const shown: { evidence: GroupEvidence; told: TriageGroup }[] = [];
  for (const group of groups.slice(0, PAGE)) {
    const evidence = await load(group);
    const told = [BRIEF, ...shown.length === 0 ? [BARE] : []].map((detail) => describe(evidence, detail))
      .find((candidate) => sizeOf(candidate) <= room);
    if (!told) break;
    room -= sizeOf(told);
    shown.push({ evidence, told });
  }
  for (const detail of details) {
    for (const entry of shown) {
      const richer = describe(entry.evidence, detail);
      const growth = sizeOf(richer) - sizeOf(entry.told);
      if (growth > room) continue;
      room -= growth;
      entry.told = richer;
    }
  }
  return shown.map(({ told }) => told);
}

/** One group with a page of its tests. The first of them is the example, and gets at most half of the room. */
function fitPage(evidence: GroupEvidence, offset: number, room: number, describe: Describe): TriageGroup[] {
  const ids = evidence.group.tests.slice(offset, offset + PAGE).map(({ id }) => id);
  const page = (detail: Detail, count: number): TriageGroup => ({
    ...describe(evidence, detail),
    tests: ids.slice(0, count),
  });
  const share = ids.length > 1 ? room / 2 : room;
  const detail = [LAVISH, FULL, FAIR, BRIEF].find((level) => sizeOf(page(level, 1)) <= share) ?? BARE;
  let count = 0;
  while (count < ids.length && sizeOf(page(detail, count + 1)) <= room) count++;
  return count > 0 ? [page(detail, count)] : [];
}

export async function fitTriage(evidence: Evidence, selection: Selection, trimmings: Trimmings): Promise<Triage> {
  const { max_chars, offset = 0 } = selection;
  const all = groupFailures(evidence.run);
  const chosen = selection.group ? findGroup(all, selection.group, evidence.run_id) : undefined;
  const candidates = chosen ? [chosen] : all.slice(offset, offset + PAGE);
  const { marks, warnings } = await trimmings.history(candidates);
  const frame = frameOf(withWarnings(evidence, warnings), max_chars, trimmings.fields);
  const room = max_chars - frameSize(frame);
  const describe: Describe = (told, detail) => ({
    ...describeGroup(told, detail),
    history: marks[candidates.indexOf(told.group)],
  });
  const roots = { recorded: evidence.run.root, local: evidence.root ?? trimmings.cwd };

  const details = [FAIR, FULL, ...max_chars > DEFAULT_CHARS ? [LAVISH] : []];
  const groups = chosen
    ? fitPage(await groupEvidence(chosen, chosen.tests[offset] ?? chosen.tests[0], roots), offset, room, describe)
    : await fitGroups(candidates, room, details, (group) => groupEvidence(group, group.tests[0], roots), describe);

  const named = groups.reduce((sum, { tests }) => sum + tests.length, 0);
  const [reached, available] = chosen ? [offset + named, chosen.tests.length] : [offset + groups.length, all.length];
  if (reached === offset && offset < available && (chosen || offset > 0)) {
    throw new ExpectedError("UsageError", `Not even one entry fits in ${max_chars} characters. Raise max_chars.`);
  }
  const omitted = {
    ...frame.omitted,
    groups: all.length - groups.length,
    tests: (chosen?.tests.length ?? evidence.run.counts.failed) - named,
    next_offset: reached < available ? reached : undefined,
  };
  return { ...frame, groups, omitted };
}
