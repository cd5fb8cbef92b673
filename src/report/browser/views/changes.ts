import { type Change, changesByKind } from "../../report.ts";
import { CHANGE_LABELS, number, transition } from "../../wording.ts";
import { type Child, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { badge, note, pagedList, panel } from "../parts.ts";
import { href } from "../route.ts";
import { linkedRow, testName } from "../test-row.ts";

const NO_CHANGE = "No test changed its status.";

function changeRow(page: Page, change: Change): HTMLElement {
  const cause = page.testById.get(change.test)?.cause;
  return linkedRow(
    page,
    change.test,
    h("span", "grow", testName(page, change.test), cause && h("span", "cause", cause)),
    h("span", "figure", transition(change)),
  );
}

export function changesGlance({ changes }: Page): Child {
  if (!changes) return null;
  const rows = pagedList(changesByKind(changes), ([kind, { length }]) =>
    h(
      "a",
      { class: "row", href: href("changes") },
      h("span", "grow", CHANGE_LABELS[kind].heading),
      badge(number(length), CHANGE_LABELS[kind].tone),
    ));
  return panel(
    h("a", { href: href("changes") }, `Since ${changes.base}`),
    changes.warnings.map((warning) => note(warning)),
    changes.tests.length > 0 ? rows : note(NO_CHANGE),
  );
}

export function changesView(page: Page): Child {
  const { changes } = page;
  return changes && h(
    "div",
    "stack",
    note(`Compared with ${changes.base}. `, changes.tests.length === 0 && NO_CHANGE),
    changes.warnings.map((warning) => h("p", "callout warn", warning)),
    changesByKind(changes).map(([kind, tests]) =>
      panel(
        [CHANGE_LABELS[kind].heading, badge(number(tests.length), CHANGE_LABELS[kind].tone)],
        pagedList(tests, (change) => changeRow(page, change), 25),
      )
    ),
  );
}
