// Opens each file that was found, and what is packed inside it, and keeps those that are reports.
import type { Buffer } from "node:buffer";
import { stat } from "node:fs/promises";
import { decodeText } from "../../formats/decode.ts";
import { readReport } from "../../formats/read.ts";
import { cancelled, codeOf, ExpectedError, isExpected } from "../../model/errors.ts";
import { formatBytes, limitExceeded, LIMITS } from "../../model/limits.ts";
import type { Run } from "../../model/run.ts";
import { gunzip, packingOf, SIGNATURE_BYTES, withZip, type ZipEntry } from "./archives.ts";
import { type Bytes, fileBytes, watched, withOpening } from "./bytes.ts";
import { cannotRead, type Found, nameOfInput, type Place, STANDARD_INPUT, tooManyFiles } from "./locate.ts";
import { isMeantAsReport, mayBeReport } from "./neighbours.ts";

export interface ReadOptions extends Place {
  /** Absent where standard input carries a protocol. No other pipe is read then, since it may never end. */
  stdin?: () => AsyncIterable<Uint8Array>;
}

/** One report of a run. */
export interface Part {
  /** As messages call it. */
  name: string;
  report: string | undefined;
  run: Run;
}

interface Source {
  name: string;
  report: string | undefined;
  named: boolean;
  bytes(): Bytes;
  size?: number;
  /** Set where these bytes are a file on disk. */
  file?: string;
  /** How many archives lie around it. */
  depth: number;
}

/** Text in UTF-16 or UTF-32 has zeros too, but hardly any other control character. */
function looksBinary(opening: Buffer): boolean {
  const hasByteOrderMark = ["fffe", "feff", "0000feff"].some((mark) => opening.toString("hex", 0, 4).startsWith(mark));
  return !hasByteOrderMark && opening.includes(0) && opening.filter((byte) => byte > 0 && byte < 7).length > 3;
}

/** Nothing but white space, or zeros where content should be. */
function looksEmpty(opening: Buffer): boolean {
  const isWhole = opening.length < SIGNATURE_BYTES;
  return isWhole ? decodeText(opening).text.replaceAll("\0", "").trim() === "" : opening.every((byte) => byte === 0);
}

export function pipeBytes(file: string, { cwd, stdin }: ReadOptions): Bytes {
  if (stdin) return file === STANDARD_INPUT ? stdin() : fileBytes(file, undefined);
  const message = `Only files can be read here, and ${nameOfInput(file, cwd)} is none. Save the report, and name it.`;
  throw new ExpectedError("UsageError", message);
}

export class Collector {
  readonly parts: Part[] = [];
  /** The files on disk that held a report. */
  readonly files: string[] = [];
  readonly passedOver: string[] = [];
  /** The output of passing tests was dropped, being too much. */
  droppedOutput = false;
  #opened = 0;
  #tests = 0;
  #passingOutput = 0;
  /** The file being read, and how much has been unpacked from it at every depth. */
  #outermost = { name: "", unpacked: 0 };

  constructor(private readonly options: ReadOptions, private readonly soleInput: boolean) {}

  async add({ file, named, relative: report }: Found): Promise<void> {
    const name = nameOfInput(file, this.options.cwd);
    if (!named && !mayBeReport(file)) return void this.passedOver.push(name);
    this.#outermost = { name, unpacked: 0 };
    const partsBefore = this.parts.length;
    try {
      if (report !== undefined) {
        const { size } = await stat(file);
        await this.#read({ name, report, named, size, file, depth: 0, bytes: () => fileBytes(file, size) });
        if (this.parts.length > partsBefore) this.files.push(file);
      } else {
        await this.#read({ name, report, named, depth: 0, bytes: () => pipeBytes(file, this.options) });
      }
    } catch (error) {
      throw /^E[A-Z]+$/.test(codeOf(error) ?? "") ? cannotRead(name, error) : error;
    }
  }

