// Tells the format from the content. The text is walked line by line, and the earliest of three things decides: the
// root element of an XML report, a JSON report, or a line that a line format claims. The text around it is only
// searched for signs of failure.
import { ExpectedError } from "../model/errors.ts";
import { limitExceeded, LIMITS } from "../model/limits.ts";
import type { Run } from "../model/run.ts";
import { FORMATS } from "./catalogue.ts";
import { countLineBreaks, type TextCursor, withoutReturn } from "./cursor.ts";
import type { JsonFormat, LineFormat } from "./format.ts";
import { describeJsonFault, type JsonText, parseJson, takeJson } from "./json-value.ts";
import { secondReport, tooDeep, unreadable } from "./refusals.ts";
import { Surroundings } from "./surroundings.ts";
import { readProlog } from "./xml/prolog.ts";

// Below the top, an indented bracket is a part of something else.
const XML_START = { top: /^[^\S\n]*<(?:[?!A-Za-z_]|$)/, later: /^<(?:\?xml|[A-Za-z_])/ };
const JSON_START = { top: /^[^\S\n]*(?:\{|\[\s*[[{"\]])/, later: /^\{\s*"/ };
/** How far to look for a root element: at the top of a file, where licence comments stand, and further down. */
const PROLOG_CHARS = { top: 1 << 20, later: 1 << 13 };
/** A line format is given this much of the text before the line that it claimed, and blank lines for the rest. */
const REPLAYED_CHARS = 32 << 20;
/** In a file over the limit for documents, a JSON value this long is not the first of many lines. */
const LONGEST_FIRST_LINE = 8 << 20;
const REPORT_WORDS =
  /"(?:numTotalTests|numFailedTestSuites|testResults|suites|stats|examples|results|tests|collectors)"\s*:|:\s*"(?:pass|fail|skip)\w*"/i;

const XML_READERS = FORMATS.filter((format) => format.kind === "xml");
const JSON_READERS = FORMATS.filter((format) => format.kind === "json");
const LINE_READERS = FORMATS.filter((format) => format.kind === "lines");

export function unrecognized(finding: string): ExpectedError {
  const names = [...new Set(FORMATS.map(({ name }) => name))].join(", ");
  return new ExpectedError("UnrecognizedOutputFormatError", `Not a test report: ${finding} Formats read: ${names}.`);
}

export interface SizeGuard {
  /** In bytes, where known beforehand. */
  size?: number;
  /** Refuses the input now, or as soon as it grows past the limit. */
  limitTo(bytes: number): void;
}

export class Detector {
  readonly #surroundings = new Surroundings();
  #lineNumber = 1;
  #atTop = true;
  #noise: string[] = [];
  #noiseChars = 0;
  /** The lines that a search for a root element has already been through. */
  #prologLines = 0;
  #hasForeignRoot = false;
  #brokenJson: { json: JsonText; line: number } | undefined;
  #finding = "no line of it is one that a known test runner writes.";

  constructor(private readonly cursor: TextCursor, private readonly guard: SizeGuard) {}

  async read(): Promise<Run> {
    for (let ahead = await this.#lookAhead(); ahead; ahead = await this.#lookAhead()) {
      const run = this.#mayStartXml(ahead)
        ? await this.#tryXml()
        : (this.#atTop ? JSON_START.top : JSON_START.later).test(ahead)
        ? await this.#tryJson()
        : await this.#tryLine(await this.cursor.takeLine());
      if (run) return this.#surroundings.judge(run);
    }
    throw await this.#refusal();
  }

  #mayStartXml(ahead: string): boolean {
    return this.#lineNumber > this.#prologLines && (this.#atTop ? XML_START.top : XML_START.later).test(ahead);
  }

  async #lookAhead(): Promise<string> {
    return (await this.cursor.peek(256)).slice(0, 256);
  }

  #pass(line: string): void {
    this.#surroundings.addLine(line, this.#lineNumber++);
    this.#atTop &&= line.trim() === "";
    this.#noise.push(line);
    this.#noiseChars += line.length + 16;
    if (this.#noiseChars < 2 * REPLAYED_CHARS) return;
    let dropped = 0;
    while (this.#noiseChars > REPLAYED_CHARS) this.#noiseChars -= (this.#noise[dropped++]?.length ?? 0) + 16;
    this.#noise = this.#noise.slice(dropped);
  }

  async #tryLine(rawLine: string): Promise<Run | undefined> {
    const line = withoutReturn(rawLine);
    const format = LINE_READERS.find((format) => format.claims(line));
    if (format) return await this.#readLines(format, line);
    this.#pass(line);
  }

  async #readLines(format: LineFormat, claimed: string): Promise<Run> {
    const reader = format.start();
    for (let line = this.#noise.length + 1; line < this.#lineNumber; line++) reader.push("");
    for (const line of this.#noise.splice(0)) reader.push(line);
    reader.push(claimed);
    this.#surroundings.beginReport();
    await this.cursor.forEachLine((line) => {
      this.#lineNumber++;
      if (!reader.push(line)) this.#surroundings.addLine(line, this.#lineNumber);
    });
    return reader.finish();
  }

  async #tryXml(): Promise<Run | undefined> {
    const window = this.#atTop ? PROLOG_CHARS.top : PROLOG_CHARS.later;
    const text = (await this.cursor.peek(window)).slice(0, window);
    const { root, length, declared, declaresEntities } = readProlog(text);
    const format = root && !this.#hasForeignRoot && XML_READERS.find((format) => format.matches(root));
    if (declaresEntities && (format || (this.#atTop && !root))) {
      throw limitExceeded("The document type", "no entity declarations", "No test runner writes them: remove it.");
    }
    const linesBefore = this.#lineNumber - 1 + countLineBreaks(text.slice(0, length));
    if (format) {
      if (!format.streamed) this.guard.limitTo(LIMITS.documentBytes);
      this.cursor.skip(length);
      this.cursor.unread("\n".repeat(linesBefore));
      this.#surroundings.beginReport();
      return await format.read(this.cursor.rest(), (text, line) => this.#surroundings.addText(text, line));
    }
    if (this.#atTop && (declared || /^<(?:test|[?\w]*$)/.test(text)) && !text.includes(">", length)) {
      throw unreadable(`The XML is cut off at line ${linesBefore + 1}, before its first element is whole.`);
    }
    if (this.#atTop && root) {
      this.#finding = `its root element is <${root.name}>.`;
      if (declared || root.name === "html") throw unrecognized(this.#finding);
      // A log may start with `<`, but a `<testsuites>` inside another element is configuration.
      this.#hasForeignRoot = true;
    }
    this.#prologLines = linesBefore;
    return await this.#tryLine(await this.cursor.takeLine());
  }

  #takeJson(): Promise<JsonText> {
    const oversized = this.#atTop && (this.guard.size ?? 0) > LIMITS.documentBytes;
    return takeJson(this.cursor, oversized ? LONGEST_FIRST_LINE : LIMITS.documentBytes);
  }

  async #tryJson(): Promise<Run | undefined> {
    const [line, atTop] = [this.#lineNumber, this.#atTop];
    const json = await this.#takeJson();
    const document = parseJson(json);
    const find = (unmarked: boolean) =>
      document === undefined ? undefined : JSON_READERS.find((f) => !!f.unmarked === unmarked && f.matches(document));
    const read = (format: JsonFormat) => format.read(document, "\n".repeat(line - 1) + json.text);

    const format = find(false);
    if (format) {
      if (this.#brokenJson && REPORT_WORDS.test(this.#brokenJson.json.text)) throw await this.#refusal();
      this.#surroundings.beginReport();
      await this.#readAfterJson(line + countLineBreaks(json.text));
      return read(format);
    }
    if (document === undefined && (atTop || REPORT_WORDS.test(json.text))) this.#brokenJson ??= { json, line };

    // Lines that lie wholly inside the value are JSON, so only its last line can be one of a log.
    const lines = json.text.split("\n");
    const endsLine = json.text.endsWith("\n");
    if (endsLine) lines.pop();
    const after = endsLine ? "" : await this.cursor.takeLine();
    const last = lines.pop() + after;
    for (const inner of lines) this.#pass(withoutReturn(inner));
    const run = await this.#tryLine(last);
    if (run || document === undefined) return run;

    const unmarked = find(true);
    const isAlone = atTop && !after.trim() && await this.#onlyBlanksFollow();
    if (isAlone && unmarked) return read(unmarked);
    if (isAlone) this.#finding = "it is JSON in a shape that no known test runner writes.";
    else if (unmarked) this.#finding = `the ${unmarked.name} at line ${line} must be the only text in its file.`;
  }

  async #onlyBlanksFollow(): Promise<boolean> {
    for (let length = 256;; length *= 2) {
      const ahead = await this.cursor.peek(length);
      if (ahead.trim() || ahead.length < length) return !ahead.trim();
    }
  }

  /** Reading only the first of several reports could hide the failures of the others. */
  async #readAfterJson(firstLine: number): Promise<void> {
    let line = firstLine;
    for (let ahead = await this.#lookAhead(); ahead; ahead = await this.#lookAhead()) {
      if (JSON_START.later.test(ahead)) {
        const json = await takeJson(this.cursor, LIMITS.documentBytes);
        const document = parseJson(json);
        const isReport = document === undefined
          ? REPORT_WORDS.test(json.text)
          : JSON_READERS.some((format) => !format.unmarked && format.matches(document));
        if (isReport) throw secondReport(line);
        this.#surroundings.addText(json.text, line);
        line += countLineBreaks(json.text);
      } else this.#surroundings.addLine(await this.cursor.takeLine(), line++);
    }
  }

  async #refusal(): Promise<ExpectedError> {
    if (this.#atTop) return unreadable("It is empty.");
    if (!this.#brokenJson) return unrecognized(this.#finding);
    const { json, line } = this.#brokenJson;
    if (json.ending === "deep") return tooDeep(line + countLineBreaks(json.text));
    const fault = await describeJsonFault(json, line);
    // JSON with comments is a common neighbour of reports.
    const isReport = json.ending === "cut" || REPORT_WORDS.test(json.text) ||
      this.#noise.some((line) => REPORT_WORDS.test(line));
    return isReport ? unreadable(fault) : unrecognized(`it starts as JSON. ${fault}`);
  }
}
