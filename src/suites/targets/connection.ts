// One session with an MCP server, over either transport and in either generation of the protocol.
import { Client, ProtocolError, SdkError, SdkErrorCode, SdkHttpError, type Tool } from "@modelcontextprotocol/client";
import path from "node:path";
import process from "node:process";
import { z } from "zod";
import { messageOf } from "../../model/errors.ts";
import type { JsonObject } from "../../model/json.ts";
import { firstLine, keepTail, plural } from "../../model/text.ts";
import { formatDuration } from "../../model/time.ts";
import { VERSION } from "../../model/version.ts";
import { isFolder } from "../../system/files.ts";
import { untilAborted, withDeadline } from "../deadlines.ts";
import type { TargetSpec } from "../load/suite-shape.ts";
import { RunError } from "../outcome.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { type Answer, answerFrom, failedAnswer } from "./answer.ts";
import { findExecutable, notFound } from "./executable.ts";
import { httpLink } from "./http-link.ts";
import { type Link, type Lose, noObservations, type Observations } from "./link.ts";
import { stdioLink } from "./stdio-link.ts";

const MODERN_REVISION = "2026-07-28";
const DEFAULT_TIMEOUT_MS = 60_000;
/** Our own deadlines come first, with better words than the SDK's. */
const SDK_TIMEOUT_MS = 2 ** 31 - 1;
const MAX_PAGES = 1000;

// Looser than the SDK's, which refuses the whole list for one schema without a type.
const listedTool = z.looseObject({ name: z.string() });
const toolPage = z.looseObject({ tools: z.array(listedTool), nextCursor: z.string().nullish() });
const NO_TOOLS: z.output<typeof toolPage> = { tools: [] };
export type ListedTool = z.output<typeof listedTool>;

export interface ServerSpec
  extends Pick<TargetSpec, "command" | "args" | "env" | "cwd" | "url" | "headers" | "protocol" | "call_timeout"> {
  /** Against which a relative `command` or `cwd` resolves. */
  folder: string;
  inheritedCwd: string;
  start_timeout?: number;
}

/** A server that knows only the newer protocol turns the handshake down. */
function isRefusal(error: unknown): boolean {
  return error instanceof ProtocolError || (error instanceof SdkHttpError && [400, 404, 405].includes(error.status));
}

function reasonOf(error: unknown): string {
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : "";
  return status + messageOf(error).replace(/\s+/g, " ");
}

export class Connection {
  readonly seen: Observations = noObservations();
  tools: ListedTool[] = [];
  #client: Client | undefined;
  #link: Link | undefined;
  #lost = new AbortController();

  constructor(private readonly spec: ServerSpec, private readonly redactor: Redactor) {}

