import { McpServer } from "@modelcontextprotocol/server";
import { VERSION } from "../model/version.ts";
import { instructionsFor } from "./instructions.ts";
import type { Jobs } from "./jobs.ts";
import { serveLogging } from "./logging.ts";
import type { ServerOptions } from "./options.ts";
import { servePrompts } from "./prompts.ts";
import { serveResources } from "./resources.ts";
import { serveTools } from "./tools.ts";

/** One connection's server. The handlers are our own, because errors must start with their name. */
export function createServer(options: ServerOptions, jobs: Jobs): McpServer {
  const mcp = new McpServer({ name: "testimony", version: VERSION }, { instructions: instructionsFor(options) });
  mcp.server.registerCapabilities({ tools: {}, resources: {}, prompts: {}, completions: {}, logging: {} });
  serveTools(mcp.server, serveLogging(mcp.server, options), jobs);
  serveResources(mcp.server, options);
  servePrompts(mcp.server, options);
  return mcp;
}
