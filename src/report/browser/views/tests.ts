// The list of tests, narrowed by the search box, a status, a suite or a failure group.
import { compareText } from "../../../model/text.ts";
import type { PageTest } from "../../page-data.ts";
import { counted, number } from "../../wording.ts";
import { type Child, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { note, pagedList } from "../parts.ts";
import { href, type Parameters } from "../route.ts";
import { outcomeOf, testRow } from "../test-row.ts";

const FILTERS = new Map<string, { label: string; keeps(test: PageTest): boolean }>([
  ["", { label: "All", keeps: () => true }],
  ["failed", { label: "Failed", keeps: ({ status }) => status === "failed" || status === "error" }],
  ["passed", { label: "Passed", keeps: ({ status }) => status === "passed" }],
  ["skipped", { label: "Skipped", keeps: ({ status }) => status === "skipped" }],
  ["retried", { label: "Retried", keeps: ({ retries }) => Boolean(retries) }],
]);

const URGENCY = { error: 0, failed: 0, retried: 1, passed: 2, skipped: 2 };
const ORDERS = new Map<string, { label: string; compare(left: PageTest, right: PageTest): number }>([
  ["", { label: "Failures first", compare: (left, right) => URGENCY[outcomeOf(left)] - URGENCY[outcomeOf(right)] }],
  ["name", { label: "Name", compare: (left, right) => compareText(left.id, right.id) }],
  ["duration", { label: "Duration", compare: (left, right) => (right.ms ?? -1) - (left.ms ?? -1) }],
]);

let searchTexts: string[] | undefined;

function searchTextOf({ id, suite, cause, evidence }: PageTest): string {
  const failure = evidence === "omitted" ? null : evidence?.failure;
  return [id, suite, cause, failure?.message, failure?.frames.map(({ file }) => file)].join("\n").toLowerCase();
}

function matching(page: Page, { q = "", suite, group }: Parameters): PageTest[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) searchTexts ??= page.tests.map(searchTextOf);
  return page.tests.filter((test, index) =>
    (!suite || test.suite === suite) &&
    (!group || page.groupOf.get(test)?.fingerprint === group) &&
    words.every((word) => searchTexts?.[index]?.includes(word))
  );
}

export function testsView(page: Page, parameters: Parameters): HTMLElement {
  const chip = (key: string, value: string, ...label: Child[]): HTMLElement =>
    h("a", {
      class: "chip",
      id: `${key}-${value || "default"}`,
      href: href("tests", { ...parameters, [key]: value }),
      "aria-current": (parameters[key] ?? "") === value && "true",
    }, label);

  const found = matching(page, parameters);
  const shown = found.filter(FILTERS.get(parameters.status ?? "")?.keeps ?? Boolean)
    .sort(ORDERS.get(parameters.sort ?? "")?.compare ?? (() => 0));
  const filters = [...FILTERS].map(([value, { label, keeps }]) =>
    chip("status", value, label, h("span", "tally", number(found.filter(keeps).length)))
  );
  const unnamed = page.counts.total - page.tests.length;
  return h(
    "section",
    "panel",
    h(
      "div",
      "toolbar",
      h(
        "div",
        { role: "group", "aria-label": "Filter" },
        filters,
        parameters.suite && chip("suite", "", `In ${parameters.suite} ✕`),
        parameters.group && chip("group", "", `Cause ${parameters.group} ✕`),
      ),
      h(
        "div",
        { role: "group", "aria-label": "Order" },
        h("span", "soft", "Order"),
        [...ORDERS].map(([value, { label }]) => chip("sort", value, label)),
      ),
    ),
    h("p", { class: "note", id: "found" }, shown.length > 0 ? counted(shown.length, "test") : "No test matches."),
    pagedList(shown, (test) => testRow(page, test)),
    unnamed > 0 && note(`The source counts ${counted(unnamed, "more test")} without naming them.`),
  );
}
