import type { Toolset } from "../toolset.ts";
import { verifyFix } from "./verify-fix.ts";

export const experimentsToolset: Toolset = {
  name: "experiments",
  operations: [verifyFix],
  promptPerTool: true,
};
