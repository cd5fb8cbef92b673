import { countTests } from "../../../model/run.ts";
import { compareText } from "../../../model/text.ts";
import { counted, duration, number } from "../../wording.ts";
import { h } from "../dom.ts";
import type { Page } from "../page.ts";
import { badge, countsBar, note, pagedList, panel } from "../parts.ts";
import { href } from "../route.ts";

export function suitesView(page: Page): HTMLElement {
  const suites = [...Map.groupBy(page.tests, ({ suite }) => suite)]
    .map(([suite, tests]) => ({ suite, tests, counts: countTests(tests) }))
    .sort((left, right) => right.counts.failed - left.counts.failed || compareText(left.suite, right.suite));
  const rows = pagedList(suites, ({ suite, tests, counts }) =>
    h(
      "a",
      { class: "row", href: href("tests", { suite }) },
      h(
        "span",
        "grow",
        h("span", "name", suite || "Tests outside any suite"),
        counts.failed > 0 && badge(`${number(counts.failed)} failed`, "bad"),
        counts.skipped > 0 && badge(`${number(counts.skipped)} skipped`, "quiet"),
      ),
      countsBar(counts),
      h("span", "figure", counted(counts.total, "test")),
      tests.some(({ ms }) => ms !== null) &&
        h("span", "figure wide-only", duration(tests.reduce((sum, { ms }) => sum + (ms ?? 0), 0))),
    ));
  return panel("Suites", suites.length > 0 ? rows : note("The source names no test."));
}
