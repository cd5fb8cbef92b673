// A base and a head under one path: a folder with base.json and head.json, or a file with a status map for each.
import type { Buffer } from "node:buffer";
import path from "node:path";
import { settleRun } from "../../formats/collect.ts";
import { TextCursor } from "../../formats/cursor.ts";
import { decodeStream } from "../../formats/decode.ts";
import { describeJsonFault, parseJson, takeJson } from "../../formats/json-value.ts";
import { readStatusMap } from "../../formats/json/status-map.ts";
import { tooDeep, tooLarge, unreadable } from "../../formats/refusals.ts";
import { ExpectedError, isExpected } from "../../model/errors.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Run } from "../../model/run.ts";
import { confine } from "../../system/confinement.ts";
import { isFile, statOrNull } from "../../system/files.ts";
import { gunzip, packingOf, SIGNATURE_BYTES } from "./archives.ts";
import { type Bytes, fileBytes, withOpening } from "./bytes.ts";
import { pipeBytes } from "./collect.ts";
import { cannotRead, nameOfInput, STANDARD_INPUT } from "./locate.ts";
import { type ReadOptions, readReports } from "./read.ts";

const USAGE = "Name a folder with base.json and head.json, a file with both, or two reports: diff BASE HEAD.";

interface Document {
  text: string;
  object: JsonObject;
  warnings: string[];
}

async function parseObject(bytes: Bytes): Promise<Document> {
  const warnings = new Set<string>();
  const cursor = new TextCursor(decodeStream(bytes, (warning) => warnings.add(warning)));
  if (!/^\s*(?:\{|$)/.test(await cursor.peek(1024))) throw unreadable(`It is not a JSON object. ${USAGE}`);
  const json = await takeJson(cursor, LIMITS.documentBytes);
  if (json.text.trim() === "") throw unreadable("It is empty.");
  if (json.ending === "deep") throw tooDeep(json.text.split("\n").length);
  const object = parseJson(json);
  if (!isObject(object)) throw unreadable(await describeJsonFault(json, 1));
  for await (const rest of cursor.rest()) {
    if (rest.trim()) throw unreadable(`The JSON ends at line ${json.text.split("\n").length}, but more text follows.`);
  }
  return { text: json.text, object, warnings: [...warnings] };
}

/** Reads one JSON object and gives it to `use`. An error from either gains the name of the file. */
async function withDocument<T>(file: string, options: ReadOptions, use: (document: Document) => T): Promise<T> {
  const name = nameOfInput(file, options.cwd);
  const stats = file === STANDARD_INPUT ? null : await statOrNull(file);
  const bytes = stats?.isFile() ? fileBytes(file, stats.size) : pipeBytes(file, options);
  try {
    if (stats && stats.size > LIMITS.documentBytes) throw tooLarge(LIMITS.documentBytes);
    const parse = (opening: Buffer, whole: Bytes): Promise<Document> =>
      parseObject(packingOf(opening) === "gzip" ? gunzip(whole, "It") : whole);
    return use(await withOpening(bytes, SIGNATURE_BYTES, parse));
  } catch (error) {
    throw isExpected(error) ? new ExpectedError(error.name, `${name}: ${error.message}`) : cannotRead(name, error);
  }
}

function statusMapOf({ text, warnings }: Document, key?: string): Run {
  const run = settleRun(readStatusMap(text, key));
  return { ...run, warnings: [...warnings, ...run.warnings] };
}

/** A map in which most statuses are wrong is not detected as one. Its author needs to hear which status is wrong. */
export async function explainUnknownStatus(error: unknown, input: string, options: ReadOptions): Promise<Run> {
  const file = path.resolve(options.cwd, input);
  if (!isExpected(error, "UnrecognizedOutputFormatError") || !await isFile(file)) throw error;
  const isFlat = ({ object }: Document): boolean => Object.values(object).every((value) => !isObject(value));
  if (!await withDocument(file, options, isFlat).catch(() => false)) throw error;
  return withDocument(file, options, statusMapOf);
}

async function readSide(folder: string, side: string, options: ReadOptions): Promise<Run> {
  const file = path.join(folder, `${side}.json`);
  await confine(file, options.confinedTo);
  if (!await isFile(file)) {
    throw new ExpectedError("ProjectPathNotFoundError", `There is no ${side}.json in ${folder}. ${USAGE}`);
  }
  try {
    return (await readReports([file], options)).run;
  } catch (error) {
    if (!isExpected(error, "UnrecognizedOutputFormatError")) throw error;
    return withDocument(file, options, statusMapOf);
  }
}

function sideOf(document: Document, side: string): Run {
  if (isObject(document.object[side])) return statusMapOf(document, side);
  const problem = side in document.object ? `Its "${side}" is not an object` : `It has no "${side}" object`;
  throw unreadable(`${problem} from test names to statuses. ${USAGE}`);
}

export async function readPair(input: string, options: ReadOptions): Promise<[base: Run, head: Run]> {
  const file = input === STANDARD_INPUT ? input : path.resolve(options.cwd, input);
  if (file !== STANDARD_INPUT) {
    await confine(file, options.confinedTo);
    const stats = await statOrNull(file);
    if (!stats) throw new ExpectedError("ProjectPathNotFoundError", `${input} does not exist. ${USAGE}`);
    if (stats.isDirectory()) return [await readSide(file, "base", options), await readSide(file, "head", options)];
  }
  return withDocument(file, options, (document) => [sideOf(document, "base"), sideOf(document, "head")]);
}
