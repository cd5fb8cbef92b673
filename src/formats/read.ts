// The way in: bytes or text in any format, to a `Run`.
import { ExpectedError, isExpected } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Run } from "../model/run.ts";
import { withBlindSpot } from "./blind-spots.ts";
import { settleRun } from "./collect.ts";
import { TextCursor } from "./cursor.ts";
import { decodeStream } from "./decode.ts";
import { Detector, type SizeGuard, unrecognized } from "./detect.ts";
import { withoutIncompleteEntry } from "./incomplete-entry.ts";
import { tooLarge, unreadable } from "./refusals.ts";

export interface ReportSource {
  /** What errors call the input. */
  name: string;
  /** In bytes. Where it is known, an input over a limit is refused before it is read. */
  size?: number;
}

const SAMPLE_CHARS = 4096;
// deno-lint-ignore no-control-regex
const BINARY_CHARACTERS = /[\x00-\x06\x0e-\x1a\x1c-\x1f]/g;

class ByteMeter implements SizeGuard {
  #limit: number = Infinity;
  #seen = 0;

  constructor(readonly size?: number) {}

  limitTo(bytes: number): void {
    this.#limit = bytes;
    if (Math.max(this.size ?? 0, this.#seen) > bytes) throw tooLarge(bytes);
  }

  async *watch(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
    for await (const chunk of chunks) {
      this.#seen += chunk.length;
      if (this.#seen > this.#limit) throw tooLarge(this.#limit);
      yield chunk;
    }
  }
}

function refuseBinary(sample: string): void {
  const controls = sample.match(BINARY_CHARACTERS)?.length ?? 0;
  if (controls < 8 || controls < sample.length / 25 || /^\s*[<{]/.test(sample)) return;
  // A machine that dies while writing a file can leave zeros in place of its content.
  throw sample.replaceAll("\0", "") ? unrecognized("it is not text.") : unreadable("It starts with only zero bytes.");
}

async function* withLineFeeds(pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  for await (const piece of pieces) yield piece.replace(/\r\n?/g, "\n");
}

async function readPieces(pieces: AsyncGenerator<string, void>, name: string, meter: ByteMeter): Promise<Run> {
  try {
    let cursor = new TextCursor(pieces);
    const head = await cursor.peek(SAMPLE_CHARS);
    if (head.startsWith("\ufeff")) cursor.skip(1);
    refuseBinary(head.slice(0, SAMPLE_CHARS));
    meter.limitTo(LIMITS.streamedBytes);
    const endsLinesWithReturns = head.includes("\r") && !head.includes("\n");
    if (endsLinesWithReturns) cursor = new TextCursor(withLineFeeds(cursor.rest()));
    return withBlindSpot(settleRun(withoutIncompleteEntry(await new Detector(cursor, meter).read())));
  } catch (error) {
    if (!isExpected(error, "UnreadableReportError", "UnrecognizedOutputFormatError", "LimitExceededError")) throw error;
    throw new ExpectedError(error.name, `${name}: ${error.message}`, { cause: error });
  } finally {
    await pieces.return();
  }
}

/**
 * Throws `UnrecognizedOutputFormatError` for what is no test report at all, `UnreadableReportError` for a report that
 * is empty, broken or cut off, and `LimitExceededError`.
 */
export async function readReport(bytes: AsyncIterable<Uint8Array>, { name, size }: ReportSource): Promise<Run> {
  const warnings = new Set<string>();
  const meter = new ByteMeter(size);
  const run = await readPieces(decodeStream(meter.watch(bytes), (warning) => warnings.add(warning)), name, meter);
  return { ...run, warnings: [...warnings, ...run.warnings] };
}

export function readReportText(text: string, name: string): Promise<Run> {
  async function* whole(): AsyncGenerator<string, void> {
    if (text) yield text;
  }
  return readPieces(whole(), name, new ByteMeter(text.length));
}
