// Reads whatever a user names (files, folders, patterns, archives, standard input) as one run.
import { ExpectedError } from "../../model/errors.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import type { Run } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { Collector, type ReadOptions } from "./collect.ts";
import { locate, STANDARD_INPUT } from "./locate.ts";
import { mergeParts } from "./merge.ts";
import { mayBeReport } from "./neighbours.ts";
import { someOf } from "./wording.ts";

export type { ReadOptions };

export interface Reports {
  run: Run;
  /** The absolute path of each file that held a report. Pipes are not among them. */
  files: string[];
}

/** Files that were opened come first: a user wonders about `results.xml`, not about a screenshot. */
function describeFiles(names: string[]): string {
  return someOf([...names.filter(mayBeReport), ...names.filter((name) => !mayBeReport(name))]);
}

function noReport(inputs: string[], passedOver: string[]): ExpectedError {
  const where = someOf(inputs.map((input) => input === STANDARD_INPUT ? "standard input" : input));
  const seen = passedOver.length > 0
    ? `Looked at ${plural(passedOver.length, "file")}: ${describeFiles(passedOver)}.`
    : "It holds no files.";
  return new ExpectedError(
    "UnrecognizedOutputFormatError",
    `No test report in ${where}. ${seen} Hidden folders, symbolic links and installed packages are not searched. ` +
      "Have the runner write a report, such as JUnit XML, and name that.",
  );
}

function notesOf({ passedOver, droppedOutput }: Collector): string[] {
  const notes: string[] = [];
  if (passedOver.length === 1) notes.push(`Passed over ${passedOver[0]}, which is no test report.`);
  if (passedOver.length > 1) {
    notes.push(`Passed over ${passedOver.length} files that are no test reports: ${describeFiles(passedOver)}.`);
  }
  if (droppedOutput) {
    notes.push(`The output of passing tests past the first ${formatBytes(LIMITS.passingOutputChars)} was dropped.`);
  }
  return notes;
}

export async function readReports(inputs: string[], options: ReadOptions): Promise<Reports> {
  if (inputs.length === 0) throw new ExpectedError("UsageError", "Name a report, a folder, or - for standard input.");
  const found = await locate(inputs, options);
  const collector = new Collector(options, found.length === 1);
  for (const file of found) await collector.add(file);
  if (collector.parts.length === 0) throw noReport(inputs, collector.passedOver);
  const run = mergeParts(collector.parts);
  return { run: { ...run, warnings: [...run.warnings, ...notesOf(collector)] }, files: collector.files };
}
