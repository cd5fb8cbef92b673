// Clients of the handshake generation get a session each. Without one, a cancellation could not find its call.
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { randomUUID } from "node:crypto";
import { LIMITS } from "../../model/limits.ts";
import { Jobs } from "../jobs.ts";
import type { ServerOptions } from "../options.ts";
import { createServer } from "../server.ts";

/** Most clients never end their session, so the one unused for longest makes way. It then gets 404 and starts anew. */
const MAX_SESSIONS = 256;

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  jobs: Jobs;
}

export function errorBody(message: string): string {
  return JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32_000, message } });
}

export class Sessions {
  readonly #byId = new Map<string, Session>();

  constructor(readonly options: ServerOptions) {}

  async fetch(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) return await (await this.#open()).handleRequest(request);
    const session = this.#byId.get(id);
    if (!session) {
      const headers = { "Content-Type": "application/json" };
      return new Response(errorBody("Session not found. Initialize a new one."), { status: 404, headers });
    }
    this.#byId.delete(id);
    this.#byId.set(id, session);
    return await session.transport.handleRequest(request);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#byId.keys()].map((id) => this.#close(id)));
  }

  async #open(): Promise<WebStandardStreamableHTTPServerTransport> {
    const jobs = new Jobs();
    const transport: WebStandardStreamableHTTPServerTransport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      maxRequestBodySize: LIMITS.requestBytes,
      onsessioninitialized: async (id) => {
        this.#byId.set(id, { transport, jobs });
        const [oldest] = this.#byId.keys();
        if (this.#byId.size > MAX_SESSIONS && oldest) await this.#close(oldest);
      },
      onsessionclosed: (id) => this.#close(id),
    });
    await createServer(this.options, jobs).connect(transport);
    return transport;
  }

  async #close(id: string): Promise<void> {
    const session = this.#byId.get(id);
    this.#byId.delete(id);
    await session?.jobs.cancelAll();
    await session?.transport.close();
  }
}
