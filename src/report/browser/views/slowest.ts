import type { PageTest } from "../../page-data.ts";
import { duration } from "../../wording.ts";
import { type Child, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { meter, note, OUTCOME_LABELS, pagedList, panel, sign } from "../parts.ts";
import { href } from "../route.ts";
import { linkedRow, outcomeOf, testName } from "../test-row.ts";

type TimedTest = PageTest & { ms: number };

function slowestFirst(page: Page): TimedTest[] {
  return page.tests.filter((test): test is TimedTest => Boolean(test.ms)).sort((left, right) => right.ms - left.ms);
}

function timedRow(page: Page, test: TimedTest, longest: number): HTMLElement {
  return linkedRow(
    page,
    test.id,
    sign(OUTCOME_LABELS[outcomeOf(test)]),
    h("span", { class: "grow", title: test.id }, testName(page, test.id), meter(test.ms / longest)),
    h("span", "figure", duration(test.ms)),
  );
}

export function slowestGlance(page: Page): Child {
  const tests = slowestFirst(page).slice(0, 5);
  return tests.length > 0 &&
    panel(
      h("a", { href: href("slowest") }, "Slowest"),
      pagedList(tests, (test) => timedRow(page, test, tests[0]?.ms ?? 1)),
    );
}

export function slowestView(page: Page): HTMLElement {
  const tests = slowestFirst(page);
  if (tests.length === 0) return panel("Slowest tests", note("The source gives no durations."));
  const sum = (some: TimedTest[]): number => some.reduce((total, { ms }) => total + ms, 0);
  const share = Math.round(100 * sum(tests.slice(0, 10)) / sum(tests));
  return panel(
    "Slowest tests",
    note(
      `The tests took ${duration(sum(tests))} in all.`,
      tests.length > 10 && ` The slowest ten took ${share}% of that.`,
    ),
    pagedList(tests, (test) => timedRow(page, test, tests[0]?.ms ?? 1), 50),
  );
}
