import { isFailing } from "../../../model/run.ts";
import type { PageGroup } from "../../page-data.ts";
import { counted, number } from "../../wording.ts";
import { type Child, disclosure, h } from "../dom.ts";
import { evidenceView } from "../evidence.ts";
import { type Page, testsOf } from "../page.ts";
import { breakable, note, pagedList, panel, placeName } from "../parts.ts";
import { href } from "../route.ts";
import { badgesOf, outcomeOf, splitId, testRow } from "../test-row.ts";
import { changesGlance } from "./changes.ts";
import { historyGlance } from "./history.ts";
import { slowestGlance } from "./slowest.ts";
import { suitesGlance, suitesView } from "./suites.ts";

const OPEN_GROUPS = 3;
const FEW_TESTS = 25;

function groupView(page: Page, group: PageGroup, open: boolean): HTMLElement {
  const tests = testsOf(page, group);
  const typeLength = group.error_type?.length ?? 0;
  const id = tests[0]?.id ?? "";
  const who = [
    ...breakable(group.place ? splitId(page, id)[1] : id),
    tests.length > 1 && ` and ${number(tests.length - 1)} more`,
  ];
  const summary = [
    h("span", "count", h("strong", {}, number(tests.length)), tests.length === 1 ? " test" : " tests"),
    h(
      "span",
      "grow",
      h(
        "span",
        "title",
        h("strong", {}, group.cause.slice(0, typeLength)),
        group.cause.slice(typeLength),
      ),
      h("span", "where", group.place && [placeName(group.place), " · "], who),
      badgesOf(page, tests.map(({ id }) => id)),
    ),
  ];
  const content = (): Child => {
    const evidence = tests[0] && evidenceView(tests[0], group.cause);
    const shown = Boolean(evidence?.textContent);
    return h(
      "div",
      "stack",
      shown && evidence,
      h(
        "div",
        {},
        shown && tests.length > 1 && h("p", "label", "Tests with this cause. The evidence above is from the first."),
        pagedList(tests, (test) => testRow(page, test, false), 3),
      ),
    );
  };
  return disclosure("panel group", summary, content, open);
}

function retriedPanel(page: Page): Child {
  const retried = page.tests.filter((test) => outcomeOf(test) === "retried");
  return retried.length > 0 &&
    panel(
      h("a", { href: href("tests", { status: "retried" }) }, `${counted(retried.length, "test")} passed only on retry`),
      pagedList(retried, (test) => testRow(page, test), 5),
    );
}

/** With no failure to show, a small run lists its tests and a larger one its suites. */
function contentsPanel(page: Page): HTMLElement {
  if (page.tests.length === 0 || page.tests.length > FEW_TESTS) return suitesView(page);
  return panel("Tests", pagedList(page.tests, (test) => testRow(page, test)));
}

export function overviewView(page: Page): HTMLElement {
  const unnamed = page.counts.failed - page.tests.filter(isFailing).length;
  const groups = pagedList(page.groups, (group, index) => groupView(page, group, index < OPEN_GROUPS), 30);
  return h(
    "div",
    "columns",
    h(
      "div",
      "stack",
      unnamed > 0 &&
        panel("Unnamed failures", note(`The source counts ${counted(unnamed, "failure")} that it does not name.`)),
      page.groups.length > 0 && h("section", { class: "cards", "aria-label": "Failures by cause" }, groups),
      retriedPanel(page),
      page.groups.length === 0 && contentsPanel(page),
    ),
    h("aside", "stack", changesGlance(page), historyGlance(page), suitesGlance(page), slowestGlance(page)),
  );
}
