// How the code and parameters of remembered tests differ from what they were when the tests failed.
import { homedir } from "node:os";
import process from "node:process";
import { structuredPatch } from "diff";
import { isExpected } from "../../model/errors.ts";
import { parseNodeId } from "../../model/node-id.ts";
import type { Work } from "../../model/progress.ts";
import { findInterpreter } from "../../pytest/interpreter.ts";
import type { Launcher } from "../../pytest/launcher.ts";
import type { Project } from "../../pytest/project.ts";
import type { Facts } from "../../sources/failures/record.ts";
import type { TestCode } from "../../sources/failures/test-code.ts";
import { runProcess } from "../../system/process.ts";
import DEFINITIONS from "../python/definitions.py" with { type: "text" };

const MAX_EDITED_LINES = 2000;

export interface Versions {
  test: string;
  before: TestCode;
  now: TestCode;
}

type Part = [file: string, syntax: string, source: string];
type Texts = Record<string, string>;

export function diffOf(label: string, before: string, now: string): string {
  const options = { context: 3, maxEditLength: MAX_EDITED_LINES };
  const ended = (text: string): string => text && `${text.trimEnd()}\n`;
  const hunks = structuredPatch("", "", ended(before), ended(now), "", "", options)?.hunks;
  const body = hunks?.map(({ lines }) => lines.join("\n")).join("\n...\n") ?? "(rewritten)";
  return `--- ${label}, when the test failed\n+++ ${label}, now\n${body}`;
}

export function factsDiff(before: Facts | null, now: Facts | null): string[] {
  if (!before || !now) return [];
  const changed = Object.entries(before).filter(([label, value]) => (now[label] ?? value) !== value);
  return changed.map(([label, value]) => diffOf(label, value, now[label] ?? ""));
}

/** A data file counts only where both of its texts are known: a test may write it, or it may be too large to keep. */
function comparable(code: TestCode, other: TestCode, own: string): Texts {
  const counts = (file: string): boolean => file.endsWith(".py") || file === own || typeof other.get(file) === "string";
  return Object.fromEntries([...code].flatMap(([file, text]) => text !== null && counts(file) ? [[file, text]] : []));
}

function partsDiff(before: Part[], now: Part[]): string[] {
  const joined = (parts: Part[], file: string, field: 1 | 2): string =>
    parts.filter(([of]) => of === file).map((part) => part[field]).join("\n");
  return [...new Set([...before, ...now].map(([file]) => file))]
    .filter((file) => joined(before, file, 1) !== joined(now, file, 1))
    .map((file) => diffOf(file, joined(before, file, 2), joined(now, file, 2)));
}

async function pythonFor(project: Project, { program, wrapped, env }: Launcher): Promise<string> {
  return wrapped ? await findInterpreter(project, { platform: process.platform, home: homedir(), env }) : program;
}

type Query = [version: number, file: string, scopes: string[]];

/** Where there is no Python to ask, as behind a container, a test's definition is all of its files. */
async function definitionsOf(
  request: { versions: Texts[]; queries: Query[] },
  { project, launcher }: { project: Project; launcher: Launcher },
  { signal }: Work,
): Promise<Part[][]> {
  try {
    const options = { cwd: project.root, input: JSON.stringify(request), signal };
    return JSON.parse(
      (await runProcess(await pythonFor(project, launcher), ["-I", "-c", DEFINITIONS], options)).stdout,
    );
  } catch (error) {
    if (isExpected(error, "CancelledError")) throw error;
    return request.queries.map(([version]) =>
      Object.entries(request.versions[version] ?? {}).map(([file, text]) => [file, text, text])
    );
  }
}

/** The diffs of each test that was edited. Comments, layout and other tests in the same file make no edit. */
export async function codeDiffs(
  tests: Versions[],
  python: { project: Project; launcher: Launcher },
  work: Work,
): Promise<Map<string, string[]>> {
  const numbers = new Map<string, number>();
  const numberOf = (texts: Texts): number => {
    const key = JSON.stringify(texts);
    return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  };
  const changed = tests.flatMap(({ test, before, now }) => {
    const { file, scopes } = parseNodeId(test);
    const versions = [comparable(before, now, file), comparable(now, before, file)].map(numberOf);
    return versions[0] === versions[1] ? [] : { test, queries: versions.map((at): Query => [at, file, scopes]) };
  });
  if (changed.length === 0) return new Map();
  const versions = [...numbers.keys()].map((key) => JSON.parse(key));
  const parts = await definitionsOf({ versions, queries: changed.flatMap(({ queries }) => queries) }, python, work);
  return new Map(changed.map(({ test }, at) => [test, partsDiff(parts[2 * at] ?? [], parts[2 * at + 1] ?? [])]));
}
