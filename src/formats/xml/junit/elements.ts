// What the streaming reader holds of a JUnit file at one time: the open suites and one case.
import type { TestResult } from "../../../model/run.ts";
import type { Attributes } from "../values.ts";

/** A `testsuite`, or the `testsuites` around them. */
export interface Suite {
  tag: string;
  name: string;
  attributes: Attributes;
  properties: Map<string, string>;
  parent: Suite | undefined;
  /** Names of the `testsuite` elements down to this one. */
  path: string[];
}

/** An element inside a case, such as `failure`, `skipped` or `system-out`. */
export interface Detail {
  tag: string;
  attributes: Attributes;
  text: string;
}

export interface Case {
  name: string;
  className: string;
  attributes: Attributes;
  properties: Map<string, string> | undefined;
  details: Detail[];
  suite: Suite;
  root: Suite;
  line: number;
}

/** What a dialect learns about the run from a whole suite. */
export interface SuiteFindings {
  tests: TestResult[];
  /** Why the run is incomplete. */
  stopped?: string;
  /** Why the runner chose not to run the remaining tests. */
  gaveUp?: string;
  root?: string;
}

/** How one runner uses the format. */
export interface Dialect {
  runner?: string;
  /** Asked for the first case of each suite. */
  recognises(first: Case): boolean;
  idOf(testCase: Case): string;
  /** `idOf` gives only titles, and the file goes before them once all files are known. */
  needsFile?: boolean;
  /** Corrects what the common rules made of a case. */
  adjust?(test: TestResult, testCase: Case): void;
  /** Revises the tests of a suite once all of them are known. */
  finishSuite?(tests: TestResult[], suite: Suite): SuiteFindings;
}

export function isFailure({ tag }: Detail): boolean {
  return tag === "failure" || tag === "error";
}

export function isRetry({ tag }: Detail): boolean {
  return tag === "flakyFailure" || tag === "flakyError" || tag === "rerunFailure" || tag === "rerunError";
}
