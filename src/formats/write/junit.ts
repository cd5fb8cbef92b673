// JUnit XML that strict parsers accept, whatever the tests printed.
import { isFailing, type Run, type TestResult } from "../../model/run.ts";
import { stripAnsi } from "../ansi.ts";
import { ID_PROPERTY, OWN_ROOT_NAME } from "../xml/junit/own.ts";
import { qualified } from "../xml/values.ts";
import { entriesOf, inBatches } from "./entries.ts";

type Fields = Record<string, string | number | null | undefined>;

/** Not even a reference may stand for these in XML 1.0. */
// deno-lint-ignore no-control-regex
const FORBIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]/gu;
const NAMED: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function writable(text: string): string {
  return text.replace(FORBIDDEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function escaped(text: string, special: RegExp): string {
  return writable(text).replace(special, (character) => NAMED[character] ?? `&#${character.charCodeAt(0)};`);
}

function startTag(name: string, fields: Fields): string {
  let tag = `<${name}`;
  for (const [key, value] of Object.entries(fields)) {
    if (value !== null && value !== undefined) tag += ` ${key}="${escaped(String(value), /[&<>"\t\n\r]/g)}"`;
  }
  return tag;
}

function element(name: string, fields: Fields, text?: string | null): string {
  return startTag(name, fields) + (text ? `>${escaped(stripAnsi(text), /[&<>\r]/g)}</${name}>` : "/>");
}

function seconds(milliseconds: number | null | undefined): string | undefined {
  return typeof milliseconds === "number" ? (milliseconds / 1000).toFixed(6).replace(/0{1,3}$/, "") : undefined;
}

/** Other tools tell tests apart by these two, so the name takes all of the id that the class does not. */
function namesOf(test: TestResult): { classname: string | undefined; name: string } {
  const scope = [test.class_name, test.file].find((scope) => scope && test.id.startsWith(scope));
  const name = scope && test.id.slice(scope.length).replace(/^(?:\.|::| > | )/, "");
  return name ? { classname: scope, name } : { classname: test.file ?? test.suite, name: test.id };
}

function detailsOf(test: TestResult): string[] {
  const { status, failure } = test;
  const details: string[] = [];
  if (isFailing(test)) {
    const fields = { message: failure?.message, type: failure?.error_type };
    details.push(element(status === "error" ? "error" : "failure", fields, failure?.traceback));
  } else if (status === "skipped") {
    details.push(element("skipped", { message: test.skip_reason, type: test.expected_failure ? "xfail" : null }));
  }
  const attempt = `<${isFailing(test) ? "rerunFailure" : "flakyFailure"} type="retried"/>`;
  if (test.retries > 0) details.push(attempt.repeat(Math.min(test.retries, 1000)));
  const output = [test.stdout, test.log].filter(Boolean).join("\n");
  if (output) details.push(element("system-out", {}, output));
  if (test.stderr) details.push(element("system-err", {}, test.stderr));
  return details;
}

function caseOf(test: TestResult): string {
  const { classname, name } = namesOf(test);
  const children = detailsOf(test);
  if (qualified(classname, name) !== test.id || writable(test.id) !== test.id) {
    const property = element("property", { name: ID_PROPERTY, value: JSON.stringify(test.id) });
    children.unshift(`<properties>${property}</properties>`);
  }
  const tag = startTag("testcase", {
    classname,
    name,
    time: seconds(test.duration_ms),
    file: test.file,
    line: test.line,
  });
  return children.length === 0
    ? `    ${tag}/>\n`
    : `    ${tag}>\n      ${children.join("\n      ")}\n    </testcase>\n`;
}

function countersOf(tests: TestResult[]): Fields {
  const count = (wanted: TestResult["status"]) => tests.filter(({ status }) => status === wanted).length;
  return { tests: tests.length, failures: count("failed"), errors: count("error"), skipped: count("skipped") };
}

function* pieces(run: Run): Generator<string, void> {
  const tests = entriesOf(run);
  const whole = {
    name: OWN_ROOT_NAME,
    ...countersOf(tests),
    time: seconds(run.duration_ms),
    timestamp: run.started_at,
  };
  yield `<?xml version="1.0" encoding="UTF-8"?>\n${startTag("testsuites", whole)}>\n`;
  for (const [name, members] of Map.groupBy(tests, (test) => test.suite ?? run.runner ?? run.format)) {
    const time = seconds(members.reduce((sum, test) => sum + (test.duration_ms ?? 0), 0));
    yield `  ${startTag("testsuite", { name, ...countersOf(members), time })}>\n`;
    for (const test of members) yield caseOf(test);
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}

export function writeJunit(run: Run): Iterable<string> {
  return inBatches(pieces(run));
}
