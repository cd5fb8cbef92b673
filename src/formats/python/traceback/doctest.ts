import type { Failure } from "../../../model/run.ts";
import { makeFrame } from "./frame.ts";
import { readNative } from "./native.ts";
import { parseLocation } from "./pytest.ts";

const CLASSES = ["DocTestFailure", "UnexpectedException"];
const EXAMPLE = /^(?:\d{3,}|\?{3}) +>>> /;
const ACCOUNT = /^(?:Expected(?::| nothing)$|Differences \(|UNEXPECTED EXCEPTION: )/;

/** pytest shows a doctest's numbered lines, doctest's own account of the failed example, and then the place. */
export function readDoctest(lines: string[]): Partial<Failure> | null {
  const end = lines.findIndex((line) => CLASSES.some((name) => line.endsWith(name)) && parseLocation(line));
  const location = parseLocation(lines[end] ?? "");
  const start = lines.findIndex((line) => ACCOUNT.test(line));
  if (!location || !CLASSES.includes(location.note) || start < 0 || start > end) return null;
  const example = lines.slice(0, start).findLast((line) => EXAMPLE.test(line));
  const frame = makeFrame(location.file, location.line, undefined, example?.replace(/^\S+/, ""));
  const account = lines.slice(start, end);
  if (location.note === "UnexpectedException") {
    const { frames } = readNative(account);
    const below = frames.slice(frames.findIndex(({ file }) => file.startsWith("<doctest ")) + 1);
    return { error_type: location.note, message: account[0], frames: [frame, ...below] };
  }
  return {
    error_type: location.note,
    message: account.join("\n").trimEnd(),
    actual: indentedBlock(account, "Got:"),
    expected: indentedBlock(account, "Expected:"),
    frames: [frame],
  };
}

function indentedBlock(lines: string[], title: string): string | null {
  if (!lines.includes(title)) return null;
  const rest = lines.slice(lines.indexOf(title) + 1);
  const end = rest.findIndex((line) => !line.startsWith("    "));
  return rest.slice(0, end < 0 ? undefined : end).map((line) => line.slice(4)).join("\n") || null;
}
