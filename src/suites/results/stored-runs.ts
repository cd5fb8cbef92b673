// Reading run directories, ours or copied in from elsewhere, without ever leaving them.
import { readdir, readFile, realpath } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { ExpectedError, isExpected } from "../../model/errors.ts";
import { asObject } from "../../model/json.ts";
import { formatBytes, limitExceeded, LIMITS } from "../../model/limits.ts";
import { compareText } from "../../model/text.ts";
import { confine, isConfined } from "../../system/confinement.ts";
import { statOrNull } from "../../system/files.ts";
import { statePath } from "../../system/state-folder.ts";
import { parseJson } from "../values.ts";
import type { Workspace } from "../workspace.ts";
import { RUN_FILES, RUNS_FOLDER, RUNS_URI, TOP_FILES } from "./layout.ts";
import { SUMMARY_VERSION, tally } from "./summary.ts";

type Place = Pick<Workspace, "cwd" | "confinedTo">;

const SEGMENT = /^[A-Za-z0-9][\w.-]*$/;
const MIME_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".xml": "application/xml",
  ".md": "text/markdown",
  ".log": "text/plain",
};

/** Only what is read back, so that a summary of tamesu's fits too. */
const storedShape = z.object({
  started_at: z.string().optional(),
  tests: z.array(z.object({
    target: z.string().default(""),
    tags: z.array(z.string()).optional(),
    passed: z.boolean(),
    declared_tools: z.array(z.string()).optional(),
    runs: z.array(z.object({
      passed: z.boolean().default(false),
      error_kind: z.string().optional(),
      stop_reason: z.string().optional(),
      assertions: z.array(z.object({ name: z.string(), pass: z.boolean() })).nullish(),
      tool_calls: z.array(z.object({ Name: z.string() })).nullish(),
    })).default([]),
  })),
});
export type StoredSummary = z.output<typeof storedShape>;

async function readIfFile(file: string, name: string): Promise<string | null> {
  const stats = await statOrNull(file);
  if (!stats?.isFile()) return null;
  if (stats.size <= LIMITS.documentBytes) return await readFile(file, "utf8");
  throw limitExceeded(name, formatBytes(LIMITS.documentBytes), "Read the result of one test instead.");
}

function parseSummary(text: string | null, name: string): StoredSummary {
  if (text === null) throw new ExpectedError("SuiteError", `There is no ${name}. Name the folder of a finished run.`);
  const document = parseJson(text.replace(/^\ufeff/, ""));
  if (Number(asObject(document).version) > SUMMARY_VERSION) {
    throw new ExpectedError("NewerFormatError", `${name} was written by a newer testimony. Upgrade to read it.`);
  }
  const summary = storedShape.safeParse(document).data;
  if (!summary) {
    throw new ExpectedError("SuiteError", `${name} is not the summary of a suite run. Run the suite again.`);
  }
  return summary;
}

export async function readSummary(folder: string, { cwd }: Place): Promise<StoredSummary> {
  const name = path.basename(folder) === "summary.json" ? folder : path.join(folder, "summary.json");
  return parseSummary(await readIfFile(path.resolve(cwd, name), name), name);
}

/** Null where there is no such file, or where a link on the way leads out of the runs folder. */
async function readWithinRuns(segments: string[], { cwd, confinedTo }: Place): Promise<string | null> {
  const root = await realpath(statePath(cwd, RUNS_FOLDER)).catch(() => null);
  if (root === null || !segments.every((segment) => SEGMENT.test(segment))) return null;
  await confine(root, confinedTo);
  const file = path.join(root, ...segments);
  return await isConfined(file, root) ? await readIfFile(file, segments.join("/")) : null;
}

export async function listRuns(place: Place): Promise<unknown[]> {
  const names = await readdir(statePath(place.cwd, RUNS_FOLDER)).catch(() => []);
  const runs = [];
  for (const run of names.sort(compareText).reverse()) {
    try {
      const text = await readWithinRuns([run, "summary.json"], place);
      if (text === null) continue;
      const { started_at, tests } = parseSummary(text, `${run}/summary.json`);
      runs.push({ run, uri: `${RUNS_URI}/${run}/summary.json`, started_at, ...tally(tests), tests: tests.length });
    } catch (error) {
      if (!isExpected(error) || error.name === "PathOutsideRootError") throw error;
      runs.push({ run, uri: `${RUNS_URI}/${run}/summary.json`, unreadable: error.message });
    }
  }
  return runs;
}

/** `relative` is what follows `testimony://runs/`. */
export async function readRunFile(
  relative: string,
  place: Place,
): Promise<{ mimeType: string; text: string } | undefined> {
  const segments = relative.split("/");
  const name = segments.at(-1) ?? "";
  const isKnown = segments.length === 2
    ? TOP_FILES.includes(name)
    : segments.length === 5 && segments[1] === "tests" && RUN_FILES.some((known) => known === name);
  const text = isKnown ? await readWithinRuns(segments, place) : null;
  return text === null ? undefined : { mimeType: MIME_TYPES[path.extname(name)] ?? "application/json", text };
}
