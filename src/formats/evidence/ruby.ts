// Ruby: RSpec and minitest.
import type { Frame } from "../../model/run.ts";
import { type Comparison, mapSides, readLabels, readUnifiedDiff } from "./comparison.ts";
import { type Account, attachSource, dedent, type Findings, makeFrame, matchShort, splitStack } from "./language.ts";

const FRAME = /^(?:# |from )?((?:[A-Za-z]:)?[^\s:][^:]*|<internal:[^>]+>):(\d+):in [`'](.*)'$/;
const MINITEST_TITLE = /^(?:Failure|Error):\n.*?(?: \[([^\n[]{1,500}):(\d+)\])?:\n/;
const RSPEC_SOURCE = /^Failure\/Error:(.*)$/m;
const HEADING = /^([A-Z]\w*(?:::[A-Z]\w*){0,30}):\s/;
const LIBRARY =
  /\/(?:gems|lib\/ruby|rubygems|vendor_ruby)\/|^<internal:|(?:^|\/)(?:bin|exe)\/(?:rspec|bundle|rake|rails)$/;

function parseFrame(line: string): Frame | undefined {
  const [, file, number, label = ""] = matchShort(FRAME, line);
  if (!file) return undefined;
  const name = label.replace(/^(?:block|rescue|ensure)(?: \(\d+ levels\))? in /, "");
  return makeFrame(file.replace(/^\.\//, ""), number, name.startsWith("<") ? undefined : name, LIBRARY.test(file));
}

/** A method written in C is listed at the place of its caller, as if the project had defined it there. */
function withoutNativeCalls(frames: Frame[]): Frame[] {
  return frames.filter(({ file, line }, index) => file !== frames[index - 1]?.file || line !== frames[index - 1]?.line);
}

function compare(message: string): Comparison | undefined {
  if (/^Got \d+ failures/.test(message)) return undefined;
  const labelled = readLabels(message, {
    expected: /^(?:[Ee]xpected:|expected (?=#<|true$|false$))/,
    actual: /^(?:got:|Actual:|got (?=#<|true$|false$|nil$))/,
  });
  // RSpec shortens long values in the middle.
  return mapSides(
    labelled,
    (value) => value.length > 150 && value.includes("...") ? null : value.replace(/^#<[\w:]+> => /, ""),
  ) ??
    readUnifiedDiff(message);
}

export function describeRuby({ type, message, text }: Account): Findings | undefined {
  const [title = "", file, line] = MINITEST_TITLE.exec(text) ?? [];
  const printed = splitStack(text.slice(title.length), parseFrame);
  const source = RSPEC_SOURCE.exec(printed.head);
  const frames = withoutNativeCalls(printed.frames);
  if (frames.length === 0 && file) frames.push(makeFrame(file, line));
  if (frames.length === 0 && !source && !/^(?:RSpec|Minitest)::/.test(type)) return undefined;
  attachSource(frames, source?.[1]?.startsWith(" Unable to ") ? undefined : source?.[1]);

  // minitest's message attribute holds only the first line.
  const body = source ? printed.head.slice(source.index + source[0].length) : printed.head;
  const whole = title || !message ? dedent(body) : message;
  const [heading = "", name = ""] = HEADING.exec(whole) ?? [];
  const isHeading = name !== "" && (name === type || /::|Error$/.test(name));
  const words = isHeading ? dedent(whole.slice(heading.length)) : whole;
  return { error_type: isHeading ? name : type, message: words, frames, ...compare(words) };
}
