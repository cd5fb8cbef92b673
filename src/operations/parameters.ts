// Inputs that several operations take.
import { z } from "zod";

/** How many entries a list gives at a time. */
export const PAGE = 200;
export const DEFAULT_CHARS = 8000;

export const projectPath = z.string().min(1).optional().describe(
  "The project's folder. Default: the working directory",
);
export const runId = z.string().min(1).optional().describe("Use this earlier run, and run nothing");
export const refresh = z.boolean().default(false).describe("Run pytest now, whatever is saved");
export const interpreter = z.string().min(1).optional().describe("The Python to use. Default: the project's own");
export const timeout = z.number().min(0.1).optional().describe("Seconds until pytest is killed. Default: 1800");
export const exitCode = z.int().optional().describe("The runner's exit code; unexplained, it makes the run incomplete");
export const maxOutputChars = z.int().default(10_000).describe("Keep this much of each long field's end; 0 keeps all");
export const maxChars = z.int().min(400).default(DEFAULT_CHARS).describe("The most characters in the answer");
