import { EVIDENCE_PREFIX, parseCitation } from "../../ledger/citations.ts";
import type { Resources, Toolset } from "../toolset.ts";
import { compareRuns } from "./compare.ts";
import { failureGroups } from "./failures.ts";
import { findTests } from "./find.ts";
import { testHistory } from "./history.ts";
import { importRuns } from "./import.ts";
import { prune } from "./prune.ts";
import { comparisonReport } from "./report.ts";
import { listRuns } from "./runs.ts";
import { testStability } from "./stability.ts";
import { runSummary } from "./summary.ts";
import { readEvidence, testEvidence } from "./test.ts";
import { performanceRegressions, timingCheck } from "./timings.ts";
import { triagePrompt } from "./triage-prompt.ts";

const mimeType = "application/json";

const resources: Resources = {
  fixed: [],
  templates: [{
    uriTemplate: `${EVIDENCE_PREFIX}{runId}/tests/{testId}`,
    name: "ledger_evidence",
    description: "One test's result in one stored run",
    mimeType,
  }, { uriTemplate: `${EVIDENCE_PREFIX}{runId}`, name: "ledger_run", description: "A stored run's summary", mimeType }],
  async read(uri, context) {
    const cited = parseCitation(uri);
    if (!cited) return undefined;
    const { runId, testId } = cited;
    const content = testId ? await readEvidence({ runId, testId }, context) : await runSummary.run({ runId }, context);
    return { mimeType, text: JSON.stringify(content) };
  },
};

export const ledgerToolset: Toolset = {
  name: "ledger",
  operations: [
    importRuns,
    listRuns,
    runSummary,
    failureGroups,
    compareRuns,
    testHistory,
    testEvidence,
    testStability,
    performanceRegressions,
    timingCheck,
    comparisonReport,
    findTests,
    prune,
  ],
  resources,
  prompts: [triagePrompt],
  group: {
    name: "ledger",
    summary: "Keep and query the history of test runs",
    settings: ["db"],
    serveCommand: "serve",
    errorExitCode: 1,
    jsonUnlessTerminal: true,
  },
};
