// The run model as output schemas, for operations that return parts of it.
import { z } from "zod";
import { type Counts, type Failure, type Frame, type Run, STATUSES, type TestResult } from "../model/run.ts";

export const nullableText = z.string().nullable();

export const countsShape = z.object({
  total: z.int(),
  passed: z.int(),
  failed: z.int().describe("Includes errors"),
  skipped: z.int(),
}) satisfies z.ZodType<Counts>;

export const frameShape = z.object({
  file: z.string(),
  line: z.int().nullable(),
  function: z.string().optional(),
  source: z.string().optional(),
  library: z.boolean().optional(),
  locals: z.record(z.string(), z.string()).optional(),
}) satisfies z.ZodType<Frame>;

const failureShape = z.object({
  error_type: nullableText,
  message: nullableText,
  traceback: nullableText,
  actual: nullableText,
  expected: nullableText,
  frames: z.array(frameShape).describe("Outermost first"),
  phase: z.enum(["collect", "setup", "call", "teardown"]).optional(),
}) satisfies z.ZodType<Failure>;

export const testShape = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(STATUSES),
  duration_ms: z.number().nullable(),
  retries: z.int(),
  stdout: nullableText,
  stderr: nullableText,
  log: nullableText,
  failure: failureShape.nullable(),
  expected_failure: z.boolean().optional(),
  skip_reason: z.string().optional(),
  suite: z.string().optional(),
  class_name: z.string().optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  report: z.string().optional(),
  report_line: z.int().optional(),
  module: z.string().optional(),
  worker: z.string().optional(),
}) satisfies z.ZodType<TestResult>;

export const runShape = z.object({
  format: z.string(),
  complete: z.boolean().describe("The source shows the runner's own start and end"),
  stopped_early: z.boolean().optional(),
  warnings: z.array(z.string()),
  counts: countsShape,
  tests: z.array(testShape),
  runner: z.string().optional(),
  started_at: z.string().optional(),
  duration_ms: z.number().optional(),
  root: z.string().optional(),
}) satisfies z.ZodType<Run>;
