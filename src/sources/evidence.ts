import process from "node:process";
import type { Run } from "../model/run.ts";
import type { Work } from "../model/progress.ts";
import type { Place } from "../pytest/project.ts";

/** Who is asking, and what they allow. */
export interface Caller extends Work, Place {
  door: "cli" | "mcp";
  readOnly: boolean;
  stdin?: () => AsyncIterable<Uint8Array>;
}

/** What is known of a pytest run that we started. */
export interface PytestFacts {
  /** The arguments of this run alone. With none, it is the whole suite as the project configures it. */
  args: string[];
  /** The PYTEST_ADDOPTS that it inherited, which may select tests too. */
  addopts?: string;
  interpreter?: string;
  started_ms: number;
  ended_ms: number;
  exit_code: number | null;
  timed_out: boolean;
  /** The tests that were running when pytest crashed or was killed. */
  died_in: string[];
  /** How many selected tests were never reached. */
  not_run: number;
}

/** Where a run came from. It is stored beside the run, so its fields are part of a stored format. */
export interface Origin {
  run_id: string;
  /** `pytest_run`, `json_report`, `junitxml`, or the name of another format. */
  source: string;
  /** The reports that were read, as absolute paths. */
  files: string[];
  /** The state of each of those files when it was read. */
  stamps?: string[];
  /** The local project that the run is about, where there is one. */
  root?: string;
  /** Files modified after this moment are newer than the reports. */
  current_ms?: number;
  /** The user named the reports, as against a project in which we chose them. */
  named?: boolean;
  /** The id under which the ledger holds this run, if it was read from there. */
  ledger_run?: string;
  pytest?: PytestFacts;
}

export interface Evidence extends Origin {
  run: Run;
  /** Why the run may no longer describe the project. Empty while it does. */
  stale_reasons: string[];
}

export const PYTEST_RUN = "pytest_run";

export function inheritedOptions(): string | undefined {
  return process.env.PYTEST_ADDOPTS?.trim() || undefined;
}

/** A run of ours that covered all that a plain run would cover now. */
export function isWholeSuite({ pytest }: Origin): boolean {
  return pytest?.args.length === 0 && (pytest.addopts === undefined || pytest.addopts === inheritedOptions());
}

export function withWarnings(evidence: Evidence, warnings: string[]): Evidence {
  return { ...evidence, run: { ...evidence.run, warnings: [...warnings, ...evidence.run.warnings] } };
}
