import type { PageTest } from "../page-data.ts";
import type { Outcome } from "../report.ts";
import { CHANGE_LABELS, duration } from "../wording.ts";
import { type Child, h } from "./dom.ts";
import type { Page } from "./page.ts";
import { badge, breakable, OUTCOME_LABELS, sign } from "./parts.ts";
import { href } from "./route.ts";

export function outcomeOf({ status, retries }: PageTest): NonNullable<Outcome> {
  return status === "passed" && retries ? "retried" : status;
}

/** What the base, the history and the gate say of some tests. Only what holds for all of them may excuse them. */
export function badgesOf(page: Page, ids: string[]): Child[] {
  const changes = new Set(ids.flatMap((id) => page.changeOf.get(id)?.kind ?? []));
  return [
    ...[...changes].map((kind) => badge(CHANGE_LABELS[kind].badge, CHANGE_LABELS[kind].tone)),
    ids.every((id) => page.flakinessOf.has(id)) && badge("flaky", "warn"),
    ids.every((id) => page.decisionOf.get(id)?.blocks === false) && badge("does not block", "quiet"),
  ];
}

/** An id as the part that a test shares with its neighbours, and its own name. */
export function splitId(page: Page, id: string): [shared: string, own: string] {
  const suite = page.testById.get(id)?.suite ?? "";
  const shared = suite && id !== suite && id.startsWith(suite) ? /^[\s:.›>/]+/.exec(id.slice(suite.length)) : null;
  const split = shared ? suite.length + shared[0].length : 0;
  return [id.slice(0, split), id.slice(split)];
}

export function testName(page: Page, id: string): HTMLElement {
  const [shared, own] = splitId(page, id);
  return h("span", "name", h("span", "soft", breakable(shared), h("wbr")), h("span", "own", breakable(own)));
}

/** A row that links to the test, unless the run no longer has it. */
export function linkedRow(page: Page, id: string, ...content: (Child | Child[])[]): HTMLElement {
  return page.testById.has(id)
    ? h("a", { class: "row", href: href("test", { id }) }, ...content)
    : h("div", "row", ...content);
}

export function testRow(page: Page, test: PageTest, withCause = true): HTMLElement {
  return linkedRow(
    page,
    test.id,
    sign(OUTCOME_LABELS[outcomeOf(test)]),
    h(
      "span",
      "grow",
      testName(page, test.id),
      badgesOf(page, [test.id]),
      withCause && test.cause && h("span", "cause", test.cause),
    ),
    test.ms !== null && h("span", "figure", duration(test.ms)),
  );
}
