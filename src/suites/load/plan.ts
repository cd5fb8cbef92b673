// A suite as the engine runs it: settings merged, cases and packs expanded, vars filled in.
import type { Assertion } from "./packs.ts";
import type { Problem } from "./problems.ts";
import type { ModelSettings, Settings } from "./settings-shape.ts";
import type { TargetSpec, TestSpec } from "./suite-shape.ts";

export interface SecretSource {
  chain: string;
  /** The folder of the file that declares it. */
  folder: string;
}

/** What reaching models and secrets takes, from a project alone or with a suite's overrides. */
export interface Access {
  models: ModelSettings;
  secrets: Record<string, SecretSource>;
  vars: Record<string, string>;
}

export interface Suite extends Access {
  name: string;
  /** As shown to the user. */
  file: string;
  /** Absolute. */
  path: string;
  /** The suite's own, without the project's. */
  budgets: Settings["budgets"];
}

export interface Plan extends Pick<TestSpec, "calls" | "persona" | "scenario" | "fuzz_tools" | "seed"> {
  target: TargetSpec;
  assertions: Assertion[];
  timeoutMs: number;
  repeat: number;
  retries: number;
  passThreshold: number;
}

export interface Test {
  suite: Suite;
  name: string;
  /** Unique in its suite, whichever tests are selected. */
  slug: string;
  /** Its place in the file's list of tests. */
  index: number;
  line: number;
  target: string;
  type: string;
  tags: string[];
  /** Absent where the test cannot run; a problem says why. */
  plan?: Plan;
}

export type RunnableTest = Test & { plan: Plan };

export interface LoadedSuite {
  tests: Test[];
  problems: Problem[];
}
