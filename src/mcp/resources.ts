import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { isExpected } from "../model/errors.ts";
import { currentUri } from "../model/old-names.ts";
import type { Operation, Settings } from "../operations/operation.ts";
import { cleared } from "../operations/perform.ts";
import { inputSchemaOf, outputSchemaOf, servedTools } from "../operations/tool-contract.ts";
import type { Resources } from "../operations/toolset.ts";
import { contextFor, type ServerOptions } from "./options.ts";

const JSON_TYPE = "application/json";

function documentation(tools: Operation[]): Resources {
  const uriOf = ({ name }: Operation): string => `docs://tools/${name}`;
  return {
    fixed: tools.map((tool) => ({
      uri: uriOf(tool),
      name: `${tool.name}_documentation`,
      description: `The input and output schemas of ${tool.name}`,
      mimeType: JSON_TYPE,
    })),
    templates: [],
    read(uri) {
      const tool = tools.find((candidate) => uriOf(candidate) === uri);
      if (!tool) return Promise.resolve(undefined);
      const { name, description } = tool;
      const contract = { name, description, input_schema: inputSchemaOf(tool), output_schema: outputSchemaOf(tool) };
      return Promise.resolve({ mimeType: JSON_TYPE, text: JSON.stringify(contract) });
    },
  };
}

/** JSON is redacted value by value, so that it stays JSON. Pages and XML reports were redacted when written. */
async function clearedText(
  { mimeType, text }: { mimeType: string; text: string },
  settings: Settings,
): Promise<string> {
  if (!settings.redact || /html|xml/.test(mimeType)) return text;
  return mimeType === JSON_TYPE
    ? JSON.stringify(await cleared(JSON.parse(text), settings))
    : await cleared(text, settings);
}

export function serveResources(server: Server, options: ServerOptions): void {
  const providers = [
    documentation(servedTools(options.toolsets, options.readOnly)),
    ...options.toolsets.flatMap(({ resources }) => resources ?? []),
  ];

  server.setRequestHandler("resources/list", () => ({ resources: providers.flatMap(({ fixed }) => fixed) }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: providers.flatMap(({ templates }) => templates),
  }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }, { mcpReq }) => {
    try {
      for (const provider of providers) {
        const content = await provider.read(currentUri(uri), contextFor(options, mcpReq.signal));
        if (content) return { contents: [{ uri, ...content, text: await clearedText(content, options.settings) }] };
      }
    } catch (error) {
      if (!isExpected(error)) throw error;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${error.name}: ${error.message}`, { uri });
    }
    throw new ResourceNotFoundError(uri);
  });
}
