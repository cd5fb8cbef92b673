import type { Toolset } from "../toolset.ts";

export const suitesToolset: Toolset = {
  name: "suites",
  operations: [],
  group: {
    name: "suite",
    summary: "Test MCP servers",
    settings: ["config", "vars", "envFile"],
    serveCommand: "mcp",
  },
};
