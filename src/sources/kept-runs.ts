// The last runs of a project, under .testimony/local/<run id>/:
//   run.json     the format's version, the origin, and the run without its tests. Written last.
//   tests.jsonl  one array of tests on each line
// and whatever else the caller attaches.
import { createReadStream } from "node:fs";
import { rm, utimes } from "node:fs/promises";
import { createInterface } from "node:readline";
import { ExpectedError, isExpected, messageOf } from "../model/errors.ts";
import { isFailing, makeTest, type Run, type Status, type TestResult } from "../model/run.ts";
import { locateProject } from "../pytest/project.ts";
import { namesIn, readTextOrNull, statOrNull, writeAtomically } from "../system/files.ts";
import { makeStateFolder, statePath } from "../system/state-folder.ts";
import { isWholeSuite, type Origin } from "./evidence.ts";
import { heldOrigins, type HeldRun, heldRun, hold } from "./run-cache.ts";

const FORMAT_VERSION = 1;
export const KEPT_RUNS = 20;
/** Both are rough: they keep the lines of tests.jsonl few, and short however much the tests printed. */
const CHARS_PER_LINE = 100_000;
const CHARS_PER_TEST = 100;
/** A folder with no run.json is being written, unless it is older than this. */
const ABANDONED_MS = 60 * 60 * 1000;
const RUN_ID = /^[0-9a-f]{12}$/;

interface Header {
  version: number;
  origin: Origin;
  run: Omit<Run, "tests">;
  /** How many tests.jsonl holds, so that a shortened file is noticed. */
  tests: number;
}

/** Of a test that did not fail in a report, we only ever have to say that it did not. */
type StoredTest = TestResult | [id: string, status: Status, name: string];

function isRunId(text: string): boolean {
  return RUN_ID.test(text);
}

export function keptPath(root: string, id: string, ...parts: string[]): string {
  return statePath(root, "local", id, ...parts);
}

function charsOf({ stdout, stderr, log, failure }: TestResult): number {
  return (stdout?.length ?? 0) + (stderr?.length ?? 0) + (log?.length ?? 0) + (failure?.traceback?.length ?? 0);
}

function* testLines({ origin, run }: HeldRun): Generator<string> {
  const stored = (test: TestResult): StoredTest =>
    origin.pytest || isFailing(test) ? test : [test.id, test.status, test.name];
  let line: StoredTest[] = [];
  let chars = 0;
  for (const test of run.tests) {
    const entry = stored(test);
    line.push(entry);
    chars += CHARS_PER_TEST + (Array.isArray(entry) ? 0 : charsOf(entry));
    if (chars < CHARS_PER_LINE) continue;
    yield `${JSON.stringify(line)}\n`;
    [line, chars] = [[], 0];
  }
  if (line.length > 0) yield `${JSON.stringify(line)}\n`;
}

async function readHeader(root: string, id: string): Promise<Header | null> {
  const text = await readTextOrNull(keptPath(root, id, "run.json"));
  const header: Header | null = text === null ? null : JSON.parse(text);
  if (header === null || header.version <= FORMAT_VERSION) return header;
  throw new ExpectedError(
    "NewerFormatError",
    `${keptPath(root, id)} has format ${header.version}, and this testimony reads up to ${FORMAT_VERSION}. Upgrade it.`,
  );
}

/** The runs that we started for a project, newest first. Those that this version cannot read are passed over. */
export async function pytestRunsOf(root: string): Promise<Origin[]> {
  const ids = (await namesIn(statePath(root, "local"))).filter(isRunId);
  const headers = await Promise.all(ids.map((id) => readHeader(root, id).catch(() => null)));
  const origins = [...headers.flatMap((header) => header?.origin ?? []), ...heldOrigins()];
  const own = origins.filter((origin) => origin.pytest && origin.root === root);
  return [...new Map(own.map((origin) => [origin.run_id, origin])).values()]
    .sort((a, b) => (b.pytest?.ended_ms ?? 0) - (a.pytest?.ended_ms ?? 0));
}

/** Removes the runs that were used longest ago, but never the last run of the whole suite. */
async function prune(root: string): Promise<void> {
  const ids = (await namesIn(statePath(root, "local"))).filter(isRunId);
  if (ids.length <= KEPT_RUNS) return;
  const spared = (await pytestRunsOf(root)).find(isWholeSuite)?.run_id;
  const dated = await Promise.all(ids.map(async (id) => {
    const written = await statOrNull(keptPath(root, id, "run.json"));
    const usedMs = written?.mtimeMs ?? ((await statOrNull(keptPath(root, id)))?.mtimeMs ?? 0) + ABANDONED_MS;
    return { id, usedMs: id === spared ? Number.MAX_SAFE_INTEGER : usedMs };
  }));
  for (const { id } of dated.sort((a, b) => b.usedMs - a.usedMs).slice(KEPT_RUNS)) {
    await rm(keptPath(root, id), { recursive: true, force: true }).catch(() => {});
  }
}

/** Keeps a run in memory and on disk. Returns a warning if the disk refused it, since the answer still stands. */
export async function keepRun(
  root: string,
  entry: HeldRun,
  attachments: Record<string, string> = {},
): Promise<string[]> {
  hold(entry);
  const { origin, run: { tests, ...run } } = entry;
  const file = (name: string): string => keptPath(root, origin.run_id, name);
  const now = new Date();
  if (await utimes(file("run.json"), now, now).then(() => true, () => false)) return [];
  try {
    await makeStateFolder(root, "local", origin.run_id);
    await writeAtomically(file("tests.jsonl"), testLines(entry));
    for (const [name, text] of Object.entries(attachments)) await writeAtomically(file(name), text);
    const header: Header = { version: FORMAT_VERSION, origin, run, tests: tests.length };
    await writeAtomically(file("run.json"), JSON.stringify(header));
    await prune(root);
    return [];
  } catch (error) {
    if (!isExpected(error, "WriteError")) throw error;
    return [`The run is not kept on disk, so its id holds only in this process. ${error.message}`];
  }
}

export async function readKeptRun(root: string, id: string): Promise<HeldRun | null> {
  const inMemory = heldRun(id);
  if (inMemory || !isRunId(id)) return inMemory ?? null;
  try {
    const header = await readHeader(root, id);
    if (!header) return null;
    const tests: TestResult[] = [];
    const input = createReadStream(keptPath(root, id, "tests.jsonl"));
    await new Promise((resolve, reject) => input.once("open", resolve).once("error", reject));
    for await (const line of createInterface({ input })) {
      for (const test of JSON.parse(line) as StoredTest[]) {
        tests.push(Array.isArray(test) ? makeTest({ id: test[0], status: test[1], name: test[2] }) : test);
      }
    }
    if (tests.length !== header.tests) throw new Error(`it holds ${tests.length} of its ${header.tests} tests`);
    const entry = { origin: header.origin, run: { ...header.run, tests } };
    hold(entry);
    return entry;
  } catch (error) {
    if (isExpected(error)) throw error;
    const message = `The kept run ${keptPath(root, id)} is damaged (${messageOf(error)}). Delete it and run again.`;
    throw new ExpectedError("UnreadableReportError", message, { cause: error });
  }
}

/** The newest pytest run that we started in the project to which a folder belongs. */
export async function lastLocalRun(folder: string): Promise<{ run: Run; run_id: string; origin: Origin } | null> {
  const { root } = await locateProject(folder, { cwd: folder });
  const [origin] = await pytestRunsOf(root);
  const kept = origin && await readKeptRun(root, origin.run_id);
  return kept ? { ...kept, run_id: kept.origin.run_id } : null;
}
