// Lines that only pytest writes.
import { isPrefix } from "../terminal/channels.ts";
import { parseClosing } from "./closing.ts";

const LONGEST = 4000;
const HINT = /=== | =$|::|%\]|ERROR|FAILED| in \d|___|E {3}|pytest|conftest/;
const OWN_LINE = new RegExp(
  [
    /(?<!=)=+ (?:test session starts|FAILURES|ERRORS|short test summary info) =+$/,
    /Test session starts \(platform: /,
    /platform \S{1,20} -- Python \d\S{0,20}, pytest-\d/,
    /(?:\[gw\d{1,4}\] (?:\[[ \d%/]{3,20}\] )?)?(?:FAILED|ERROR|PASSED) [^\s:]{1,400}\.py(?:::\S|$| - )/,
    /(?<![^\s|\]>+])[^\s:|\]>+]{1,400}\.py(?:::\S.{0,1000} (?:PASSED|FAILED|ERROR)\b| [.FEsxXRu]{1,400} +\[[ \d]{3}%\]$)/,
    /(?<![^\s|\]>+])[.FEsxXRu]{1,400} +\[[ \d]{3}%\]$/,
    /(?<!_)_{3,400} (?:ERROR (?:at \w+ of|collecting) |(?:Test[\w.]{0,200}\.)?test).{0,1000} _+$/,
    /(?<!\S)E {3,40}(?:assert |[\w.]{1,200}(?:Error|Exception): )/,
    /INTERNALERROR> /,
    /(?<!\w)\w{1,40} while loading conftest '/,
    /(?:py\.?test|python\S{0,9} -m pytest): error: |ERROR: (?:file or directory not found: |usage: \S{1,40} \[options\] \[file_or_dir\])/,
  ].map(({ source }) => source).join("|"),
);
const CLOSING = /(?<![^\s|\]>+])(=+ )?((?:\d{1,9} [a-z]|no tests ).{0,400}?)( =+)?$/g;

/** The offset at which pytest's own words start, after any prefix, or -1. */
export function findAnchor(whole: string): number {
  const line = whole.slice(0, LONGEST).trimEnd();
  if (!HINT.test(line)) return -1;
  const offset = OWN_LINE.exec(line)?.index ?? findClosing(line);
  return offset >= 0 && isPrefix(line.slice(0, offset)) ? offset : -1;
}

function findClosing(line: string): number {
  if (!/ in \d+\.\d+(?:s| seconds)/.test(line)) return -1;
  const [found] = line.matchAll(CLOSING);
  if (!found?.[2] || !parseClosing(found[2], true)) return -1;
  // Other tools end a sentence with counts and a time, so without bars no word may come before them.
  return found[1] || /(?:^|\d[OEZ]?|[|\]>])\s*$/.test(line.slice(0, found.index)) ? found.index : -1;
}
