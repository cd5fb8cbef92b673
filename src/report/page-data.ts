// What the page's script receives. It ships in the same file as that script, so it needs no version.
import type { Counts, Failure, Status } from "../model/run.ts";
import type { SourceLine } from "../sources/source-lines.ts";
import type { Changes, Conversation, Gate, History } from "./report.ts";

export interface Evidence {
  /** Its frames are the project's own. */
  failure: Failure | null;
  stdout: string | null;
  stderr: string | null;
  log: string | null;
  excerpt?: SourceLine[];
  conversations?: Conversation[];
}

export interface PageTest {
  id: string;
  status: Status;
  ms: number | null;
  /** The file, class or suite that holds the test. */
  suite: string;
  retries?: number;
  /** Why the test failed or was skipped, on one line. */
  cause?: string;
  /** `omitted` once the page holds all the evidence that it has room for. */
  evidence?: Evidence | "omitted";
}

export interface PageGroup {
  fingerprint: string;
  error_type: string | null;
  cause: string;
  place: string | null;
  /** Positions among the page's tests. */
  tests: number[];
}

export interface PageSummary {
  counts: Counts;
  groups: PageGroup[];
  changes?: Changes;
  history?: History;
  gate?: Gate;
}
