// `--tb=line` gives failures no headings: each ends with `file:line: exception`, and only their order ties them to
// the summary. From pytest 9.1 on, the exception and the captured output stand before that line.
import { parseNodeId } from "../../../model/node-id.ts";
import { parseLocation } from "../traceback/pytest.ts";
import { type Block, CAPTURED, wholeText } from "./blocks.ts";
import { endOfEntries, type Entry } from "./entries.ts";
import { imitatedBlocks } from "./imitation.ts";
import type { Mention } from "./summary.ts";

interface Item extends Entry {
  /** The exception's first line, which the summary repeats. */
  headline: string;
}

const STRICT_XPASS = "[XPASS(strict)]";
const EXCEPTION_START = /^(?:E {3}| {2}\| (?=\S))/;

export function readLineStyle(report: Block[], mentions: Mention[], closed: boolean): Entry[] {
  const start = report.findIndex((block) => block.kind === "banner" && block.title === "FAILURES");
  const banner = report[start];
  if (!banner?.text.trim()) return [];
  const rest = report.slice(start + 1, endOfEntries(report, start, imitatedBlocks(report, closed)));
  const items = splitItems([
    ...banner.statusLines,
    ...rest.flatMap((block) => wholeText(block).split("\n").slice(0, -1)),
  ]);
  const failed = mentions.filter(({ outcome }) => outcome === "failed");
  if (failed.length === 0) return items;
  for (const doctests of [false, true]) {
    pair(
      items.filter((item) => item.isDoctest === doctests),
      failed.filter((mention) => isDoctest(mention) === doctests),
    );
  }
  return items.filter(({ mention }) => mention);
}

function isDoctest({ id, message }: Mention): boolean {
  const { file, scopes: [name = "", inner] } = parseNodeId(id);
  return message === undefined && inner === undefined && (name.includes(".") || `/${file}`.endsWith(`/${name}.py`));
}

function pair(items: Item[], mentions: Mention[]): void {
  const matches = (item: Item | undefined, { message = "" }: Mention) =>
    item?.headline.startsWith(message.split("\n", 1)[0]?.replace(/\.\.\.$/, "").trimEnd() ?? "");
  const inStep = items.length === mentions.length && mentions.every((mention, index) => matches(items[index], mention));
  let next = 0;
  for (const mention of mentions) {
    // Once the lists differ, only a message shows which line is whose.
    const skipped = inStep
      ? 0
      : mention.message
      ? items.slice(next, next + 20).findIndex((item) => matches(item, mention))
      : -1;
    const item = skipped < 0 ? undefined : items[next + skipped];
    if (item) item.mention = mention;
    next += skipped + 1;
  }
}

function splitItems(lines: string[]): Item[] {
  const items: Item[] = [];
  const hasBodies = lines.some((line) => EXCEPTION_START.test(line));
  let stubbed = 0;
  let pending: string[] = [];
  let headlines = new Set<string>();
  const close = (title: string, headline: string, last: string) => {
    items.push({ title, headline, phase: "call", isError: false, ...readItem(pending, last, headline) });
    [pending, headlines] = [[], new Set()];
  };
  for (const line of lines) {
    const location = parseLocation(line);
    // Captured output may hold locations too, such as those of warnings.
    if (location?.note && (headlines.size === 0 || headlines.has(location.note.trimEnd()))) {
      close(`${location.file}:${location.line}`, location.note, line);
    } else if (line.startsWith(STRICT_XPASS) && headlines.size === 0) {
      // From pytest 9.1 on, it is printed whole and then again as a stub.
      const isStub = hasBodies && items.at(-1)?.headline.startsWith(line) && stubbed !== items.length;
      if (isStub) stubbed = items.length;
      else close(line, line, line);
    } else {
      pending.push(line);
      if (EXCEPTION_START.test(line)) headlines.add(line.slice(4).trim());
    }
  }
  return items;
}

function readItem(lines: string[], last: string, headline: string): Pick<Item, "text" | "output" | "isDoctest"> {
  const isDoctest = /^(?:DocTestFailure|UnexpectedException)$/.test(headline);
  // What comes before is the stub that pytest prints for a failure without a location.
  const start = isDoctest
    ? 0
    : lines.findIndex((line) => EXCEPTION_START.test(line) || line.includes("+ Exception Group"));
  const parts: Record<string, string> = { text: "" };
  let part = "text";
  for (const line of start < 0 ? [] : lines.slice(start)) {
    const stream = CAPTURED.exec(/^-+ (.{1,40}) -+$/.exec(line)?.[1] ?? "")?.[1];
    if (stream) part = stream;
    else parts[part] = `${parts[part] ?? ""}${line}\n`;
  }
  const { text = "", ...output } = parts;
  return { text: text + last, output, isDoctest };
}
