// A fresh ledger on either engine, and reports to fill it with.
import { randomUUID } from "node:crypto";
import process from "node:process";
import { crc32 } from "node:zlib";
import postgres from "postgres";
import { withEngine } from "../../src/ledger/storage/open.ts";
import { parseInput } from "../../src/operations/input.ts";
import { ledgerToolset } from "../../src/operations/ledger/toolset.ts";
import type { Context } from "../../src/operations/operation.ts";
import { gate } from "../../src/operations/reports/gate.ts";
import { type Files, makeFolder } from "./folder.ts";

const SERVER = process.env.TESTIMONY_TEST_POSTGRES;

// These tests call the operations in this process, which must not take the machine that runs it for their CI.
for (const marker of ["GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "BUILDKITE", "CIRCLECI", "TESTIMONY_DB"]) {
  delete process.env[marker];
}

/**
 * By `Class.name`, or by a name in the class `Shop`: "P" passed, "F" failed, "G" failed in another way, "E" had an
 * error, "S" was skipped, "R" passed on retry, "-" is absent, and a number passed in that many seconds.
 */
export type Results = Record<string, string | number>;

function bodyOf(test: string, result: string | number) {
  const trace = `at shop.${test}(Shop.java:${crc32(test) % 9000 + 1})`;
  return {
    F: `<failure type="AssertionError" message="wrong total">AssertionError: wrong total\n\t${trace}</failure>`,
    G: `<failure type="TimeoutException" message="no answer">TimeoutException: no answer\n\tat shop.Bank.call(Bank.java:7)\n\t${trace}</failure>`,
    E: `<error type="IOException" message="disk">IOException: disk\n\t${trace}</error>`,
    S: "<skipped/>",
    R: `<flakyFailure type="AssertionError" message="wrong total"/>`,
  }[result] ?? "";
}

export function junit(results: Results) {
  const cases = Object.entries(results).filter(([, result]) => result !== "-").map(([key, result]) => {
    const [name, className = "Shop"] = key.split(".").reverse();
    const time = typeof result === "number" ? result : 0.01;
    return `<testcase classname="${className}" name="${name}" time="${time}">${
      bodyOf(`${className}.${name}`, result)
    }</testcase>`;
  });
  return `<testsuite name="shop">\n${cases.join("\n")}\n</testsuite>\n`;
}

export function dayOf(day: number) {
  return new Date(Date.UTC(2026, 0, day)).toISOString();
}

async function onServer(statement: string) {
  // Without a URL the client would try whichever server this machine runs.
  if (!SERVER) throw new Error("TESTIMONY_TEST_POSTGRES is not set.");
  const client = postgres(SERVER, { max: 1 });
  await client.unsafe(statement).finally(() => client.end());
}

type EngineName = "SQLite" | "PostgreSQL";
type Answer = ReturnType<typeof JSON.parse>;

export async function makeLedger(engine: EngineName = "SQLite") {
  const folder = makeFolder();
  const name = `testimony_${randomUUID().replaceAll("-", "")}`;
  if (engine === "PostgreSQL") await onServer(`CREATE DATABASE ${name}`);
  const db = engine === "SQLite"
    ? folder.path("ledger.db")
    : Object.assign(new URL(SERVER ?? ""), { pathname: name }).href;
  const context: Context = {
    door: "cli",
    cwd: folder.root,
    settings: { db },
    readOnly: false,
    signal: new AbortController().signal,
    progress() {},
    log() {},
  };
  let imports = 0;

  /** Runs a command's operation, and holds its result to the declared shape. */
  async function ask(command: string, input: Record<string, unknown> = {}): Promise<Answer> {
    const operation = [...ledgerToolset.operations, gate].find((candidate) => candidate.command?.name === command);
    if (!operation) throw new Error(`No command ${command}`);
    const result = await operation.run(parseInput(operation.input, input), context);
    operation.output.parse(result);
    return result;
  }

  /** Each import is a day later than the last, on a commit of its own, unless the flags say otherwise. */
  function addFiles(id: string, files: Files, flags = {}) {
    const reports = `reports-${++imports}`;
    folder.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [`${reports}/${file}`, text])));
    const labels = { project: "shop", branch: "main", commit: `c-${id}`, at: dayOf(imports) };
    return ask("import", { reports: [reports], id, ...labels, ...flags });
  }
  const add = (id: string, results: Results, flags = {}) => addFiles(id, { "TEST-shop.xml": junit(results) }, flags);

  return {
    engine,
    db,
    folder,
    context,
    ask,
    add,
    addFiles,
    /** Imports r1, r2, ... from one string of letters, or one list of seconds, for each test. */
    async addHistory(tests: Record<string, string | (string | number)[]>, flagsOf = (_: number) => ({})) {
      for (let index = 0; index < Object.values(tests)[0].length; index++) {
        const results = Object.entries(tests).map(([test, history]) => [test, history[index]]);
        await add(`r${index + 1}`, Object.fromEntries(results), flagsOf(index + 1));
      }
    },
    sql: (statement: string): Promise<Answer[]> =>
      withEngine(
        { db, cwd: folder.root },
        "create",
        (opened) => opened.transaction("write", (sql) => sql.query(statement)),
      ),
    async [Symbol.asyncDispose]() {
      folder[Symbol.dispose]();
      if (engine === "PostgreSQL") await onServer(`DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}

export type Ledger = Awaited<ReturnType<typeof makeLedger>>;

/** Declares one test for each engine. Without a server, PostgreSQL's is reported as skipped. */
export function ledgerTest(
  name: string,
  body: (ledger: Ledger) => Promise<void>,
  engines: EngineName[] = ["SQLite", "PostgreSQL"],
) {
  for (const engine of engines) {
    Deno.test({ name: `${name} (${engine})`, ignore: engine === "PostgreSQL" && !SERVER }, async () => {
      await using ledger = await makeLedger(engine);
      await body(ledger);
    });
  }
}

export function namesOf(entries: { name: string }[]) {
  return entries.map(({ name }) => name).sort();
}
