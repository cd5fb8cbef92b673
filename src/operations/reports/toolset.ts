import type { Toolset } from "../toolset.ts";
import { gate } from "./gate.ts";
import { reportOperation } from "./report.ts";

export const reportsToolset: Toolset = {
  name: "reports",
  operations: [reportOperation, gate],
};
