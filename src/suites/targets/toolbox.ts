// The tools that a driving model is offered, whether a server has them or the suite declares them.
import { asObject, asString, type JsonObject } from "../../model/json.ts";
import { compareText } from "../../model/text.ts";
import type { TargetSpec } from "../load/suite-shape.ts";
import { fill, keyIn } from "../load/templates.ts";
import type { ToolDefinition } from "../models/chat.ts";
import { RunError } from "../outcome.ts";
import { suggest } from "../suggest.ts";
import { asText, nestsTooDeep, valueAt } from "../values.ts";
import { type Answer, failedAnswer, plainAnswer } from "./answer.ts";
import type { Connection } from "./connection.ts";

export interface Toolbox {
  offered: ToolDefinition[];
  call(name: string, args: JsonObject, signal: AbortSignal): Promise<Answer>;
}

export function doneToolOf(target: TargetSpec): string {
  return target.done_tool ?? "end_session";
}

function definitionOf(name: string, description: unknown, schema: unknown): ToolDefinition {
  if (nestsTooDeep(schema)) throw new RunError("infra", `The input schema of ${name} nests too deeply.`);
  return { name, description: asString(description) ?? "", parameters: { type: "object", ...asObject(schema) } };
}

function missing(name: string, target: TargetSpec): Answer {
  return name === doneToolOf(target) ? plainAnswer({ ok: true }) : failedAnswer(name, "there is no such tool");
}

export function serverToolbox(connection: Connection, target: TargetSpec): Toolbox {
  const allowed = target.allow_tools ?? [];
  const names = connection.tools.map(({ name }) => name);
  const offered = connection.tools.filter(({ name }) => allowed.length === 0 || allowed.includes(name))
    .map(({ name, description, inputSchema }) => definitionOf(name, description, inputSchema))
    .sort((left, right) => compareText(left.name, right.name));
  if (offered.length === 0) {
    const cause = names.length > 0 ? `none of allow_tools.${suggest(allowed[0] ?? "", names)}` : "no tools.";
    throw new RunError("infra", `The server offers ${cause}`);
  }
  return {
    offered,
    async call(name, args, signal) {
      const mayRun = offered.some((tool) => tool.name === name) ||
        (name === doneToolOf(target) && names.includes(name));
      return mayRun ? await connection.call(name, args, signal) : missing(name, target);
    },
  };
}

export function declaredToolbox(target: TargetSpec): Toolbox {
  const { tools = [] } = target;
  return {
    offered: tools.map(({ name, description, parameters }) => definitionOf(name, description, parameters)),
    call(name, args) {
      const result = tools.find((tool) => tool.name === name)?.result;
      const filled = fill(result, (placeholder) => {
        const key = keyIn("args", placeholder);
        return key === undefined ? undefined : asText(valueAt(args, key.split(".")) ?? "");
      });
      return Promise.resolve(result === undefined ? missing(name, target) : plainAnswer(filled));
    },
  };
}
