import type { Toolset } from "../toolset.ts";
import { getTestFailure } from "./get-test-failure.ts";
import { inspectFixture } from "./inspect-fixture.ts";
import { listFailedTests } from "./list-failed-tests.ts";
import { parsePytestOutput } from "./parse-pytest-output.ts";
import { read } from "./read.ts";
import { runTests } from "./run-tests.ts";
import { triageFailures } from "./triage-failures.ts";

export const evidenceToolset: Toolset = {
  name: "evidence",
  operations: [triageFailures, getTestFailure, listFailedTests, runTests, read, parsePytestOutput, inspectFixture],
  promptPerTool: true,
};
