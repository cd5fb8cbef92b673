// Projects, servers and mocks for the tests of suites. Everything listens on loopback.
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import process from "node:process";
import { serveShop, type ShopOptions } from "../../fixtures/shop-server/http.ts";
import { ROOT } from "../../scripts/shell.ts";
import { stringify } from "../../src/system/yaml.ts";
import { cliJson } from "../support/binary.ts";
import { type Files, makeFolder } from "../support/folder.ts";

export const SHOP = path.join(ROOT, "fixtures", "shop-server");
export const FAKES = { default: "fake/text", simulator: "fake/simulator", judge: "fake/judge" };
export const QUICK_RETRIES = { backoff: "1ms" };
export const HELLO = { script: [{ say: "Hello" }] };

/** The words that start a fixture server, with the packages that are already installed. */
export function serverWords(file: string, ...args: string[]) {
  const flags = file === "unruly.ts" ? ["--no-config"] : ["--no-lock", "--node-modules-dir=manual"];
  return [process.execPath, "run", "-A", ...flags, path.join(SHOP, file), ...args];
}

export function stdioTarget(file: string, ...rest: string[]) {
  const [command, ...args] = serverWords(file, ...rest);
  return { type: "mcp", command, args };
}

function closing(server: Server) {
  return () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
}

export async function startShop(options: Partial<ShopOptions> = {}) {
  const called: string[] = [];
  const { url, server } = await serveShop({ ...options, onCall: (tool) => called.push(tool) });
  return { url, called, target: { type: "mcp", url }, [Symbol.asyncDispose]: closing(server) };
}

// deno-lint-ignore no-explicit-any
export type Json = any;
export interface Received {
  path: string;
  headers: IncomingMessage["headers"];
  body: Json;
}

/** Answers each request with the JSON that `reply` returns, unless `reply` writes the response itself. */
export async function startMock(reply: (request: Received, response: ServerResponse) => unknown) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    let text = "";
    for await (const chunk of incoming.setEncoding("utf8")) text += chunk;
    const request = { path: incoming.url ?? "", headers: incoming.headers, body: text && JSON.parse(text) };
    requests.push(request);
    const answer = reply(request, response);
    if (answer === undefined || answer === response) return;
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, [Symbol.asyncDispose]: closing(server) };
}

/** An answer of the chat completions API. */
export function completion(content: unknown, call?: { name: string; arguments: string }) {
  const message = {
    role: "assistant",
    content: typeof content === "string" || content === null ? content : JSON.stringify(content),
    tool_calls: call && [{ id: `call_${Math.random()}`, type: "function", function: call }],
  };
  const choices = [{ index: 0, message, finish_reason: call ? "tool_calls" : "stop" }];
  const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
  return { id: "chatcmpl-1", object: "chat.completion", created: 1, model: "m", choices, usage };
}

/** A suite with one target, `it`, which each test uses unless it names another. */
export function suiteText(target: Json, tests: Json[], rest: Json = {}) {
  const suite = { suite: "s", models: FAKES, ...rest, targets: { it: target, ...rest.targets } };
  return stringify({ ...suite, tests: tests.map((test) => ({ target: "it", ...test })) });
}

export function makeSuite(target: Json, tests: Json[], rest: Json = {}, files: Files = {}) {
  return makeFolder({ "s.suite.yaml": suiteText(target, tests, rest), ...files });
}

/** Runs a project's suites into `out`. `runs` holds the first run of each test, by the test's name. */
export async function runSuite(folder: { root: string }, args: string[] = [], env: Record<string, string> = {}) {
  const { code, result, stderr } = await cliJson(["suite", "run", "--out", "out", ...args], { cwd: folder.root, env });
  const tests: Json[] = result.summary?.tests ?? [];
  const runs: Record<string, Json> = Object.fromEntries(tests.map((test) => [test.name, test.runs[0]]));
  return { code, stderr, summary: result.summary, tests, runs, text: result.console + stderr };
}

export function verdicts(run: Json) {
  return run.assertions.map(({ pass }: Json) => pass);
}

export function eventsOf(run: Json, kind: string) {
  return (run.events ?? []).filter(({ Kind }: Json) => Kind === kind).map(({ Detail }: Json) => Detail);
}

function isRunning(pid: number) {
  try {
    // A container may never reap an orphan, which then stays as a zombie.
    if (process.platform === "linux") return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function eventually(holds: () => boolean) {
  for (let tries = 0; tries < 600 && !holds(); tries++) await new Promise((resolve) => setTimeout(resolve, 50));
  return holds();
}

/** Those of the processes in a PID_FILE that do not end. */
export async function survivors(pidList: string) {
  const pids = pidList.trim().split("\n").map(Number);
  await eventually(() => !pids.some(isRunning));
  return pids.filter(isRunning);
}
