import type { Toolset } from "../toolset.ts";

export const reportsToolset: Toolset = {
  name: "reports",
  operations: [],
};