  #read(source: Source): Promise<void> {
    const { name, depth } = source;
    if (depth > LIMITS.nesting) {
      throw limitExceeded(this.#outermost.name, `${LIMITS.nesting} archives inside each other`, "Pack it once.");
    }
    const bytes = watched(source.bytes(), ({ length }) => {
      if (this.options.signal?.aborted) throw cancelled();
      if (depth > 0) this.#checkUnpacked(this.#outermost.unpacked += length);
    });
    return withOpening(bytes, SIGNATURE_BYTES, (opening, whole) => {
      switch (packingOf(opening)) {
        case "gzip":
          return this.#read({
            ...source,
            size: undefined,
            file: undefined,
            depth: depth + 1,
            bytes: () => gunzip(whole, name),
          });
        case "zip":
          return withZip(source.file ?? whole, name, (entries) => this.#readEntries(source, entries));
        default:
          return this.#readPlain(source, opening, whole);
      }
    });
  }

  #checkUnpacked(bytes: number): void {
    if (bytes <= LIMITS.streamedBytes) return;
    const advice = "Unpack the reports that you need, and name those.";
    throw limitExceeded(`What ${this.#outermost.name} unpacks to`, formatBytes(LIMITS.streamedBytes), advice);
  }

  async #readEntries(archive: Source, entries: ZipEntry[]): Promise<void> {
    this.#checkUnpacked(entries.reduce((sum, { path, size }) => sum + (mayBeReport(path) ? size : 0), 0));
    // An archive that is the whole input stands for the folder that it was made from.
    const isTop = archive.report === undefined || (archive.named && this.soleInput);
    const partsBefore = this.parts.length;
    for (const { path, size, bytes } of entries) {
      const [name, report] = [`${archive.name}/${path}`, isTop ? path : `${archive.report}/${path}`];
      if (!mayBeReport(path)) this.passedOver.push(name);
      else if (++this.#opened > LIMITS.filesPerRun) throw tooManyFiles(this.#outermost.name);
      else await this.#read({ name, report, named: false, size, bytes, depth: archive.depth + 1 });
    }
    if (archive.named && !this.soleInput && this.parts.length === partsBefore) {
      throw new ExpectedError("UnrecognizedOutputFormatError", `${archive.name} holds no test report. Leave it out.`);
    }
  }

  async #readPlain({ name, report, named, size }: Source, opening: Buffer, bytes: Bytes): Promise<void> {
    if (packingOf(opening) === "tar") {
      if (!named) return void this.passedOver.push(name);
      const message = `${name} is a tar archive, which is not read. Unpack it and name the folder, or pack it as zip.`;
      throw new ExpectedError("UnrecognizedOutputFormatError", message);
    }
    const empty = looksEmpty(opening);
    const required = named || isMeantAsReport(name, empty);
    if (!required && (empty || looksBinary(opening))) return void this.passedOver.push(name);
    try {
      const run = await readReport(bytes, { name, size });
      // Any program may write `{}`.
      if (!required && run.format === "status-map" && run.tests.length === 0) this.passedOver.push(name);
      else this.#keep({ name, report, run });
    } catch (error) {
      if (named || !isExpected(error, "UnrecognizedOutputFormatError")) throw error;
      if (!required) return void this.passedOver.push(name);
      const advice = "Its name is that of a report, so it is not passed over: run the tests again, or remove it.";
      throw new ExpectedError("UnreadableReportError", `${error.message} ${advice}`, { cause: error });
    }
  }

  #keep(part: Part): void {
    this.#tests += part.run.tests.length;
    if (this.#tests > LIMITS.testsPerRun) {
      const limit = `${LIMITS.testsPerRun.toLocaleString("en-US")} tests`;
      throw limitExceeded(`With ${part.name}, the run`, limit, "Read fewer reports at a time.");
    }
    for (const test of part.run.tests) {
      if (part.report !== undefined) test.report = part.report;
      if (test.status !== "passed") continue;
      const output = (test.stdout?.length ?? 0) + (test.stderr?.length ?? 0) + (test.log?.length ?? 0);
      this.#passingOutput += output;
      if (output === 0 || this.#passingOutput <= LIMITS.passingOutputChars) continue;
      test.stdout = test.stderr = test.log = null;
      this.droppedOutput = true;
    }
    this.parts.push(part);
  }
}
