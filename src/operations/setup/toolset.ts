import type { Toolset } from "../toolset.ts";
import { doctor } from "./doctor.ts";
import { setup } from "./setup.ts";

export const setupToolset: Toolset = {
  name: "setup",
  operations: [setup, doctor],
};
