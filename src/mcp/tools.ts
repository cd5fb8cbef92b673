import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { isExpected, messageOf } from "../model/errors.ts";
import { asObject, type JsonObject } from "../model/json.ts";
import { currentToolName } from "../model/old-names.ts";
import type { Progress } from "../model/progress.ts";
import { parseInput } from "../operations/input.ts";
import type { Operation } from "../operations/operation.ts";
import { cleared, perform } from "../operations/perform.ts";
import { hintsOf, inputSchemaOf, servedTools, toolInput } from "../operations/tool-contract.ts";
import { confine } from "../system/confinement.ts";
import type { Jobs } from "./jobs.ts";
import { contextFor, type ServerOptions } from "./options.ts";

const PROGRESS_INTERVAL_MS = 250;

function progressSender({ mcpReq }: ServerContext, { settings }: ServerOptions): (update: Progress) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let sent = 0;
  let sentAt = 0;
  return ({ message, done, total }) => {
    if (progressToken === undefined || Date.now() - sentAt < PROGRESS_INTERVAL_MS) return;
    sentAt = Date.now();
    // The protocol wants a number that only rises, and `done` starts again with each stage of the work.
    const count = done !== undefined && total !== undefined ? `[${done}/${total}] ` : "";
    const params = { progressToken, progress: ++sent, message: count + message };
    cleared(params, settings).then((params) => mcpReq.notify({ method: "notifications/progress", params })).catch(
      () => {},
    );
  };
}

async function callTool(
  operation: Operation,
  args: JsonObject,
  request: ServerContext,
  options: ServerOptions,
  jobs: Jobs,
): Promise<unknown> {
  // Models often send null for an argument that they mean to leave out.
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const { wait_seconds, ...offered } = parseInput(toolInput(operation), given);
  const input = parseInput(operation.input, offered);
  for (const file of (operation.paths ?? []).flatMap((key) => input[key] ?? [])) {
    await confine(String(file), options.confinedTo);
  }
  const context = contextFor(options, request.mcpReq.signal, progressSender(request, options));
  if (!operation.stamp) return await perform(operation, input, context);
  return await jobs.waitFor({
    call: JSON.stringify([operation.name, input]),
    stamp: (atRest) => operation.stamp?.(input, context, atRest) ?? Promise.resolve(""),
    start: (signal, progress) => perform(operation, input, contextFor(options, signal, progress)),
    seconds: Number(wait_seconds),
    signal: context.signal,
    progress: context.progress,
  });
}

function errorResult(error: unknown, options: ServerOptions): CallToolResult {
  if (!isExpected(error)) options.announce(error instanceof Error ? error.stack ?? error.message : String(error));
  const text = `${isExpected(error) ? error.name : "InternalError"}: ${messageOf(error)}`;
  return { isError: true, content: [{ type: "text", text }] };
}

export function serveTools(server: Server, options: ServerOptions, jobs: Jobs): void {
  const tools = servedTools(options.toolsets, options.readOnly);

  server.setRequestHandler("tools/list", () => ({
    tools: tools.map((operation) => ({
      name: operation.name,
      title: operation.title,
      description: operation.description,
      inputSchema: inputSchemaOf(operation),
      annotations: hintsOf(operation, options.readOnly),
    })),
  }));

  server.setRequestHandler("tools/call", async ({ params }, request) => {
    const operation = tools.find(({ name }) => name === currentToolName(params.name));
    if (!operation) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${params.name}`);
    options.log(`Calling ${operation.name}`);
    try {
      const result = asObject(await callTool(operation, params.arguments ?? {}, request, options, jobs));
      return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
    } catch (error) {
      return await cleared(errorResult(error, options), options.settings);
    }
  });
}
