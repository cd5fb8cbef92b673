import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import { fieldsOf } from "../operations/fields.ts";
import type { Operation } from "../operations/operation.ts";
import { servedTools, toolInput } from "../operations/tool-contract.ts";
import type { Prompt } from "../operations/toolset.ts";
import type { ServerOptions } from "./options.ts";

function quoted(value: string): string {
  return `'${value.replace(/['\\]/g, "\\$&")}'`;
}

/** Asks for the tool's required arguments, and for the project where it takes one. */
function promptFor(tool: Operation): Prompt {
  const fields = fieldsOf(toolInput(tool)).filter(({ required, key }) => required || key === "path");
  return {
    name: `${tool.name}_prompt`,
    description: tool.title,
    arguments: fields.map(({ key, description, required }) => ({ name: key, description, required })),
    text(values) {
      const pairs = fields.flatMap(({ key }) => values[key] ? [`${key}=${quoted(values[key])}`] : []);
      return `${tool.title}.\nCall the \`${tool.name}\` tool${pairs.length > 0 ? ` with ${pairs.join(", ")}` : ""}.`;
    },
  };
}

function promptsOf({ toolsets, readOnly }: ServerOptions): Prompt[] {
  return toolsets.flatMap((toolset) => [
    ...(toolset.promptPerTool ? servedTools([toolset], readOnly).map(promptFor) : []),
    ...(toolset.prompts ?? []),
  ]);
}

export function servePrompts(server: Server, options: ServerOptions): void {
  server.setRequestHandler("prompts/list", () => ({
    prompts: promptsOf(options).map(({ text: _, ...description }) => description),
  }));
  server.setRequestHandler("completion/complete", ({ params: { argument } }) => ({
    completion: { values: argument.name === "path" && options.cwd.startsWith(argument.value) ? [options.cwd] : [] },
  }));
  server.setRequestHandler("prompts/get", ({ params: { name, arguments: values = {} } }) => {
    const prompt = promptsOf(options).find((candidate) => candidate.name === name);
    if (!prompt) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown prompt: ${name}`);
    const missing = prompt.arguments.find((argument) => argument.required && values[argument.name] === undefined);
    if (missing) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${name} needs the argument ${missing.name}.`);
    }
    const content = { type: "text" as const, text: prompt.text(values) };
    return { description: prompt.description, messages: [{ role: "user" as const, content }] };
  });
}
