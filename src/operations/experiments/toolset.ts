import type { Toolset } from "../toolset.ts";

export const experimentsToolset: Toolset = {
  name: "experiments",
  operations: [],
  promptPerTool: true,
};
