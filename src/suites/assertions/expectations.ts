// What a direct call of a tool was expected to answer.
import { isObject } from "../../model/json.ts";
import type { CallSpec } from "../load/suite-shape.ts";
import type { Verdict } from "../results/summary.ts";
import type { Answer } from "../targets/answer.ts";
import { canonicalJson, own, parseJson, sameValue } from "../values.ts";
import { compileSchema } from "./json-schema.ts";
import { compileRegex } from "./regex.ts";

type Expect = NonNullable<CallSpec["expect"]>;
type Check = [name: string, fault: string | false, expected?: string, actual?: string];

interface Outcome extends Answer {
  ms: number;
  /** Whether the server lists the tool. */
  isListed: boolean;
}

/** Objects may hold more keys, and lists more items, than the part names. */
export function holds(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part)) {
    return Array.isArray(whole) && part.every((item) => whole.some((candidate) => holds(candidate, item)));
  }
  if (!isObject(part)) return whole === part;
  return isObject(whole) && Object.entries(part).every(([key, item]) => holds(own(whole, key), item));
}

function outcomeCheck({ failure, texts, isListed }: Outcome, expected: Expect["error"]): Check {
  const text = texts.join("\n");
  if (failure === "unanswered") return [expected ? "error" : "succeeds", `The tool gave no proper answer: ${text}`];
  if (!expected) return ["succeeds", failure !== undefined && `The tool answered with an error: ${text}`];
  if (!failure) return ["error", "The call succeeded, and an error was expected.", "an error", canonicalJson(text)];
  // A misspelt or removed tool is refused too, whatever its arguments.
  if (expected === true && !isListed) {
    return ["error", `The server lists no such tool. If that is the error meant, expect its text: ${text}`];
  }
  if (expected === true || text.includes(expected)) return ["error", false];
  return [
    "error",
    `The error does not say "${expected}".`,
    `an error with ${canonicalJson(expected)}`,
    canonicalJson(text),
  ];
}

function contentChecks({ value, texts, prose }: Answer, { equals, contains, regex, schema }: Expect): Check[] {
  const text = texts.join("\n");
  const checks: Check[] = [];
  if (equals !== undefined) {
    // A server has only text for a plain number or truth value, and often sends text beside structured content.
    const readings = [value, prose, typeof value === "string" ? parseJson(value) : undefined];
    const isEqual = readings.some((reading) => reading !== undefined && sameValue(reading, equals));
    checks.push(["equals", !isEqual && "The result differs.", canonicalJson(equals), canonicalJson(value)]);
  }
  if (isObject(contains)) {
    const fault = !holds(value, contains) && "The result lacks the expected part.";
    checks.push(["contains", fault, `at least ${canonicalJson(contains)}`, canonicalJson(value)]);
  } else {
    for (const part of [contains ?? []].flat()) {
      checks.push([
        "contains",
        !text.includes(part) && `The result does not hold "${part}".`,
        `text with ${canonicalJson(part)}`,
        canonicalJson(text),
      ]);
    }
  }
  if (regex !== undefined) {
    const matches = [...texts, text].some(compileRegex(regex));
    checks.push([
      "regex",
      !matches && `The result does not match ${regex}.`,
      `a match of ${regex}`,
      canonicalJson(text),
    ]);
  }
  if (schema !== undefined) {
    const faults = compileSchema(schema)(value).join("; ");
    const fault = faults !== "" && `The result does not fit the schema: ${faults}.`;
    checks.push(["schema", fault, `a value of ${canonicalJson(schema)}`, canonicalJson(value)]);
  }
  return checks;
}

/** `label` names the call. Its content is checked only if the call ended in the way that was expected. */
export function checkCall(label: string, answer: Outcome, expect: Expect = {}): Verdict[] {
  const outcome = outcomeCheck(answer, expect.error);
  const checks = [outcome, ...outcome[1] ? [] : contentChecks(answer, expect)];
  const { max_ms: limit } = expect;
  if (limit !== undefined) {
    checks.push(["max_ms", answer.ms > limit && `The call took ${answer.ms.toFixed(1)} ms, over ${limit} ms.`]);
  }
  return checks.map(([name, fault, expected, actual]) => ({
    name: `${label}: ${name}`,
    pass: !fault,
    reason: fault || "As expected.",
    ...fault && { expected, actual },
  }));
}
