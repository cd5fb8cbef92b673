// Go: what `t.Error` logs, testify's blocks, compiler errors and panics.
import { LIMITS } from "../../model/limits.ts";
import type { Frame, TestResult } from "../../model/run.ts";
import { type Comparison, diffAfter, mapSides, type Phrase, readDiff, readLabels, readPhrases } from "./comparison.ts";
import { type Account, dedent, type Findings, indentOf, makeFrame, matchShort, withoutMargin } from "./language.ts";

const LOG_ENTRY = /^[ \t]{0,800}(?:Test\S{0,500}: )?((?:[A-Za-z]:)?[^\s:]{1,500}\.go):(\d+)(?::\d+)?:(?: |$)/;
const PLACE = /^\s*(\S.*\.(?:go|s)):(\d+)(?: \+0x[\da-f]+.*)?$/;
const CRASH = /^(panic|fatal error): /m;
const PROGRESS =
  /^\s{0,800}(?:=== (?:RUN|PAUSE|CONT|NAME) |--- (?:FAIL|PASS|SKIP): )|^(?:FAIL|PASS)(?:$|\t)|^exit status \d+$/;
const DEPENDENCY = /\/pkg\/mod\/|\/vendor\/|@v\d|^_testmain\.go$|^testing\.go$/;
const STANDARD_PACKAGE =
  /^(?:panic$|(?:bufio|bytes|context|crypto|database|encoding|fmt|internal|io|log|maps|math|net|os|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time)[./])/;

const WANTED = ["want", "wanted", "expected"];
const PHRASES: Phrase[] = [", ", "; ", " but ", " "].flatMap((comma) =>
  [": ", " "].flatMap((colon) =>
    WANTED.flatMap((want): Phrase[] => [
      ["actual", ` got${colon}`, `${comma}${want}${colon}`],
      ["expected", ` ${want}${colon}`, `${comma}got${colon}`],
      ["actual", ") = ", `${comma}${want}${colon}`],
    ])
  )
);

/** What follows such words is the text of an error, whose numbers are not what the test compared. */
const QUOTES_ERROR =
  /(?:^ |\b(?:unexpected|returned|got|with) (?:an )?)err(?:or)?\b[^:]{0,80}: |\b(?:failed to|unable to|could not|couldn't|cannot) [^:]{1,80}: /i;
const SCALAR = /^(?:"(?:[^"\\]|\\.){0,1000}"|[-+]?\d[\w.+-]{0,40}|true|false|nil|<nil>)(?=[,;]? )/;
const CONTEXT = /^[,;]? (?:\(|(?:for|when|with|in|at|on|from|after|because|given) )/;
const GINKGO_PLACE = /^In \[[^\]\n]{1,80}\] at: (.{1,1000}?):(\d+)(?: @ .{1,40})?$/m;
const GOMEGA: Phrase[] = [["actual", "Expected\n", "\nto equal\n"]];

/** What a test printed, without the lines in which `go test` reports progress. */
export function withoutProgress(output: string): string {
  return output.split("\n").filter((line) => !PROGRESS.test(line)).join("\n");
}

export function hasCrash(output: string): boolean {
  return CRASH.test(output) && /^goroutine \d+ /m.test(output);
}

function readGoroutine(block: string): Frame[] {
  const lines = block.split("\ncreated by ", 1)[0]?.split("\n") ?? [];
  return lines.flatMap((line, index) => {
    const [, file, number] = matchShort(PLACE, line);
    const call = lines[index - 1] ?? "";
    if (!file || !call.endsWith(")")) return [];
    const name = call.slice(0, call.lastIndexOf("("));
    const library = DEPENDENCY.test(file) || STANDARD_PACKAGE.test(name);
    return makeFrame(file, number, name.slice(name.lastIndexOf("/") + 1), library);
  }).reverse();
}

