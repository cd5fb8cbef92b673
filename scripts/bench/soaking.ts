// The calls of a soak, on a project of its own, and what the server holds before and after them.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { KEPT_RUNS } from "../../src/sources/kept-runs.ts";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { descendantsOf, processTable } from "../../src/system/process-table.ts";
import { environmentFolder } from "../python-environments.ts";
import { mustRun, ROOT } from "../shell.ts";

export interface Plan {
  calls: number;
  /** Over HTTP. */
  clients: number;
  signal: AbortSignal;
}

interface Holdings {
  descriptors: number;
  children: number;
  temporary: string[];
  keptRuns: number;
}

export interface Outcome {
  before: Holdings;
  after: Holdings;
  mebibytes: number[];
  /** An HTTP client may open one more connection at any time, and keep it alive. */
  spareDescriptors?: number;
}

interface Site {
  cwd: string;
  env: { PATH: string; HOME: string; TMPDIR: string };
}

type Call = [tool: string, input: Record<string, unknown>, answer: RegExp];

const BINARY = path.resolve(ROOT, process.env.TESTIMONY_BINARY ?? "dist/testimony");
const CALLS_PER_PYTEST_RUN = 500;
const CALLS_PER_SAMPLE = 20;

function report(name: string): string {
  return `<testsuite><testcase classname="cart" name="${name}"><failure message="no ${name}"/></testcase></testsuite>`;
}

/** Every other reading is of new text, so that a cache without a bound would show. */
function callNumber(index: number): Call {
  if (index % CALLS_PER_PYTEST_RUN === 0) return ["run_tests", { wait_seconds: 300 }, /"verdict":"FAILED"/];
  const calls: Call[] = [
    ["triage_failures", { paths: ["pytest.log"] }, /"verdict":"FAILED"/],
    ["triage_failures", { raw_text: report(`t${index}`) }, new RegExp(`no t${index}\\b`)],
    ["get_test_failure", { test_name: "total", path: "base.xml" }, /no total/],
    ["list_failed_tests", { path: "base.xml" }, /total/],
    [
      "parse_pytest_output",
      { raw_text: `FAILED tests/test_a.py::test_${index} - no\n` },
      new RegExp(`test_${index}\\b`),
    ],
    ["inspect_fixture", { path: "orders.yaml" }, /"valid":true/],
    ["diff_test_results", { base: "base.xml", head: "pytest.log" }, /"removed"/],
    ["failure_groups", { runId: "first" }, /no total/],
    ["triage_failures", { paths: ["cut.xml"] }, /^UnreadableReportError/],
    ["triage_failures", { paths: [`missing-${index}.xml`] }, /^\w+Error/],
    ["suite_validate", { paths: ["calls.suite.yaml"] }, /VALID: 1 suite/],
  ];
  return calls[index % calls.length] ?? assert.fail();
}

async function call(client: Client, index: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const [name, input, expected] = callNumber(index);
  const { content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 360_000 });
  assert.match((content as { text: string }[])[0]?.text ?? "", expected);
}

function withSite<T>(use: (site: Site) => Promise<T>): Promise<T> {
  return withTemporaryFolder((folder) => {
    const [cwd, TMPDIR] = [path.join(folder, "shop"), path.join(folder, "temporary")];
    const copy = (from: string, to: string) =>
      cpSync(path.join(ROOT, "fixtures", from), path.join(cwd, to), {
        recursive: true,
        filter: (file) => !file.endsWith(".testimony"),
      });
    copy("demo", ".");
    copy("fuzz/data/orders.yaml", "orders.yaml");
    copy("fuzz/suites/suite-calls.yaml", "calls.suite.yaml");
    writeFileSync(path.join(cwd, "base.xml"), report("total"));
    writeFileSync(path.join(cwd, "cut.xml"), report("total").slice(0, -5));
    symlinkSync(environmentFolder("pytest9"), path.join(cwd, ".venv"));
    mkdirSync(TMPDIR);
    const env = { PATH: process.env.PATH ?? "", HOME: folder, TMPDIR };
    mustRun(BINARY, ["ledger", "import", "--project", "shop", "--id", "first", "base.xml"], {
      cwd,
      env,
      stdio: ["ignore", "ignore", "inherit"],
    });
    return use({ cwd, env });
  });
}

async function holdingsOf(pid: number, { cwd, env }: Site): Promise<Holdings> {
  // An answer may be sent before its files and sockets are closed.
  await sleep(300);
  return {
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    children: descendantsOf(pid, processTable()).filter((other) => other !== pid).length,
    temporary: readdirSync(env.TMPDIR),
    keptRuns: readdirSync(path.join(cwd, ".testimony", "local")).filter((name) => !name.includes(".")).length,
  };
}

/** The clients work side by side, and each has been through every kind of call before the first measurement. */
async function soak(clients: Client[], pid: number, site: Site, { calls, signal }: Plan): Promise<Outcome> {
  const mebibytes: number[] = [];
  let next = 0;
  const callUpTo = (end: number): Promise<unknown> =>
    Promise.all(clients.map(async (client) => {
      while (next < end) {
        const index = next++;
        await call(client, index, signal);
        if (index % CALLS_PER_SAMPLE > 0) continue;
        const [, kib] = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
        mebibytes.push(Math.round(Number(kib) / 1024));
      }
    }));
  await callUpTo(Math.min(calls / 2, 12 * clients.length));
  const before = await holdingsOf(pid, site);
  await callUpTo(calls);
  return { before, after: await holdingsOf(pid, site), mebibytes };
}

export function soakStdio(plan: Plan): Promise<Outcome> {
  return withSite(async (site) => {
    const transport = new StdioClientTransport({ command: BINARY, args: ["mcp"], stderr: "ignore", ...site });
    const client = new Client({ name: "soak", version: "0" });
    try {
      await client.connect(transport);
      return await soak([client], transport.pid ?? NaN, site, plan);
    } finally {
      await client.close();
    }
  });
}

export function soakHttp(plan: Plan): Promise<Outcome> {
  return withSite(async (site) => {
    const server = spawn(BINARY, ["mcp", "--http", "127.0.0.1:0"], { ...site, stdio: ["ignore", "ignore", "pipe"] });
    const exited = once(server, "exit");
    const clients = Array.from({ length: plan.clients }, () => new Client({ name: "soak", version: "0" }));
    try {
      const [line] = await once(server.stderr.setEncoding("utf8"), "data", { signal: plan.signal });
      const url = new URL(/http:\/\/127\.0\.0\.1:\S+/.exec(line)?.[0] ?? assert.fail(line));
      await Promise.all(clients.map((client) => client.connect(new StreamableHTTPClientTransport(url))));
      return { ...await soak(clients, server.pid ?? NaN, site, plan), spareDescriptors: clients.length };
    } finally {
      await Promise.all(clients.map((client) => client.close()));
      server.kill("SIGINT");
      await exited;
    }
  });
}

export function leaksIn({ before, after, spareDescriptors = 0 }: Outcome): string[] {
  const opened = after.descriptors - before.descriptors;
  return [
    opened > spareDescriptors && `${opened} more descriptors are open`,
    after.children > 0 && `${after.children} processes are left`,
    after.temporary.length > 0 && `temporary files are left: ${after.temporary.join(", ")}`,
    after.keptRuns > KEPT_RUNS && `${after.keptRuns} runs are kept`,
  ].filter((leak) => leak !== false);
}
