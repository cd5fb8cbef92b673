import type { Toolset } from "../toolset.ts";

export const ledgerToolset: Toolset = {
  name: "ledger",
  operations: [],
  group: {
    name: "ledger",
    summary: "Keep and query the history of test runs",
    settings: ["db"],
    serveCommand: "serve",
    errorExitCode: 1,
    jsonUnlessTerminal: true,
  },
};
