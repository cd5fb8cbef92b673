// Feeds runs into the record of failures.
import { createHash } from "node:crypto";
import { ownFrames } from "../../analysis/frames.ts";
import { isExpected } from "../../model/errors.ts";
import { parseNodeId } from "../../model/node-id.ts";
import { isFailing, type Run, type TestResult } from "../../model/run.ts";
import { firstLine } from "../../model/text.ts";
import type { Evidence } from "../evidence.ts";
import { fileState, listProjectFiles, type ProjectFiles } from "../project-files.ts";
import type { Circumstances } from "./circumstances.ts";
import { changeRecord, type CodeKeys, type FailureRecord, type Remembered } from "./record.ts";
import { onlyNarrows, selectsSuite } from "./selection.ts";
import { codeReader, committedTree, readFromDisk, type TestCode, type Tree } from "./test-code.ts";

/** One run, as far as the record is concerned. */
interface Sighting {
  run: Run;
  /** When it ran. */
  atMs: number;
  /** The test files as that run saw them. */
  tree: Tree;
  /** Known only for a run that we started. */
  local?: { args: string[]; stamp: string; circumstances: Map<string, Circumstances> };
}

/** A server is asked about one report many times. */
const takenIn = new WeakSet<TestResult[]>();
const keysByCode = new WeakMap<TestCode, CodeKeys>();

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}

export function storeCode(record: FailureRecord, code: TestCode): CodeKeys {
  const keys = keysByCode.get(code) ?? [...code].map(([file, text]) => [file, text === null ? null : digest(text)]);
  keysByCode.set(code, keys);
  for (const [file, key] of keys) if (key !== null) record.texts.set(key, code.get(file) ?? "");
  return keys;
}

/** Equal for two runs of the same code and packages. Files that a run rewrites are its output, and do not count. */
export function treeStamp(before: ProjectFiles, after: ProjectFiles, outside: string[]): string {
  const steady = [...before].filter(([file, { stamp }]) => after.get(file)?.stamp === stamp);
  return digest(JSON.stringify([steady.map(([, { stamp }]) => stamp), outside.map((file) => fileState(file)?.stamp)]));
}

/** The files on disk. One that has been written since `before` was listed may not be what a run saw. */
export function treeSince(root: string, before: ProjectFiles): Tree {
  const isSame = (file: string): boolean => {
    const stamp = before.get(file)?.stamp;
    return stamp === undefined || stamp === fileState(`${root}/${file}`)?.stamp;
  };
  return { files: before.keys(), read: async (file) => isSame(file) ? await readFromDisk(root, file) : null };
}

function tally(entry: Remembered, test: TestResult, { args, stamp }: NonNullable<Sighting["local"]>): void {
  const isRepeat = entry.same_tree?.tree === stamp && entry.args.join("\0") === args.join("\0");
  if (isFailing(test) && !isRepeat) Object.assign(entry, { args, same_tree: { tree: stamp, passed: 0, failed: 0 } });
  else if (!isRepeat) return;
  if (!entry.same_tree) return;
  entry.same_tree.failed += test.retries + Number(isFailing(test));
  entry.same_tree.passed += Number(test.status === "passed");
  const { passed, failed } = entry.same_tree;
  const seen = (entry.flaky?.passed ?? 0) + (entry.flaky?.failed ?? 0);
  if (passed > 0 && passed + failed > seen) entry.flaky = { ...entry.flaky, passed, failed };
}

function addFailures(record: FailureRecord, { run, atMs, local }: Sighting, codes: Map<string, TestCode>): void {
  for (const test of run.tests) {
    const code = codes.get(test.id);
    if (code && !record.failures.has(test.id)) {
      const { facts = null, skips = 0 } = local?.circumstances.get(test.id) ?? {};
      const first = { since_ms: atMs, code: storeCode(record, code), facts, skipped_subtests: skips };
      record.failures.set(test.id, { test: test.id, failed_ms: 0, args: [], in_suite: false, ...first });
    }
    const entry = record.failures.get(test.id);
    if (!entry) continue;
    record.open = true;
    entry.in_suite ||= (local && selectsSuite(local.args)) || record.passing.get(test.id) === true;
    if (code) entry.failed_ms = Math.max(entry.failed_ms, atMs);
    if (local) tally(entry, test, local);
  }
}

