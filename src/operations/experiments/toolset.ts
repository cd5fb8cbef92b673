import type { Toolset } from "../toolset.ts";
import { investigateFailure } from "./investigate-failure.ts";
import { verifyFix } from "./verify-fix.ts";

export const experimentsToolset: Toolset = {
  name: "experiments",
  operations: [investigateFailure, verifyFix],
  promptPerTool: true,
};
