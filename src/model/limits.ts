import { ExpectedError } from "./errors.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
const GIB = 1024 * MIB;

export const LIMITS = {
  /** A JUnit file or a line-based format. */
  streamedBytes: 2 * GIB,
  /** Any report or fixture that has to be parsed whole. */
  documentBytes: 256 * MIB,
  testsPerRun: 2_000_000,
  filesPerRun: 50_000,
  nesting: 200,
  fieldChars: 256 * KIB,
  passingOutputChars: 32 * MIB,
  requestBytes: 32 * MIB,
} as const;

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes >= GIB ? ["GiB", GIB] : bytes >= MIB ? ["MiB", MIB] : ["KiB", KIB];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

export function limitExceeded(subject: string, limit: string, advice: string): ExpectedError {
  return new ExpectedError("LimitExceededError", `${subject} is over the limit of ${limit}. ${advice}`);
}
