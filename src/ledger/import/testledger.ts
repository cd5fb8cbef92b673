// Carries the runs of a TestLedger database over. Each of its reports is written out as JUnit XML again and read
// like any other, so a carried test gets the id and the frames that a later import of the same test will get.
import { z } from "zod";
import { readReportText } from "../../formats/read.ts";
import { ExpectedError } from "../../model/errors.ts";
import type { Work } from "../../model/progress.ts";
import { makeRun, type Run, type TestResult } from "../../model/run.ts";
import { compareText } from "../../model/text.ts";
import type { Part } from "../../sources/reports/collect.ts";
import { mergeParts } from "../../sources/reports/merge.ts";
import type { Imported } from "../results.ts";
import type { Sql } from "../storage/engine.ts";
import { type LedgerPlace, writeLedger } from "../storage/open.ts";
import { isTestLedger } from "../storage/schema.ts";
import { openSqlite } from "../storage/sqlite.ts";
import { addAliases, carriedTests, NAMELESS_SUITE, wasRenamed } from "./aliases.ts";
import { instantOf, type Labels } from "./labels.ts";
import { digestOf, storeRun } from "./store.ts";

const KNOWN_VERSION = 1;
const DEEPEST_SUITE = 64;
const ELEMENTS = { PASSED: null, FAILURE: "failure", ERROR: "error", SKIPPED: "skipped" } as const;

const text = z.string();
const oldRun = z.object({ id: text, project: text, branch: text, commit: text, at: text });
const oldResult = z.object({
  testId: text,
  report: text,
  suite: text,
  className: text,
  name: text,
  failureType: text,
  message: text,
  detail: text,
  line: z.int(),
  seconds: z.number(),
  retryFailures: z.int().default(0),
  outcome: z.enum(["PASSED", "FAILURE", "ERROR", "SKIPPED"]),
});
type OldResult = z.infer<typeof oldResult>;

function parsed<T>(schema: z.ZodType<T>, json: string, file: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    throw new ExpectedError(
      "LedgerError",
      `${file} has a row that TestLedger did not write. Nothing was carried over.`,
    );
  }
}

function escaped(value: string): string {
  return value.replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** On one line, so that the line number of a result that is read back tells which this was. */
function caseOf({ suite, className, name, seconds, outcome, failureType, message, detail }: OldResult): string {
  const element = ELEMENTS[outcome];
  // Where a report gave no type, TestLedger stored the element's name.
  const type = failureType === element ? "" : ` type="${escaped(failureType)}"`;
  const inner = element ? `<${element}${type} message="${escaped(message)}">${escaped(detail)}</${element}>` : "";
  const testcase = `<testcase classname="${escaped(className)}" name="${
    escaped(name)
  }" time="${seconds}">${inner}</testcase>`;
  return suite.split(" / ", DEEPEST_SUITE).reduceRight(
    (inner, name) => `<testsuite${name === NAMELESS_SUITE ? "" : ` name="${escaped(name)}"`}>${inner}</testsuite>`,
    testcase,
  );
}

async function reread(results: OldResult[]): Promise<{ run: Run; oldIds: Map<TestResult, string> }> {
  const oldIds = new Map<TestResult, string>();
  const parts: Part[] = [];
  results.sort((left, right) => compareText(left.report, right.report) || left.line - right.line);
  for (const [report, cases] of Map.groupBy(results, (result) => result.report)) {
    const run = await readReportText(`<testsuites>${cases.map(caseOf).join("\n")}</testsuites>`, report);
    for (const test of run.tests) {
      const old = cases[(test.report_line ?? 0) - 1];
      if (!old) continue;
      oldIds.set(Object.assign(test, { report, report_line: old.line, retries: old.retryFailures }), old.testId);
    }
    parts.push({ name: report, report, run });
  }
  return { run: parts.length > 0 ? mergeParts(parts) : makeRun({ format: "junit", tests: [] }), oldIds };
}

async function carryRuns(old: Sql, sql: Sql, file: string, work: Work): Promise<Imported[]> {
  const rows = await old.query<{ meta: string; reports: number }>("SELECT meta, reports FROM runs ORDER BY at, id");
  const carried: Imported[] = [];
  for (const { meta, reports } of rows) {
    const { id, project, branch, commit, at } = parsed(oldRun, meta, file);
    work.progress({ message: `Carrying over ${id}`, done: carried.length, total: rows.length });
    const payloads = await old.query<{ payload: string }>(
      "SELECT payload FROM observations WHERE run_id = ? ORDER BY test_id",
      [id],
    );
    const { run, oldIds } = await reread(payloads.map(({ payload }) => parsed(oldResult, payload, file)));
    const labels: Labels = {
      id,
      project,
      branch,
      commit,
      at: instantOf(at, `In ${file}, the time`),
      atIsGiven: true,
      variant: "",
      dirty: false,
      target_branch: null,
    };
    const digest = digestOf(run);
    const known = await carriedTests(sql, project);
    for (const [test, alias] of oldIds) {
      const earlier = known.get(alias);
      if (earlier && wasRenamed(earlier)) test.id = earlier.id;
    }
    const { imported, keys } = await storeRun(sql, labels, { run, reports, digest, isCarried: true });
    const aliases = keys.flatMap((key, index): [string, number][] => {
      const test = run.tests[index];
      const alias = test && oldIds.get(test);
      return alias && !known.has(alias) ? [[alias, key]] : [];
    });
    await addAliases(sql, project, aliases);
    carried.push(imported);
  }
  return carried;
}

/** All the runs or none. The old database is only read. */
export async function carryOver(file: string, place: LedgerPlace, work: Work): Promise<Imported[]> {
  const engine = openSqlite(file, "read", work.signal);
  try {
    return await engine.transaction("read", async (old) => {
      if (!isTestLedger(await engine.tables(old))) {
        throw new ExpectedError(
          "LedgerError",
          `${file} is a SQLite database, but not TestLedger's. Name a test report.`,
        );
      }
      const [row] = await old.query<{ user_version: number }>("PRAGMA user_version");
      if (row?.user_version !== KNOWN_VERSION) {
        const message =
          `${file} has TestLedger's schema version ${row?.user_version}. Only ${KNOWN_VERSION} can be carried over.`;
        throw new ExpectedError("NewerFormatError", message);
      }
      return await writeLedger(place, (sql) => carryRuns(old, sql, file, work));
    });
  } finally {
    await engine.close();
  }
}
