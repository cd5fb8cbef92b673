import type { Toolset } from "../toolset.ts";

export const diffToolset: Toolset = {
  name: "diff",
  operations: [],
};
