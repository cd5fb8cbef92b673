// The ways in which a reader says no. `readReport` puts the name of the file before each message.
import { ExpectedError } from "../model/errors.ts";
import { formatBytes, limitExceeded, LIMITS } from "../model/limits.ts";

export function unreadable(cause: string): ExpectedError {
  return new ExpectedError("UnreadableReportError", `${cause} Run the tests again to get a whole report.`);
}

export function tooLarge(limit: number): ExpectedError {
  return limitExceeded("The report", formatBytes(limit), "Split the run, or have the runner capture less output.");
}

export function tooDeep(line?: number): ExpectedError {
  const subject = line ? `The nesting at line ${line}` : "The nesting";
  return limitExceeded(subject, `${LIMITS.nesting} levels`, "No test runner writes such a file.");
}

export function secondReport(line: number): ExpectedError {
  const message = `Line ${line} is in a second report. Save each report in a file of its own, and name them all.`;
  return new ExpectedError("UnreadableReportError", message);
}
