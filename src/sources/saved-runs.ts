// Reports as runs with an id. The same files give the same id, so asking again reads and stores nothing twice.
import { createHash } from "node:crypto";
import { isFailing, type Run } from "../model/run.ts";
import { hasOffset } from "../model/time.ts";
import { VERSION } from "../model/version.ts";
import { type Caller, type Origin } from "./evidence.ts";
import { withRunnableIds } from "./node-ids.ts";
import { fileState, type ProjectFiles } from "./project-files.ts";
import { readReports } from "./reports/read.ts";
import { type HeldRun, heldRun, hold } from "./run-cache.ts";

const SOURCE_NAMES: Record<string, string> = { "pytest-json": "json_report", junit: "junitxml" };
/** How closely a run's recorded end must match its report's date for its start to be believed. */
const CLOCK_SLACK_MS = 5000;
/** Past this, the file is a later copy of a report. A time without an offset may be from any zone. */
const COPIED_AFTER_MS = { zoned: 10 * 60_000, local: 26 * 3_600_000 };

export interface LocalFiles {
  root: string;
  files: ProjectFiles;
}

export function makeRunId(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify([VERSION, ...parts])).digest("hex").slice(0, 12);
}

export function idOfFiles(files: string[], ...more: unknown[]): string {
  return makeRunId(files.map((file) => [file, fileState(file)?.stamp]), ...more);
}

/** For input that cannot be read again. */
export function idOfContent(run: Run): string {
  const hash = createHash("sha256");
  for (const test of run.tests) hash.update(isFailing(test) ? JSON.stringify(test) : `${test.id}\0${test.status}\0`);
  return makeRunId(hash.digest("hex"), run.counts, run.complete, run.warnings);
}

/** An edit made while a long run was under way is newer than what it tested, though older than its report. */
function currentUntil({ started_at = "", duration_ms = 0 }: Run, files: string[], named: boolean): number | undefined {
  const written = files.reduce((oldest, file) => Math.min(oldest, fileState(file)?.modifiedMs ?? oldest), Infinity);
  if (written === Infinity) return undefined;
  const stamped = Date.parse(started_at);
  const copiedAfterMs = COPIED_AFTER_MS[hasOffset(started_at) ? "zoned" : "local"];
  // A named report often comes from another CI job, and is older than a fresh checkout of the very same code.
  if (!named && written > stamped + duration_ms + copiedAfterMs) return stamped;
  // Some reporters stamp the start of the run, and some its end.
  const isThisClock = [stamped, stamped + duration_ms].some((end) => Math.abs(written - end) < CLOCK_SLACK_MS);
  return isThisClock && duration_ms > CLOCK_SLACK_MS ? written - duration_ms : written;
}

export function savedRun(run_id: string, read: Run, files: string[], local?: LocalFiles, named = false): HeldRun {
  const run = local ? withRunnableIds(read, local.files.keys()) : read;
  const source = SOURCE_NAMES[run.format] ?? run.format;
  const stamps = files.map((file) => fileState(file)?.stamp ?? "");
  const origin: Origin = {
    run_id,
    source,
    files,
    stamps,
    root: local?.root,
    current_ms: currentUntil(run, files, named),
    named,
  };
  hold({ origin, run });
  return { origin, run };
}

/** One of a project's own reports. */
export async function readProjectReport(file: string, local: LocalFiles, caller: Caller): Promise<HeldRun> {
  const id = idOfFiles([file], local.root);
  return heldRun(id) ?? savedRun(id, (await readReports([file], caller)).run, [file], local);
}