  get identity(): { name?: string; version?: string; protocol?: string; instructions?: string } {
    const { name, version } = this.#client?.getServerVersion() ?? {};
    const protocol = this.#client?.getNegotiatedProtocolVersion();
    return { name, version, protocol, instructions: this.#client?.getInstructions() };
  }

  /** Connects and lists the tools. `close` must follow, also when this fails. */
  async open(outer: AbortSignal): Promise<void> {
    const { protocol = "auto" } = this.spec;
    await this.#inTime("connect and list its tools", outer, async (signal) => {
      try {
        await this.#connect(protocol === "modern", signal).catch(async (error: unknown) => {
          if (protocol !== "auto" || !isRefusal(error)) throw error;
          await this.close();
          await this.#connect(true, signal).catch(() => Promise.reject(error));
        });
      } catch (error) {
        throw error instanceof RunError ? error : this.#failure(`did not accept the connection: ${this.#brief(error)}`);
      }
      this.tools = await this.#listTools(signal);
    });
  }

  listAgain(outer: AbortSignal): Promise<ListedTool[]> {
    return this.#inTime("list its tools again", outer, (signal) => this.#listTools(signal));
  }

  #inTime<T>(task: string, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const limit = this.spec.start_timeout ?? DEFAULT_TIMEOUT_MS;
    return withDeadline(limit, outer, () => this.#failure(`did not ${task} within ${formatDuration(limit)}`), work);
  }

  async #listTools(signal: AbortSignal): Promise<ListedTool[]> {
    const pages: ListedTool[][] = [];
    let cursor: string | undefined;
    while (pages.length < MAX_PAGES) {
      const request = { method: "tools/list", params: cursor ? { cursor } : {} };
      const page = await this.#ask("while listing its tools", signal, (client) => {
        return client.request(request, toolPage, { timeout: SDK_TIMEOUT_MS });
      }).catch((error: unknown) => {
        if (error instanceof ProtocolError && !this.#client?.getServerCapabilities()?.tools) return NO_TOOLS;
        throw error instanceof RunError ? error : this.#failure(`did not list its tools: ${this.#brief(error)}`);
      });
      pages.push(page.tools);
      if (!page.nextCursor) return pages.flat();
      cursor = page.nextCursor;
    }
    throw this.#failure(`lists its tools without end: over ${MAX_PAGES} pages`);
  }

  /** A call that fails or takes too long is an answer. A server that is gone is an error. */
  async call(name: string, args: JsonObject, outer: AbortSignal): Promise<Answer> {
    const limit = this.spec.call_timeout ?? DEFAULT_TIMEOUT_MS;
    const late = new SdkError(SdkErrorCode.RequestTimeout, `no answer within ${formatDuration(limit)}`);
    const toolDefinition = this.tools.find((tool) => tool.name === name) as Tool | undefined;
    try {
      const result = await withDeadline(
        limit,
        outer,
        () => late,
        (signal) =>
          this.#ask(`during the call of ${name}`, signal, (client) => {
            return client.callTool({ name, arguments: args }, { signal, timeout: SDK_TIMEOUT_MS, toolDefinition });
          }),
      );
      return answerFrom(name, result);
    } catch (error) {
      if (error instanceof RunError || outer.aborted) throw error;
      // The SDK reports a result that breaks the tool's own output schema as if the server had refused the call.
      const isServers = error instanceof ProtocolError && !/output schema|outputSchema/.test(error.message);
      return failedAnswer(name, reasonOf(error), isServers ? "refused" : "unanswered");
    }
  }

  /** What the server said outside the protocol, as sentences to add to a message. */
  get clues(): string {
    const { noiseLines, noise: [first = ""], stderr } = this.seen;
    const sample = firstLine(this.redactor.text(first));
    const lastWords = keepTail(this.redactor.text(stderr).trim(), 1000);
    return (noiseLines ? ` It printed ${plural(noiseLines, "line")} outside the protocol, first: ${sample}` : "") +
      (lastWords ? `\nIts standard error ends:\n${lastWords}` : "");
  }

  /** Throws if the server is gone, though nothing was asked of it since. */
  assertAlive(): void {
    if (this.#lost.signal.aborted) throw this.#failure(`${this.#lost.signal.reason} before the session was over`);
  }

  async close(): Promise<void> {
    const [link, client] = [this.#link, this.#client];
    this.#link = undefined;
    await link?.close();
    await client?.close();
  }

  #brief(error: unknown): string {
    return firstLine(this.redactor.text(reasonOf(error)), 400);
  }

  #failure(what: string): RunError {
    return new RunError("infra", `The server ${what.replace(/\.$/, "")}.${this.clues}`);
  }

  async #ask<T>(when: string, signal: AbortSignal, request: (client: Client) => Promise<T>): Promise<T> {
    const lost = this.#lost.signal;
    try {
      if (!this.#client) throw new Error("The connection is not open");
      return await untilAborted(request(this.#client), AbortSignal.any([signal, lost]));
    } catch (error) {
      signal.throwIfAborted();
      throw lost.aborted ? this.#failure(`${lost.reason} ${when}`) : error;
    }
  }

  async #connect(modern: boolean, signal: AbortSignal): Promise<void> {
    const lost = this.#lost = new AbortController();
    const link = this.#link = await this.#reach((what) => lost.abort(what));
    const versionNegotiation = { mode: modern ? { pin: MODERN_REVISION } : "legacy" as const };
    this.#client = new Client({ name: "testimony", version: VERSION }, { versionNegotiation });
    await this.#ask(
      "while connecting",
      signal,
      (client) => client.connect(link.transport, { timeout: SDK_TIMEOUT_MS }),
    );
  }

  async #reach(lose: Lose): Promise<Link> {
    const { command = "", args = [], url, headers = {}, folder, inheritedCwd } = this.spec;
    if (url !== undefined) {
      if (/^https?:/i.test(url) && URL.canParse(url)) return httpLink(new URL(url), headers, this.seen, lose);
      throw new RunError("infra", `The url ${url} is no http:// or https:// address.`);
    }
    const env = { ...process.env, ...this.spec.env };
    const cwd = this.spec.cwd === undefined ? inheritedCwd : path.resolve(folder, this.spec.cwd);
    if (!await isFolder(cwd)) throw new RunError("infra", `The server's working directory ${cwd} does not exist.`);
    const invocation = await findExecutable(command, args, folder, env);
    if (!invocation) throw new RunError("infra", notFound(command, folder));
    return stdioLink(invocation, { cwd, env }, this.seen, lose);
  }
}
