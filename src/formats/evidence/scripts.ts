// The diagnostics of the scripting tools that speak TAP: Perl's Test::More, and Bats.
import { readLabels } from "./comparison.ts";
import { type Account, attachSource, dedent, type Findings, makeFrame, matchShort, splitStack } from "./language.ts";

const PERL_PLACE = /(?:^|\s)at (\S+\.(?:t|p[lm])) line (\d+)\.$/;
const BATS_PLACE = /^\(?(?:from function `([^']+)' )?in (?:test )?file (.+), line (\d+)[,)]$/;

export function describePerl({ text }: Account): Findings | undefined {
  const lines = text.split("\n").map((line) => line.trimEnd());
  const [, file, line] = lines.map((line) => matchShort(PERL_PLACE, line)).find((match) => match.length > 0) ?? [];
  if (!file) return undefined;
  const words = dedent(lines.filter((line) => !/^ {0,40}(?:at \S+ line \d+\.$|Looks like you)/.test(line)).join("\n"));
  const compared = readLabels(words, { actual: /^got:/, expected: /^expected:/ });
  return { message: words, frames: [makeFrame(file, line)], ...compared };
}

export function describeBats({ text }: Account): Findings | undefined {
  const { frames } = splitStack(text, (line) => {
    const [, name, file, number] = matchShort(BATS_PLACE, line);
    return file ? makeFrame(file, number, name, /\bbats-(?:assert|support|file)\//.test(file)) : undefined;
  });
  if (frames.length === 0) return undefined;
  const words = text.split("\n").filter((line) => matchShort(BATS_PLACE, line.trim()).length === 0).join("\n").trim();
  attachSource(frames.slice(0, 1), /^`(.*)' failed/.exec(words)?.[1]);
  return { message: words, frames, ...readLabels(words, { actual: /^actual *:/, expected: /^expected *:/ }) };
}
