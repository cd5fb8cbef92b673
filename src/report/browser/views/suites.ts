import { type Counts, countTests } from "../../../model/run.ts";
import { compareText } from "../../../model/text.ts";
import { counted, duration, number } from "../../wording.ts";
import { type Child, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { badge, breakable, countsBar, note, pagedList, panel } from "../parts.ts";
import { href } from "../route.ts";

const NOTHING_RAN = "Nothing was tested. Check that the runner found its tests, and that this is the file it wrote.";

interface Suite {
  name: string;
  counts: Counts;
  ms: number;
}

/** Those with the most failures come first. */
function suitesOf(page: Page): Suite[] {
  return [...Map.groupBy(page.tests, ({ suite }) => suite)]
    .map(([name, tests]) => ({
      name,
      counts: countTests(tests),
      ms: tests.reduce((sum, { ms }) => sum + (ms ?? 0), 0),
    }))
    .sort((left, right) => right.counts.failed - left.counts.failed || compareText(left.name, right.name));
}

function suiteRow({ name }: Suite, badges: Child[], ...figures: Child[]): HTMLElement {
  const label = h("span", "grow", h("span", "name", breakable(name)), badges);
  return h("a", { class: "row", href: href("tests", { suite: name }) }, label, figures);
}

export function suitesGlance(page: Page): Child {
  const suites = suitesOf(page);
  const failing = suites.filter(({ counts }) => counts.failed > 0);
  const row = (suite: Suite): HTMLElement =>
    suiteRow(suite, [], badge(`${number(suite.counts.failed)} of ${number(suite.counts.total)}`, "bad"));
  return suites.length > 1 && failing.length > 0 &&
    panel(h("a", { href: href("suites") }, "Suites with failures"), pagedList(failing, row, 5));
}

export function suitesView(page: Page): HTMLElement {
  const suites = suitesOf(page);
  const rows = pagedList(suites, (suite) => {
    const { failed, skipped, total } = suite.counts;
    return suiteRow(
      suite,
      [
        failed > 0 && badge(`${number(failed)} failed`, "bad"),
        skipped > 0 && badge(`${number(skipped)} skipped`, "quiet"),
      ],
      countsBar(suite.counts),
      h("span", "figure", counted(total, "test")),
      h("span", "figure wide-only", suite.ms > 0 && duration(suite.ms)),
    );
  });
  return panel(
    "Suites",
    suites.length > 0
      ? rows
      : note(page.counts.total > 0 ? "The source counts its tests without naming them." : NOTHING_RAN),
  );
}
