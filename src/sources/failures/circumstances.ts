// A pytest run that also notes what its results depended on.
import path from "node:path";
import type { Work } from "../../model/progress.ts";
import type { Project } from "../../pytest/project.ts";
import { type PytestOutcome, type PytestRequest, runPytest } from "../../pytest/runner.ts";
import { readTextOrNull, withTemporaryFolder } from "../../system/files.ts";
import type { Facts } from "./record.ts";
import PLUGIN from "./testimony_circumstances.py" with { type: "text" };

export interface Circumstances {
  facts: Facts;
  /** Some attempt at it raised an exception, whatever was reported in the end. */
  raised: boolean;
  /** How many of its subtests were skipped, if it was not skipped as a whole. */
  skips: number;
  /** It is marked as expected to fail, whether or not it did. */
  xfail: boolean;
  /** The project's files that it opened, where `notesFiles` was given. */
  opened: string[];
}

export interface ObservedRequest extends PytestRequest {
  /** Tests whose circumstances are wanted also when they pass. */
  watched?: string[];
  /** This slows a run a little. */
  notesFiles?: boolean;
}

export interface ObservedOutcome extends PytestOutcome {
  circumstances: Map<string, Circumstances>;
  /** Every test that was collected, before any was deselected. Empty unless `watched` is given. */
  found: Set<string>;
}

/** Fills in a Python module's `PLAN`. Unlike a variable, this reaches xdist's workers and stays hidden from tests. */
export function withPlan(source: string, plan: object): string {
  return `${source}\nPLAN.update(__import__("json").loads(${JSON.stringify(JSON.stringify(plan))}))\n`;
}

/** The entries of a file to which Python appends a line of JSON at a time. A crash may have cut one short. */
export async function readNotes<Note>(file: string): Promise<Note[]> {
  return (await readTextOrNull(file) ?? "").split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

export function runObserved(project: Project, request: ObservedRequest, work: Work): Promise<ObservedOutcome> {
  return withTemporaryFolder(async (folder) => {
    const notes = path.join(folder, "notes.jsonl");
    const testimony_circumstances = withPlan(PLUGIN, {
      notes,
      watched: request.watched,
      notes_files: request.notesFiles,
    });
    const plugins = { testimony_circumstances, ...request.plugins };
    const outcome = await runPytest(project, { ...request, plugins }, work);
    const circumstances = new Map<string, Circumstances>();
    const found = new Set<string>();
    for (const note of await readNotes<{ found: string[] } | Circumstances & { test: string }>(notes)) {
      if ("found" in note) note.found.forEach((test) => found.add(test));
      else circumstances.set(note.test, { ...note, xfail: note.xfail || circumstances.get(note.test)?.xfail === true });
    }
    return { ...outcome, circumstances, found };
  });
}
