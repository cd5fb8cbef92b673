// The difference between the base and the user's tree as hunks, any subset of which makes a version.
import { Buffer } from "node:buffer";
import { diffArrays } from "diff";
import type { Content, Version } from "./copy.ts";

/** A file with more changed lines than this counts as rewritten, which is one hunk. */
const MAX_EDITED_LINES = 4000;

export interface Hunk {
  /** From the top of the tree. */
  file: string;
  /** Where it starts in the base's file and in the user's, counting from 0. */
  baseAt: number;
  presentAt: number;
  /** Lines with their ends, one character a byte. */
  removed: string[];
  added: string[];
  /** Set where the hunk is the whole file, to what became of it. */
  whole?: "added" | "deleted" | "replaced";
}

function linesOf(content: Content): string[] | null {
  if (content === null || "link" in content || content.bytes.includes(0)) return null;
  return Buffer.from(content.bytes).toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function hunksOf(file: string, base: Content, present: Content): Hunk[] {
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
  if (hunks.length > 0) return hunks;
  const whole = base === null ? "added" : present === null ? "deleted" : "replaced";
  return [{ file, baseAt: 0, presentAt: 0, removed: before ?? [], added: after ?? [], whole }];
}

function patched(base: Content, hunks: Hunk[]): Content {
  const lines = linesOf(base);
  if (!base || !lines || "link" in base) return base;
  let [text, next] = ["", 0];
  for (const { baseAt, removed, added } of hunks) {
    text += lines.slice(next, baseAt).join("") + added.join("");
    next = baseAt + removed.length;
  }
  return { bytes: Buffer.from(text + lines.slice(next).join(""), "latin1"), mode: base.mode };
}

/** The base with only the chosen ones of all its hunks applied. */
export function versionWith(base: Version, all: Hunk[], chosen: Hunk[]): Version {
  const isChosen = new Set(chosen);
  const version = new Map<string, Content>();
  for (const [file, hunks] of Map.groupBy(all, ({ file }) => file)) {
    const applied = hunks.filter((hunk) => isChosen.has(hunk));
    const content = base.get(file) ?? null;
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
