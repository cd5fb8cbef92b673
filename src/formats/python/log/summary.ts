// The "short test summary info": `FAILED id - message`. It is the one place that always has whole node ids.
import type { PhaseReport } from "../fold.ts";
import { titleOf } from "./titles.ts";

export interface Mention extends PhaseReport {
  /** pytest cuts it to the terminal's width, or drops it. */
  message?: string;
}

export const OUTCOMES: ReadonlyMap<string, PhaseReport["outcome"]> = new Map([
  ["PASSED", "passed"],
  ["XPASS", "passed"],
  ["FAILED", "failed"],
  ["SUBFAILED", "failed"],
  ["SUBFAIL", "failed"],
  ["ERROR", "error"],
  ["SKIPPED", "skipped"],
  ["XFAIL", "xfailed"],
  ["RERUN", "rerun"],
]);

const SUMMARY_LINE = /^(?:(?:PASSED|X?PASS|FAILED|SKIPPED|XFAIL|RERUN) \S|ERROR(?: \S| {2}- | ?$)|SUB[A-Z]{4,7}[[( ])/;
const OLD_SUBTEST = /^([[(].{0,1000}?[\])]) (SUB[A-Z]{4,7}) /;
const SUBTEST = /^(SUB[A-Z]{4,7})([[(].{0,1000}?[\])])? (?=[^\s:]{1,400}::)/;
const SEPARATOR = " - ";
const AFTER_ID = /^(?: ?$| - (?:assert |\[XPASS|[\w.]{1,200}(?::|$)))/;

export function isSummaryLine(line: string): boolean {
  return SUMMARY_LINE.test(line) || OLD_SUBTEST.test(line);
}

/** Splits a result into its status word, the description of its subtest if it has one, and the rest. */
export function splitSubtest(line: string): { word: string; subtest?: string; rest: string } {
  const current = SUBTEST.exec(line);
  if (current?.[1]) return { word: current[1], subtest: current[2] ?? "", rest: line.slice(current[0].length) };
  const old = OLD_SUBTEST.exec(line);
  if (old?.[2]) return { word: old[2], subtest: old[1], rest: line.slice(old[0].length) };
  const [word = ""] = line.split(" ", 1);
  return { word, rest: line.slice(word.length + 1) };
}

/** `titles` are the log's headings, which show where an id ends if its parameters hold the separator. */
export function readSummary(lines: string[], titles: ReadonlySet<string>): Mention[] {
  const mentions: Mention[] = [];
  let continued: Mention | undefined;
  for (const line of lines) {
    if (!isSummaryLine(line)) {
      if (continued) continued.message += `\n${line}`;
      continue;
    }
    const mention = parseMention(line, titles);
    if (mention) mentions.push(mention);
    continued = mention?.message === undefined || mention.message.endsWith("...") ? undefined : mention;
  }
  return mentions;
}

function parseMention(line: string, titles: ReadonlySet<string>): Mention | undefined {
  const { word, subtest, rest: described } = splitSubtest(line);
  const outcome = OUTCOMES.get(word);
  const rest = described.replace(/^at (?:setup|teardown) of /, "");
  const end = endOfId(rest, titles);
  const id = rest.slice(0, end).trimEnd();
  // Skips are folded by place, as `SKIPPED [2] file:line: reason`, and name no test.
  if (!outcome || id.startsWith("[") || (id.includes(" ") && !/\.\w+(?:::|$)/.test(id))) return undefined;
  const message = end < rest.length ? rest.slice(end).replace(/^ (?:- ?)?/, "") : undefined;
  const reason = outcome === "skipped" || outcome === "xfailed" ? message?.replace(/^Skipped: /, "") : undefined;
  return { id, outcome, subtest, message, details: { skip_reason: reason || undefined } };
}

function endOfId(text: string, titles: ReadonlySet<string>): number {
  const pathEnd = text.indexOf("::");
  const separator = text.indexOf(SEPARATOR);
  if (separator >= 0 && (pathEnd < 0 || separator < pathEnd) && /^\S*$|\.py$/.test(text.slice(0, separator))) {
    return separator;
  }
  if (pathEnd < 0) return separator < 0 ? text.length : separator;
  const stop = text.slice(pathEnd).search(/\[| - /);
  if (stop < 0) return text.length;
  if (text[pathEnd + stop] === " ") return pathEnd + stop;
  const ends: number[] = [];
  for (const { index } of text.matchAll(/\](?= - | ?$)/g)) if (index > pathEnd && ends.push(index + 1) > 20) break;
  const balances = (id: string) => id.split("[").length === id.split("]").length;
  const likely = ends.filter((end) => AFTER_ID.test(text.slice(end)));
  return ends.find((end) => titles.has(titleOf(text.slice(0, end)))) ??
    likely.find((end) => balances(text.slice(0, end))) ?? likely[0] ??
    ends.find((end) => balances(text.slice(0, end))) ?? ends[0] ?? text.length;
}
