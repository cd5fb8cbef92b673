import type { Toolset } from "../toolset.ts";

export const evidenceToolset: Toolset = {
  name: "evidence",
  operations: [],
  promptPerTool: true,
};
