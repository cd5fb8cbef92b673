// The difference between the base and the user's tree as hunks, any subset of which makes a version.
import { Buffer } from "node:buffer";
import path from "node:path";
import { diffArrays } from "diff";
import { type Content, EXECUTABLE, hasSameBytes, type Version } from "./content.ts";

/** A file with more changed lines than this counts as rewritten, which is one hunk. */
const MAX_EDITED_LINES = 4000;
/** As for git, a new file was moved from a deleted one if they have this share of their lines in common. */
const MOVED_SHARE = 0.5;
/** Past so many pairs of a new and a deleted file, only those of the same name are compared. */
const MAX_PAIRS = 10_000;

export interface Hunk {
  /** From the top of the tree. */
  file: string;
  /** Where it starts in the base's file and in the user's, counting from 0. */
  baseAt: number;
  presentAt: number;
  /** Lines with their ends, one character a byte. */
  removed: string[];
  added: string[];
  /** Set where the hunk is about the whole file, to what became of it. */
  whole?: string;
  /** The file's new permissions. */
  mode?: number;
  /** The base's file that was moved here. The file's other hunks apply to this. */
  origin?: Content;
}

export interface FileChange {
  file: string;
  base: Content;
  present: Content;
}

function linesOf(content: Content): string[] | null {
  if (content === null || "link" in content || content.bytes.includes(0)) return null;
  return Buffer.from(content.bytes).toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function wholeFile(file: string, whole: string): Hunk {
  return { file, baseAt: 0, presentAt: 0, removed: [], added: [], whole };
}

function lineHunks({ file, base, present }: FileChange): Hunk[] {
  const [before, after] = [linesOf(base), linesOf(present)];
  const changes = before && after && diffArrays(before, after, { maxEditLength: MAX_EDITED_LINES });
  const hunks: Hunk[] = [];
  let [baseAt, presentAt] = [0, 0];
  let open: Hunk | undefined;
  for (const { added, removed, value } of changes || []) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push(open = { file, baseAt, presentAt, removed: [], added: [] });
    if (open) open[added ? "added" : "removed"] = open[added ? "added" : "removed"].concat(value);
    if (!added) baseAt += value.length;
    if (!removed) presentAt += value.length;
  }
  return hunks;
}

function modeHunks({ file, base, present }: FileChange): Hunk[] {
  if (!base || !present || "link" in base || "link" in present || !((base.mode ^ present.mode) & EXECUTABLE)) return [];
  return [{
    ...wholeFile(file, present.mode & EXECUTABLE ? "made executable" : "made not executable"),
    mode: present.mode,
  }];
}

/** Gives a function from a new file to the deleted one that it is most like, if any. */
function originFinder(changes: FileChange[]): (added: FileChange) => FileChange | undefined {
  const deleted = changes.filter(({ present }) => !present).map((change) => ({
    change,
    lines: new Set(linesOf(change.base)),
  }));
  const isFew = deleted.length * changes.filter(({ base }) => !base).length <= MAX_PAIRS;
  const byName = Map.groupBy(deleted, ({ change }) => path.posix.basename(change.file));
  return ({ file, present }) => {
    const candidates = isFew ? deleted : byName.get(path.posix.basename(file))?.slice(0, 20) ?? [];
    const own = new Set(candidates.length > 0 ? linesOf(present) : null);
    const shares = candidates.map(({ change, lines }) => ({
      change,
      share: own.intersection(lines).size / Math.max(own.size, lines.size),
    }));
    return shares.filter(({ share }) => share >= MOVED_SHARE).sort((a, b) => b.share - a.share)[0]?.change;
  };
}

export function hunksOf(changes: FileChange[]): Hunk[] {
  const originOf = originFinder(changes);
  return changes.flatMap((change): Hunk[] => {
    const { file, base, present } = change;
    const origin = base ? undefined : originOf(change);
    const edit = { ...change, base: origin?.base ?? base };
    const [lines, mode] = [lineHunks(edit), modeHunks(edit)];
    const move = origin ? [{ ...wholeFile(file, `moved from ${origin.file}`), origin: origin.base }] : [];
    if (lines.length > 0) return [...move, ...mode, ...lines];
    if (hasSameBytes(edit.base, present)) return [...move, ...mode];
    const whole = wholeFile(file, base === null ? "added" : present === null ? "deleted" : "replaced");
    return [{ ...whole, removed: linesOf(base) ?? [], added: linesOf(present) ?? [] }];
  });
}

function patched(base: Content, hunks: Hunk[]): Content {
  const lines = linesOf(base);
  if (!base || !lines || "link" in base) return base;
  const mode = hunks.find((hunk) => hunk.mode !== undefined)?.mode ?? base.mode;
  let [text, next] = ["", 0];
  for (const { baseAt, removed, added } of hunks) {
    text += lines.slice(next, baseAt).join("") + added.join("");
    next = baseAt + removed.length;
  }
  return { bytes: Buffer.from(text + lines.slice(next).join(""), "latin1"), mode };
}

/** The base with only the chosen ones of all its hunks applied. */
export function versionWith(base: Version, all: Hunk[], chosen: Hunk[]): Version {
  const isChosen = new Set(chosen);
  const version = new Map<string, Content>();
  for (const [file, hunks] of Map.groupBy(all, ({ file }) => file)) {
    const applied = hunks.filter((hunk) => isChosen.has(hunk));
    const content = applied[0]?.origin ?? base.get(file) ?? null;
    if (applied.length < hunks.length) version.set(file, applied.length === 0 ? content : patched(content, applied));
  }
  return version;
}

/** Lines of the user's file. For a hunk that only removes, it is the line that now stands in their place. */
export function linesOfHunk({ presentAt, added }: Hunk): { start_line: number; end_line: number } {
  return { start_line: presentAt + 1, end_line: presentAt + Math.max(added.length, 1) };
}

export function diffOfHunk({ baseAt, presentAt, removed, added, whole }: Hunk): string {
  if (removed.length + added.length === 0) return `(the file was ${whole})`;
  const range = (at: number, { length }: string[]): string => `${length > 0 ? at + 1 : at},${length}`;
  const marked = (mark: string, lines: string[]): string[] =>
    lines.map((line) => mark + Buffer.from(line, "latin1").toString().replace(/\r?\n$/, ""));
  const header = `@@ -${range(baseAt, removed)} +${range(presentAt, added)} @@${whole ? ` file ${whole}` : ""}`;
  return [header, ...marked("-", removed), ...marked("+", added)].join("\n");
}
