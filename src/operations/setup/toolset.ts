import type { Toolset } from "../toolset.ts";

export const setupToolset: Toolset = {
  name: "setup",
  operations: [],
};