function describeCrash(text: string): Findings {
  const [head = "", ...goroutines] = text.slice(text.search(CRASH)).split(/^goroutine \d+ .*$/m);
  // After a timeout the first goroutine is the alarm's, and the test is in a later one.
  const stacks = goroutines.map(readGoroutine);
  const frames = stacks.find((stack) => stack.some((frame) => !frame.library)) ?? stacks[0] ?? [];
  const [heading = "", kind] = CRASH.exec(head) ?? [];
  const words = head.slice(heading.length).split(/ \[recovered|\n\[signal |\n\trunning tests:|\n\n/, 1)[0];
  return { error_type: kind, message: words, frames };
}

function compare(message: string): Comparison | undefined {
  const lines = message.split("\n");
  const heading = lines.findIndex((line) => /\((?:-want,? \+got|-got,? \+want)\)/.test(line));
  if (heading >= 0) {
    const diff = diffAfter(lines, heading);
    const isElided = diff.some((line) => line.includes("... //"));
    return isElided ? undefined : readDiff(diff, lines[heading]?.includes("(-want") ? "expected" : "actual", 2);
  }
  if (lines.length > 1) {
    return readLabels(message, { actual: /^(?:got|actual|have) *:/i, expected: /^(?:want|wanted|expected) *:/i });
  }
  const sentence = ` ${message.replace(/\b(?:Expected|Got|Want)\b/g, (word) => word.toLowerCase())}`;
  const [lead = ""] = sentence.split(/(?<= )(?:got(?! (?:an )?err)|want|wanted|expected)\b|\) = /, 1);
  if (QUOTES_ERROR.test(lead)) return undefined;
  // In "expected 1+1 = 3, got 2" the value is what follows the sign.
  const found = readPhrases(sentence.replace(", but got", ", got"), PHRASES);
  return mapSides(found, (value) => withoutContext(value.replace(/^[^"'`[{=]* = /, "").replace(/ instead\.?$/, "")));
}

/** In `want 2 for input "x"`, the value is 2. */
function withoutContext(text: string): string | null {
  const value = text.trim();
  const [scalar] = SCALAR.exec(value) ?? [];
  if (scalar && CONTEXT.test(value.slice(scalar.length))) return scalar;
  // Nothing shows where any other value ends, unless the words are inside its quotes or brackets.
  const contextAt = value.indexOf(" for ");
  const isInside = /^["'`[{]/.test(value) && !/["'`\]}]/.test(value.charAt(contextAt - 1));
  return contextAt < 0 || isInside ? value || null : null;
}

function describeGinkgo(text: string): Findings | undefined {
  const place = GINKGO_PLACE.exec(text);
  if (!place?.[1]) return undefined;
  const message = text.slice(0, place.index).replace(/^\[[A-Z]{1,20}\] /, "").trim();
  // Gomega puts the type before each value, and shortens long ones.
  const compared = mapSides(
    readPhrases(message, GOMEGA),
    (value) => value.includes("...") ? null : value.replace(/^ {4}<[^\n]{1,200}?>: /, ""),
  );
  return { message, frames: [makeFrame(place[1], place[2], undefined, DEPENDENCY.test(place[1]))], ...compared };
}

function describeTestify(body: string): Findings {
  const fields = new Map<string, string>();
  const parts = body.split(/^\t?(Error Trace|Error|Test|Messages): *\t/m);
  for (let index = 1; index < parts.length; index += 2) {
    fields.set(parts[index] ?? "", (parts[index + 1] ?? "").replace(/^\t? +\t/gm, "").trim());
  }
  const frames = (fields.get("Error Trace") ?? "").split("\n").flatMap((line) => {
    const [, file, number] = matchShort(PLACE, line);
    return file ? makeFrame(file, number, undefined, DEPENDENCY.test(file)) : [];
  });
  const error = fields.get("Error") ?? "";
  const message = [error, fields.get("Messages")].filter(Boolean).join("\n");
  return {
    message,
    frames: frames.reverse(),
    ...readLabels(error, { actual: /^actual *:/, expected: /^expected *:/ }),
  };
}

interface Entry {
  frame: Frame;
  lines: string[];
  indent: number;
}

function readEntries(text: string): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  for (const line of text.split("\n")) {
    const [prefix = "", file, number] = LOG_ENTRY.exec(line) ?? [];
    if (file) {
      const frame = makeFrame(file, number, undefined, DEPENDENCY.test(file));
      entries.push(open = { frame, lines: [line.slice(prefix.length)], indent: indentOf(line) });
    } else if (open && indentOf(line) > open.indent) {
      open.lines.push(line);
    } else open = undefined;
  }
  return entries;
}

function describeEntry({ frame, lines }: Entry): Findings {
  const [first, ...further] = lines;
  const body = [first, ...withoutMargin(further)].join("\n");
  if (body.includes("Error Trace:")) return describeTestify(body);
  return { message: body, frames: [frame], ...compare(body.trim()) };
}

export function describeGo({ text }: Account): Findings | undefined {
  if (hasCrash(text)) return describeCrash(text);
  const ginkgo = describeGinkgo(text);
  if (ginkgo) return ginkgo;
  const entries = readEntries(text);
  if (entries.length === 0 && !/^(?:=== RUN | {0,800}--- FAIL: |FAIL\t)/m.test(text)) return undefined;
  const findings = entries.map(describeEntry);
  // `t.Log` and `t.Error` print alike. Values that differ are a failure; otherwise the last words are the likeliest.
  const compared = findings.find((found, index) =>
    (found.expected && found.expected !== found.actual) || entries[index]?.lines[1]?.includes("Error Trace:")
  );
  const isBuild = /^FAIL\t.*\[(?:build|setup) failed\]$/m.test(text);
  const message = dedent(withoutProgress(text)) || (isBuild ? "The package could not be built." : "");
  const example = message.startsWith("got:\n") ? readPhrases(message, [["actual", "got:\n", "\nwant:\n"]]) : undefined;
  return (isBuild ? findings[0] : compared ?? findings.at(-1)) ?? { message, ...example };
}

/**
 * A test fails with its subtest, and a subtest's panic is printed under its parent. So a failed test of one package
 * that has no words of its own takes those of its nearest failed relative, and is grouped with it.
 */
export function shareGoFailures(failed: TestResult[]): void {
  const byName = new Map(failed.map((test) => [test.name, test]));
  const ancestors = (test: TestResult) => {
    const parts = test.name.split("/", LIMITS.nesting);
    return parts.slice(1).flatMap((_, index) => byName.get(parts.slice(0, -1 - index).join("/")) ?? []);
  };
  const isSilent = ({ failure }: TestResult) => !failure?.message && !failure?.frames.length;
  for (const test of failed.filter((test) => !isSilent(test))) {
    for (const ancestor of ancestors(test).filter(isSilent)) ancestor.failure = test.failure;
  }
  for (const test of failed.filter(isSilent)) {
    test.failure = ancestors(test).find(({ failure }) => failure?.error_type)?.failure ?? test.failure;
  }
}
