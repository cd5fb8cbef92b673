import { diffToolset } from "./diff/toolset.ts";
import { evidenceToolset } from "./evidence/toolset.ts";
import { experimentsToolset } from "./experiments/toolset.ts";
import { ledgerToolset } from "./ledger/toolset.ts";
import type { Operation } from "./operation.ts";
import { reportsToolset } from "./reports/toolset.ts";
import { setupToolset } from "./setup/toolset.ts";
import { suitesToolset } from "./suites/toolset.ts";
import type { Toolset } from "./toolset.ts";

/** Everything testimony can do, in the order of the help and the tool list. */
export const TOOLSETS: Toolset[] = [
  evidenceToolset,
  diffToolset,
  experimentsToolset,
  ledgerToolset,
  suitesToolset,
  reportsToolset,
  setupToolset,
];

export function toolsOf(toolset: Toolset): Operation[] {
  return toolset.operations.filter((operation) => operation.tool !== false);
}

export const SERVED_TOOLSETS: Toolset[] = TOOLSETS.filter((toolset) => toolsOf(toolset).length > 0);
