// The line that ends a session: `2 failed, 40 passed, 1 warning in 0.42s`.

export interface Closing {
  failed: number;
  errors: number;
  /** With unexpected passes. */
  passed: number;
  /** With expected failures. */
  skipped: number;
  deselected: number;
  durationMs: number;
  /** Without bars, as `-q` prints it. */
  quiet: boolean;
  /** The session only listed its tests. */
  collectOnly: boolean;
}

const FIELDS = new Map<string, "failed" | "errors" | "passed" | "skipped" | "deselected">([
  ["failed", "failed"],
  ["subtests failed", "failed"],
  ["error", "errors"],
  ["errors", "errors"],
  ["passed", "passed"],
  ["xpassed", "passed"],
  ["skipped", "skipped"],
  ["xfailed", "skipped"],
  ["deselected", "deselected"],
]);
const ENDING = / in (\d{1,9}(?:\.\d{1,9})?)(?:s| seconds)(?: \([\w ,:]{1,30}\))?$/;
const PART = /^(\d{1,9}) ([a-z][a-z _-]{0,40})$/i;
const KNOWN_PART = /^\d+ (?:x?failed|x?passed|skipped|errors?|deselected|warnings?)$|^no tests ran$/;
const COLLECTED = /^(?:no tests|\d+(?:\/\d+)? tests?) collected(?: \(\d+ deselected\))?$/;
const SUGAR_RESULTS = /^Results \((\d{1,9}\.\d+)s(?: \([\w ,:]{1,30}\))?\):$/;
const LONGEST = 400;

function blank(seconds: string, quiet: boolean): Closing {
  const durationMs = Math.round(Number(seconds) * 1000);
  return { failed: 0, errors: 0, passed: 0, skipped: 0, deselected: 0, durationMs, quiet, collectOnly: false };
}

/** Adds a part such as `40 passed`. */
export function addPart(closing: Closing, part: string): void {
  const [, count, noun = ""] = PART.exec(part) ?? [];
  const field = FIELDS.get(noun);
  if (field) closing[field] += Number(count);
}

export function parseClosing(text: string, quiet: boolean): Closing | undefined {
  const ending = text.length < LONGEST ? ENDING.exec(text) : null;
  if (!ending?.[1]) return undefined;
  const parts = text.slice(0, ending.index).split(", ");
  const collectOnly = COLLECTED.test(parts[0] ?? "");
  const isOurs = parts.some((part) => KNOWN_PART.test(part)) &&
    parts.every((part) => PART.test(part) || KNOWN_PART.test(part));
  if (!collectOnly && !isOurs) return undefined;
  const closing = { ...blank(ending[1], quiet), collectOnly };
  for (const part of parts) addPart(closing, part);
  return closing;
}

/** pytest-sugar and pytest-pretty write `Results (0.42s):`, and then one part on each indented line. */
export function parseSugarClosing(line: string): Closing | undefined {
  const seconds = SUGAR_RESULTS.exec(line)?.[1];
  return seconds === undefined ? undefined : blank(seconds, false);
}
