// What a test left behind: the values that it compared, its frames, its output.
import { placeOf } from "../../analysis/frames.ts";
import type { Failure, Frame } from "../../model/run.ts";
import type { SourceLine } from "../../sources/source-lines.ts";
import type { PageTest } from "../page-data.ts";
import { type DiffRow, diffValues } from "../value-diff.ts";
import { counted } from "../wording.ts";
import { conversationsView } from "./conversation.ts";
import { type Child, disclosure, h } from "./dom.ts";
import { note, pagedList, placeName, textBlock } from "./parts.ts";

const GUTTERS: Record<DiffRow["kind"], string> = { expected: "− expected", actual: "+ actual", same: "", folded: "⋯" };
const STREAMS = { stdout: "Standard output", stderr: "Standard error", log: "Log" } as const;
const SHORT_OUTPUT_LINES = 6;
const TINTED_LINES = 60;

function codeLine(className: string, gutter: string, ...content: (Child | Child[])[]): HTMLElement {
  return h("div", `line ${className}`, h("span", "gutter", gutter), h("code", {}, ...content));
}

function diffRow({ kind, spans }: DiffRow): HTMLElement {
  return codeLine(kind, GUTTERS[kind], spans.map(({ text, changed }) => changed ? h("mark", {}, text) : text));
}

function valuesView({ expected, actual }: Failure): Child {
  if (expected !== null && actual !== null) {
    return h("div", "code diff", pagedList(diffValues(expected, actual), diffRow, 60));
  }
  const text = expected ?? actual;
  const kind = expected === null ? "actual" : "expected";
  return text !== null && h("div", "code diff", diffRow({ kind, spans: [{ text, changed: false }] }));
}

/** Where the values were cut too short to compare, the runner's own diff in the message is tinted in their place. */
function messageView(message: string): HTMLElement {
  const lines = message.split("\n");
  const signs = lines.map((line) => /^\s*([-+]) /.exec(line)?.[1]);
  if (!signs.includes("-") || !signs.includes("+") || lines.length > TINTED_LINES) return textBlock(message);
  const tint = (index: number): string => signs[index] === "-" ? "expected" : signs[index] === "+" ? "actual" : "";
  return h(
    "div",
    "code message",
    lines.map((line, index) => h("div", `line ${tint(index)}`, h("code", {}, line || " "))),
  );
}

function frameView(frame: Frame, innermost: boolean, excerpt?: SourceLine[]): HTMLElement {
  const lines = (innermost ? excerpt : undefined) ??
    (frame.source ? [{ text: frame.source, line: frame.line }] : []);
  const locals = Object.entries(frame.locals ?? {});
  return h(
    "div",
    "frame",
    h("div", "place", placeName(placeOf(frame)), frame.function && h("span", "soft", ` in ${frame.function}`)),
    lines.map(({ text, line }) => {
      const raised = innermost && line === frame.line;
      return codeLine(raised ? "raised" : "", `${raised ? "▸ " : ""}${line ?? ""}`, text);
    }),
    locals.map(([name, value]) => codeLine("local", "", h("span", "soft", `${name} = `), value)),
  );
}

function framesView(frames: Frame[], excerpt?: SourceLine[]): Child {
  const innermostFirst = frames.toReversed();
  return frames.length > 0 &&
    h("div", "code", pagedList(innermostFirst, (frame, index) => frameView(frame, index === 0, excerpt), 4));
}

function textSection(title: string, text: string | null | undefined, open: (lines: number) => boolean): Child {
  if (!text?.trim()) return null;
  const lines = text.trimEnd().split("\n").length;
  const summary = [title, h("span", "soft", ` ${counted(lines, "line")}`)];
  return disclosure("fold", summary, () => textBlock(text.trimEnd()), open(lines));
}

/** `heading` is what the reader has just seen above the evidence. Without it, the test has the view to itself. */
export function evidenceView({ evidence }: PageTest, heading?: string): HTMLElement {
  if (evidence === "omitted") {
    return note("The page has no room for this test's evidence. The command testimony show prints it.");
  }
  const alone = heading === undefined;
  const failure = evidence?.failure;
  const message = failure?.message?.trim();
  const conversations = evidence?.conversations;
  const compared = typeof failure?.expected === "string" && failure.actual !== null;
  const bare = !compared && failure?.frames.length === 0 && !conversations;
  const saysOnlyPlace = failure?.frames.length === 1 && !failure.frames[0]?.source && !evidence?.excerpt;
  const traceback = failure?.traceback?.trim() === message ? null : failure?.traceback;
  const fullMessage = message && heading?.endsWith(message) ? undefined : message;
  return h(
    "div",
    "stack",
    fullMessage && (alone || !compared) && messageView(fullMessage),
    failure && [valuesView(failure), (alone || !saysOnlyPlace) && framesView(failure.frames, evidence?.excerpt)],
    conversations && conversationsView(conversations, alone),
    h(
      "div",
      "folds",
      !alone && compared && textSection("Message", fullMessage, () => false),
      (["stdout", "stderr", "log"] as const).map((key) =>
        textSection(STREAMS[key], evidence?.[key], (lines) => alone || lines <= SHORT_OUTPUT_LINES)
      ),
      textSection("Full traceback", traceback, () => bare),
    ),
  );
}
