import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { Console } from "node:console";
import process from "node:process";
import { LIMITS } from "../model/limits.ts";
import { VERSION } from "../model/version.ts";
import { Jobs } from "./jobs.ts";
import type { ServerOptions } from "./options.ts";
import { createServer } from "./server.ts";

/** Serves until the client disconnects or the signal aborts, then ends whatever is still running. */
export async function serveOverStdio(options: ServerOptions): Promise<void> {
  // Standard output carries the protocol, so a library's stray console.log must not reach it.
  Object.assign(console, new Console(process.stderr));
  const jobs = new Jobs();
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LIMITS.documentBytes });
  const connection = serveStdio(() => createServer(options, jobs), {
    transport,
    onerror: (error) => options.log(`Protocol error: ${error.message}`),
  });
  options.announce(`Starting MCP server: testimony ${VERSION} on stdio, in ${options.cwd}`);

  await new Promise<void>((resolve) => {
    const closeConnection = transport.onclose;
    transport.onclose = () => {
      closeConnection?.();
      resolve();
    };
    options.signal.addEventListener("abort", () => resolve());
  });
  await jobs.cancelAll();
  await connection.close();
  process.stdin.destroy();
}
