import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage } from "node:http";
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { VERSION } from "../../model/version.ts";
import { Jobs } from "../jobs.ts";
import type { ServerOptions } from "../options.ts";
import { createServer } from "../server.ts";
import { hostInUrl, isLoopback, parseAddress } from "./address.ts";
import { type Access, type Refusal, refusalOf } from "./guard.ts";
import { errorBody, Sessions } from "./sessions.ts";

export interface HttpOptions extends Omit<Access, "host"> {
  address: string;
  path: string;
  insecure: boolean;
}

function misdirection({ url = "", headers }: IncomingMessage, path: string): Refusal | null {
  if (url.split("?", 1)[0]?.replace(/(?<=.)\/$/, "") !== path) {
    return { status: 404, message: `The endpoint is ${path}.` };
  }
  if (!(Number(headers["content-length"]) > LIMITS.requestBytes)) return null;
  return {
    status: 413,
    message: `The request is over the limit of ${formatBytes(LIMITS.requestBytes)}. Give a file's path.`,
  };
}

/** Serves until the signal aborts. Paths are confined to the served folder, and secrets are redacted. */
export async function serveOverHttp(given: ServerOptions, http: HttpOptions): Promise<void> {
  const { host, port } = parseAddress(http.address);
  if (!isLoopback(host) && http.token === undefined && !http.insecure) {
    throw new ExpectedError(
      "UsageError",
      `--http ${http.address} listens beyond loopback, where anyone could run code through the tools. ` +
        "Give --http-token or TESTIMONY_MCP_TOKEN, listen on 127.0.0.1, or pass --http-insecure on a network you trust.",
    );
  }
  const path = `/${http.path.replace(/^\/|\/$/g, "")}`;
  const options = { ...given, confinedTo: given.cwd, settings: { ...given.settings, redact: true } };
  const shared = { maxRequestBodySize: LIMITS.requestBytes, onerror: (error: Error) => options.log(error.message) };

  const jobs = new Jobs();
  const sessions = new Sessions(options);
  const current = createMcpHandler(() => createServer(options, jobs), { ...shared, legacy: "reject" });
  const handle = toNodeHandler({
    fetch: async (request) =>
      await isLegacyRequest(request, undefined, shared) ? sessions.fetch(request) : current.fetch(request),
  }, shared);

  const server = createHttpServer((request, response) => {
    const refusal = refusalOf(request.headers, { ...http, host }) ?? misdirection(request, path);
    if (!refusal) return void handle(request, response);
    response.writeHead(refusal.status, { "Content-Type": "application/json", ...refusal.headers });
    response.end(errorBody(refusal.message));
  });
  await once(server.listen(port, host || undefined), "listening").catch((error: unknown) => {
    throw new ExpectedError(
      "UsageError",
      `Cannot listen on ${http.address}: ${messageOf(error)} Choose another address.`,
    );
  });
  const bound = server.address();
  const url = `http://${hostInUrl(host || "localhost")}:${typeof bound === "object" ? bound?.port : port}${path}`;
  options.announce(`Starting MCP server: testimony ${VERSION} at ${url} for ${options.cwd}`);

  if (!options.signal.aborted) await once(options.signal, "abort");
  await Promise.all([jobs.cancelAll(), sessions.closeAll(), current.close()]);
  server.closeAllConnections();
  server.close();
}
