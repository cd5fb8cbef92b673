// What clients limit about tools' names and descriptions, and about the list as a whole.
import { Buffer } from "node:buffer";
import { asString } from "../../model/json.ts";
import type { ListedTool } from "../targets/connection.ts";
import { nestsTooDeep } from "../values.ts";
import { type Finding, finding } from "./finding.ts";
import { schemaFindings } from "./schema-rules.ts";

const NAME_CHARS = 60;
const TEXT_BYTES = 2048;
const MAX_TOOLS = 40;
/** About 10,000 tokens, which most clients put into every request. */
const LIST_BYTES = 40_000;

export interface Listing {
  server: string;
  instructions: string;
  tools: ListedTool[];
  /** The same list, asked for again. */
  again: ListedTool[];
}

export function sizeOf(tools: ListedTool[]): number {
  return Buffer.byteLength(JSON.stringify(tools.filter((tool) => !nestsTooDeep(tool))));
}

function toolFindings(tool: ListedTool, server: string, uses: number): Finding[] {
  const { name } = tool;
  const description = asString(tool.description)?.trim() ?? "";
  const found = [
    uses > 1 && finding("error", "duplicate_name", `${uses} tools have this name.`, name),
    !/^[\w-]{1,64}$/.test(name) &&
    finding("error", "tool_name", "Model providers take only 1 to 64 letters, digits, _ and - in a name.", name),
    server.length + name.length >= NAME_CHARS &&
    finding("error", "name_length", `With the server's name, it must stay under ${NAME_CHARS} characters.`, name),
    description === "" && finding("warning", "missing_description", "It has no description to be chosen by.", name),
    Buffer.byteLength(description) > TEXT_BYTES &&
    finding("warning", "long_description", `Some clients cut a description at ${TEXT_BYTES} bytes.`, name),
  ];
  return [...found.filter((entry) => entry !== false), ...schemaFindings(tool)];
}

export function listFindings({ server, instructions, tools, again }: Listing): Finding[] {
  const bytes = sizeOf(tools);
  const order = (list: ListedTool[]): string => list.map(({ name }) => name).join("\n");
  const byName = Map.groupBy(tools, ({ name }) => name);
  const found = [
    tools.length === 0 && finding("warning", "no_tools", "The server lists no tool."),
    tools.length > MAX_TOOLS &&
    finding(
      "warning",
      "tool_count",
      `It lists ${tools.length} tools; some clients take ${MAX_TOOLS} from all servers.`,
    ),
    bytes > LIST_BYTES &&
    finding("warning", "list_size", `The tool list is ${bytes} bytes; over ${LIST_BYTES} crowds a model's context.`),
    order(tools) !== order(again) &&
    finding("warning", "unstable_order", "Two requests gave two different lists, which defeats prompt caches."),
    Buffer.byteLength(instructions) > TEXT_BYTES &&
    finding("warning", "long_instructions", `Some clients cut a server's instructions at ${TEXT_BYTES} bytes.`),
  ];
  return [
    ...found.filter((entry) => entry !== false),
    ...tools.flatMap((tool) => toolFindings(tool, server, byName.get(tool.name)?.length ?? 1)),
  ];
}
