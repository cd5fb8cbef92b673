import process from "node:process";
import { codeOf, EXIT, messageOf } from "../model/errors.ts";
import { asObject, isObject } from "../model/json.ts";
import { defuseCiCommands, hasControls, showControls } from "../system/terminal.ts";

const BATCH_CHARS = 256 * 1024;

export function exitWhenPipeCloses(): void {
  process.stdout.on("error", (error) => {
    if (codeOf(error) === "EPIPE") process.exit(EXIT.closedPipe);
    printRemark(`error: WriteError: Could not write to standard output: ${messageOf(error)}`);
    process.exit(EXIT.badInput);
  });
  process.stderr.on("error", () => {});
}

function write(text: string): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(text, (error) => {
      // After a failed write the error handler above ends the process.
      if (error) process.stdout.emit("error", error);
      else resolve();
    });
  });
}

/** Prints pieces in batches and waits for each, so that a huge answer is never held whole. It ends the last line. */
export async function print(pieces: string | Iterable<string>): Promise<void> {
  let batch = "";
  let lastPiece = "\n";
  for (const piece of typeof pieces === "string" ? [pieces] : pieces) {
    batch += piece;
    lastPiece = piece || lastPiece;
    if (batch.length < BATCH_CHARS) continue;
    await write(batch);
    batch = "";
  }
  if (!lastPiece.endsWith("\n")) batch += "\n";
  if (batch) await write(batch);
}

/** An error about a misplaced argument quotes it, and that may be the ledger's URL. */
function withoutDatabaseUrls(text: string): string {
  const urls = process.argv.flatMap((argument) => /postgres(?:ql)?:\/\/.*(?:@|password=).*/is.exec(argument) ?? []);
  return urls.reduce((rest, url) => rest.replaceAll(url, "postgres://..."), text);
}

export function printRemark(text: string): void {
  process.stderr.write(`${defuseCiCommands(showControls(withoutDatabaseUrls(text))).trimEnd()}\n`);
}

/** Compact JSON in pieces: the tests of a large run exceed the longest string that a runtime allows. */
export function* jsonPieces(value: unknown, depth = 2): Generator<string> {
  if (depth > 0 && Array.isArray(value)) {
    yield "[";
    for (const [index, item] of value.entries()) yield (index ? "," : "") + (JSON.stringify(item) ?? "null");
    yield "]";
  } else if (depth > 0 && isObject(value)) {
    yield "{";
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    for (const [index, [key, item]] of entries.entries()) {
      yield `${index ? "," : ""}${JSON.stringify(key)}:`;
      yield* jsonPieces(item, depth - 1);
    }
    yield "}";
  } else {
    yield JSON.stringify(value) ?? "null";
  }
}

function isPrintable(value: unknown): boolean {
  if (typeof value === "string") return !hasControls(value);
  if (Array.isArray(value)) return value.every(isPrintable);
  if (!isObject(value)) return true;
  for (const key in value) if (hasControls(key) || !isPrintable(value[key])) return false;
  return true;
}

/** The value with every string made safe to print, so that no view can forget to. Only what changes is copied. */
export function printable(value: unknown): unknown {
  if (isPrintable(value)) return value;
  if (typeof value === "string") return showControls(value);
  if (Array.isArray(value)) return value.map(printable);
  return Object.fromEntries(Object.entries(asObject(value)).map(([key, item]) => [showControls(key), printable(item)]));
}
