import type { Toolset } from "../toolset.ts";
import { diffTestResults } from "./diff.ts";

export const diffToolset: Toolset = {
  name: "diff",
  operations: [diffTestResults],
};
