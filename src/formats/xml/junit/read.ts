// JUnit XML, streamed: only the open suites and the current case are held beside the results.
import type { Run } from "../../../model/run.ts";
import { BoundedText } from "../../collect.ts";
import type { OutsideText } from "../../format.ts";
import { LATE_ERROR, lateErrorWarning } from "../../lines/node-test.ts";
import { secondReport } from "../../refusals.ts";
import { walkXml, type XmlVisitor } from "../stream.ts";
import type { Attributes } from "../values.ts";
import type { Case, Detail } from "./elements.ts";
import { type OpenSuite, RunBuilder } from "./suites.ts";

const DETAIL_TAGS = new Set([
  ...["failure", "error", "skipped", "system-out", "system-err"],
  ...["flakyFailure", "flakyError", "rerunFailure", "rerunError"],
]);

type Role = "suite" | "case" | "detail" | "other";

class JunitVisitor implements XmlVisitor {
  readonly builder = new RunBuilder();
  readonly #roles: Role[] = [];
  readonly #cases: Case[] = [];
  #root: OpenSuite | undefined;
  #suite: OpenSuite | undefined;
  #detail: { element: Detail; text: BoundedText } | undefined;

  constructor(readonly outside: OutsideText) {}

  get wantsText(): boolean {
    return this.#detail !== undefined;
  }

  open(tag: string, attributes: Attributes, line: number): void {
    this.#roles.push(this.#detail ? "other" : this.#enter(tag, attributes, line));
  }

  #enter(tag: string, attributes: Attributes, line: number): Role {
    if (tag === "testsuite" || tag === "testsuites") {
      this.#suite = this.builder.openSuite(tag, attributes, line, this.#suite);
      if (!this.#suite.parent) this.#root = this.#suite;
      return "suite";
    }
    const suite = this.#suite;
    const root = this.#root;
    if (!suite || !root) throw secondReport(line);
    if (tag === "testcase") {
      const { name = "", classname: className = "" } = attributes;
      this.#cases.push({ name, className, attributes, properties: undefined, details: [], suite, root, line });
      return "case";
    }
    if (DETAIL_TAGS.has(tag)) {
      this.#detail = { element: { tag, attributes, text: "" }, text: new BoundedText() };
      return "detail";
    }
    if (tag === "property") {
      ((this.#cases.at(-1) ?? suite).properties ??= new Map()).set(attributes.name ?? "", attributes.value ?? "");
    }
    return "other";
  }

  text(text: string): void {
    this.#detail?.text.append(text);
  }

  /** `node --test` has its only totals in comments, and a test that fails after its subtests passed shows nowhere else. */
  comment(text: string): void {
    if (this.#suite === this.#root && /^ (?:fail|cancelled) [1-9]\d* $/.test(text)) {
      this.builder.expectFailure("The runner's totals count a failure that no case shows.");
    } else if (LATE_ERROR.test(text)) this.builder.expectFailure(lateErrorWarning(text));
  }

  close(): void {
    const role = this.#roles.pop();
    const suite = this.#suite;
    if (!suite) return;
    if (role === "case") {
      const testCase = this.#cases.pop();
      if (testCase) this.builder.addCase(testCase, suite);
    } else if (role === "detail" && this.#detail) {
      this.#detail.element.text = this.#detail.text.toString();
      (this.#cases.at(-1) ?? suite).details.push(this.#detail.element);
      this.#detail = undefined;
    } else if (role === "suite") {
      this.builder.closeSuite(suite);
      this.#suite = suite.parent;
    }
  }
}

export async function readJunit(text: AsyncIterable<string>, outside: OutsideText): Promise<Run> {
  const visitor = new JunitVisitor(outside);
  await walkXml(text, visitor);
  return visitor.builder.finish();
}