function addPasses(record: FailureRecord, { run, local }: Sighting, wasSettled: boolean): void {
  const whole = local !== undefined && selectsSuite(local.args);
  // While nothing awaits a fix, tests may come and go freely.
  if (whole && wasSettled && run.complete && !run.stopped_early) record.passing.clear();
  if (local && !onlyNarrows(local.args)) return;
  for (const { id, status } of run.tests) {
    if (status === "passed") record.passing.set(id, whole || record.passing.get(id) === true);
  }
}

/** A report may be of another version than any that we can find. The lines in its traceback give that away. */
function unlessContradicted(code: TestCode, { id, failure }: TestResult): TestCode {
  const own = parseNodeId(id).file;
  const isAmiss = ownFrames(failure).some(({ file, source }) =>
    `/${file}`.endsWith(`/${own}`) && source && source !== "???" &&
    !code.get(own)?.includes(firstLine(source, Infinity))
  );
  return isAmiss ? new Map(code).set(own, null) : code;
}

async function codesOfFailures({ run, tree, local }: Sighting): Promise<Map<string, TestCode>> {
  const failing = run.tests.filter(isFailing);
  const codes = new Map<string, TestCode>();
  if (failing.length === 0) return codes;
  const codeOf = codeReader(tree);
  for (const test of failing) {
    const code = await codeOf(test.id);
    codes.set(test.id, local ? code : unlessContradicted(code, test));
  }
  return codes;
}

/** Returns a warning where the record cannot be written, since the run itself still stands. */
export async function rememberRun(root: string, sighting: Sighting): Promise<string[]> {
  const codes = await codesOfFailures(sighting);
  try {
    await changeRecord(root, (record) => {
      if (!sighting.local && sighting.atMs <= record.settled_ms) return;
      const wasSettled = !record.open;
      addFailures(record, sighting, codes);
      addPasses(record, sighting, wasSettled);
      for (const entry of sighting.local ? [] : record.failures.values()) {
        if (codes.has(entry.test)) entry.reported_ms = sighting.atMs;
      }
    });
    return [];
  } catch (error) {
    if (!isExpected(error, "WriteError", "NewerFormatError")) throw error;
    return codes.size > 0 ? [`verify will not know of these failures. ${error.message}`] : [];
  }
}

/** The files as they were when a report was written: from disk if they are older, and otherwise as committed. */
async function treeOfReport(root: string, writtenMs: number, committed: () => Promise<Tree | null>): Promise<Tree> {
  const files = await listProjectFiles(root);
  const read = async (file: string): Promise<string | null> =>
    (files.get(file)?.modifiedMs ?? Infinity) <= writtenMs
      ? await readFromDisk(root, file)
      : await (await committed())?.read(file) ?? null;
  // A conftest.py that has appeared since is left out, so that it shows as an edit.
  return { files: [...files].filter(([, { modifiedMs }]) => modifiedMs <= writtenMs).map(([file]) => file), read };
}

/** Takes in a pytest report that the project's own run left behind. Evidence of any other kind is passed over. */
export async function rememberSavedReport({ run, root, named, pytest, current_ms }: Evidence): Promise<string[]> {
  if (root === undefined || named || pytest || current_ms === undefined || run.runner !== "pytest") return [];
  if (takenIn.has(run.tests)) return [];
  let committed: Promise<Tree | null> | undefined;
  const tree = await treeOfReport(root, current_ms, () => committed ??= committedTree(root, current_ms));
  const warnings = await rememberRun(root, { run, atMs: current_ms, tree });
  if (warnings.length === 0) takenIn.add(run.tests);
  return warnings;
}

/** Takes the failures of a report from elsewhere, which ran the committed code. Its passes say nothing about here. */
export async function rememberForeignFailures(root: string, run: Run, writtenMs: number): Promise<void> {
  const startedMs = Date.parse(run.started_at ?? "");
  const atMs = startedMs < writtenMs ? startedMs : writtenMs;
  const committed = await committedTree(root, atMs);
  const local = await treeOfReport(root, writtenMs, () => Promise.resolve(null));
  const read = async (file: string): Promise<string | null> => await committed?.read(file) ?? await local.read(file);
  const sighting = { run, atMs, tree: { files: [...committed?.files ?? [], ...local.files], read } };
  const codes = await codesOfFailures(sighting);
  await changeRecord(root, (record) => addFailures(record, sighting, codes));
}
