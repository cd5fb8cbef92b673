import type { Toolset } from "../toolset.ts";
import { suiteAudit } from "./audit.ts";
import { suiteCoverage } from "./coverage.ts";
import { suiteDoctor } from "./doctor.ts";
import { suiteGenerate } from "./generate.ts";
import { suiteInit } from "./init.ts";
import { suiteList } from "./list.ts";
import { runResources } from "./resources.ts";
import { suiteRun } from "./run.ts";
import { suiteSchema } from "./schema.ts";
import { suiteValidate } from "./validate.ts";

export const suitesToolset: Toolset = {
  name: "suites",
  operations: [
    suiteInit,
    suiteValidate,
    suiteList,
    suiteRun,
    suiteGenerate,
    suiteDoctor,
    suiteCoverage,
    suiteSchema,
    suiteAudit,
  ],
  resources: runResources,
  group: {
    name: "suite",
    summary: "Test MCP servers",
    settings: ["config", "vars", "envFile"],
    serveCommand: "mcp",
  },
};
