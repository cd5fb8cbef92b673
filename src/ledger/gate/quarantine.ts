// testimony-quarantine.yaml: the failures that a team has decided to live with for a while.
import path from "node:path";
import { z } from "zod";
import type { QuarantineEntry } from "../../analysis/gate.ts";
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { readTextOrNull, relativeTo } from "../../system/files.ts";
import { isMap, isNode, isSeq, LineCounter, parseDocument } from "../../system/yaml.ts";
import { findInRepository } from "../surroundings.ts";

const QUARANTINE_FILE = "testimony-quarantine.yaml";

const entryShape = z.strictObject({
  test: z.string("give the test's id as text").min(1, "give the test's id"),
  reason: z.string("say why the test is quarantined").trim().min(1, "say why the test is quarantined"),
  until: z.iso.date("give the last day as YYYY-MM-DD"),
}, "each entry has test, reason and until, and nothing else");

function parseEntries(text: string, name: string): QuarantineEntry[] {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, schema: "failsafe", logLevel: "error" });
  const placeAt = (offset = 0): string => `${name}:${lineCounter.linePos(offset).line}`;
  const refusal = (place: string, problem: string): ExpectedError =>
    new ExpectedError("ConfigParseError", `${place}: ${problem}.`);
  const [error] = document.errors;
  if (error) throw refusal(placeAt(error.pos[0]), error.message);
  const { contents } = document;
  // The list may stand alone, or under one key such as `quarantine`.
  const list = isMap(contents) && contents.items.length === 1 ? contents.items[0]?.value : contents;
  if (!list || String(list) === "") return [];
  if (!isSeq(list)) throw refusal(placeAt(), 'write a list of entries, each starting with "- test:"');
  return list.items.map((item) => {
    const place = placeAt(isNode(item) ? item.range?.[0] : undefined);
    let value: unknown;
    try {
      value = isNode(item) ? item.toJS(document) : item;
    } catch (cause) {
      throw refusal(place, messageOf(cause));
    }
    const { data, error } = entryShape.safeParse(value);
    if (data) return { ...data, place };
    throw refusal(place, error.issues.map((issue) => [...issue.path, issue.message].join(": ")).join("; "));
  });
}

/** The file that is named, else the nearest one in the repository, which need not exist. */
export async function readQuarantine(cwd: string, named?: string): Promise<QuarantineEntry[]> {
  const file = named === undefined ? findInRepository(cwd, QUARANTINE_FILE) : path.resolve(cwd, named);
  const text = await readTextOrNull(file).catch((error: unknown) => {
    throw new ExpectedError("ConfigParseError", `Could not read ${file}: ${messageOf(error)}`);
  });
  if (text === null && named !== undefined) {
    throw new ExpectedError("UsageError", `--quarantine ${file} is not a file.`);
  }
  return parseEntries(text ?? "", relativeTo(cwd, file));
}
