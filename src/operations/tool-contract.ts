// How an operation looks as an MCP tool.
import { z } from "zod";
import { asObject, type JsonObject } from "../model/json.ts";
import { toolsOf } from "./catalogue.ts";
import type { InputSchema, Operation } from "./operation.ts";
import type { Toolset } from "./toolset.ts";

/** Below the shortest time that a common client waits for a call. */
const DEFAULT_WAIT_SECONDS = 50;

const waitSeconds = z.number().min(0).max(3600).default(DEFAULT_WAIT_SECONDS)
  .describe('Answer status "running" after this long; repeat the call to wait on');

export function servedTools(toolsets: Toolset[], readOnly: boolean): Operation[] {
  return toolsets.flatMap(toolsOf).filter(({ effect }) => !readOnly || effect === "reads" || effect === "may-run");
}

export function toolInput({ input, cliOnly = [], stamp }: Operation): InputSchema {
  const offered = Object.entries(input.shape).filter(([key]) => !cliOnly.includes(key));
  return z.strictObject({ ...Object.fromEntries(offered), ...(stamp && { wait_seconds: waitSeconds }) });
}

function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonObject {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ jsonSchema }) {
      // Every integer would carry these bounds, which tell an agent nothing.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return asObject(rest);
}

export function inputSchemaOf(operation: Operation): JsonObject & { type: "object" } {
  return { ...jsonSchemaOf(toolInput(operation), "input"), type: "object" };
}

export function outputSchemaOf(operation: Operation): JsonObject {
  return { type: "object", ...jsonSchemaOf(operation.output, "output") };
}

export function hintsOf({ effect, openWorld = false }: Operation, readOnly: boolean): Record<string, boolean> {
  const onlyReads = effect === "reads" || readOnly;
  return {
    readOnlyHint: onlyReads,
    destructiveHint: effect === "writes",
    idempotentHint: onlyReads,
    openWorldHint: openWorld,
  };
}
