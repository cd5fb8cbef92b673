// PHP: PHPUnit and Pest.
import type { Frame } from "../../model/run.ts";
import { type Comparison, type Phrase, readPhrases, readUnifiedDiff } from "./comparison.ts";
import { type Account, type Findings, makeFrame, matchShort, splitStack } from "./language.ts";

const FRAME = /^(?:at )?((?:[A-Za-z]:|phar:)?[^\s:][^:]*\.phpt?):(\d+)$/;
const TITLE = /^[\w\\]{1,500}::\w+(?: with data set .*)?\n/;
const SENTENCE = /^Failed asserting that .*$/m;

const PHRASES: Phrase[] = [
  ["actual", "that actual size ", " matches expected size ", "."],
  ["actual", "that ", " matches expected ", "."],
  ["actual", "that ", " is identical to ", "."],
];

function parseFrame(line: string): Frame | undefined {
  const [, file, number] = matchShort(FRAME, line);
  return file
    ? makeFrame(file, number, undefined, /(?:^|[\\/])vendor[\\/]|^phar:|^\/usr\/share\/php\//.test(file))
    : undefined;
}

function compare(message: string): Comparison | undefined {
  const sentence = SENTENCE.exec(message)?.[0] ?? "";
  const [, actual, expected] = matchShort(/^Failed asserting that (.+) is (true|false|null)\.$/, sentence);
  if (actual && expected) return { actual, expected };
  return readPhrases(sentence, PHRASES) ??
    (/^Failed asserting that two /.test(sentence) ? readUnifiedDiff(message) : undefined);
}

export function describePhp({ type, message, text }: Account): Findings | undefined {
  const [thrown = "", ...causes] = (text || message).split(/^Caused by$/m);
  const { head, frames } = splitStack(thrown, parseFrame);
  if (frames.length === 0 && !type.startsWith("PHPUnit\\") && !SENTENCE.test(head)) return undefined;
  const whole = head.replace(TITLE, "") || message;
  const words = type && whole.startsWith(`${type}: `) ? whole.slice(type.length + 2) : whole;
  const causeFrames = splitStack(causes.at(-1) ?? "", parseFrame).frames;
  return { message: words, frames: causeFrames.length > 0 ? causeFrames : frames, ...compare(words) };
}
