import type { PageTest } from "../../page-data.ts";
import { counted, duration, transition } from "../../wording.ts";
import { button, type Child, h } from "../dom.ts";
import { evidenceView } from "../evidence.ts";
import type { Page } from "../page.ts";
import { type Fact, factList, note, OUTCOME_LABELS, panel, sign } from "../parts.ts";
import { href, type Parameters } from "../route.ts";
import { badgesOf, outcomeOf, testName } from "../test-row.ts";
import { outcomeStrip } from "./history.ts";

function copyButton(label: string, text: string): Child {
  const element = button({ class: "chip" }, async () => {
    element.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Could not copy");
    setTimeout(() => element.textContent = label, 1500);
  }, label);
  // Browsers offer no clipboard to a page that is served over plain HTTP.
  return isSecureContext && element;
}

/** For pasting into an issue or a chat. */
function failureText({ id, evidence }: PageTest): string | undefined {
  const failure = evidence === "omitted" ? null : evidence?.failure;
  if (!failure) return undefined;
  const { message, traceback } = failure;
  return [id, !traceback?.includes(message ?? "") && message, traceback].filter(Boolean).join("\n\n");
}

function factsOf(page: Page, test: PageTest): Fact[] {
  const group = page.groupOf.get(test);
  const change = page.changeOf.get(test.id);
  const flaky = page.flakinessOf.get(test.id);
  const failure = test.evidence === "omitted" ? null : test.evidence?.failure;
  const phase = failure?.phase && failure.phase !== "call" ? ` in ${failure.phase}` : "";
  const attempts = test.retries ? `, ${counted(test.retries + 1, "attempt")}` : "";
  const others = (group?.tests.length ?? 1) - 1;
  return [
    ["Result", OUTCOME_LABELS[outcomeOf(test)].word + phase + attempts],
    ["Error", failure?.error_type],
    ["Reason", !failure && test.cause],
    ["Duration", test.ms !== null && duration(test.ms)],
    ["Suite", h("a", { href: href("tests", { suite: test.suite }) }, test.suite)],
    [
      "Same cause",
      group && others > 0 &&
      h("a", { href: href("tests", { group: group.fingerprint }) }, counted(others, "other test")),
    ],
    ["Change", change && transition(change)],
    ["Gate", page.decisionOf.get(test.id)?.reason],
    ["History", flaky && h("span", "strip", outcomeStrip(page.history?.runs ?? [], flaky))],
  ];
}

export function testView(page: Page, { id = "" }: Parameters): HTMLElement {
  const test = page.testById.get(id);
  if (!test) {
    return panel(
      "No such test",
      note(`This run has no test called ${id}. `, h("a", { href: href("tests") }, "All tests")),
    );
  }
  const failure = failureText(test);
  return h(
    "article",
    "panel stack",
    h(
      "div",
      "toolbar",
      h(
        "h2",
        "subject",
        sign(OUTCOME_LABELS[outcomeOf(test)]),
        h("span", "grow", testName(page, id), badgesOf(page, [id])),
      ),
      h(
        "div",
        {},
        failure && copyButton("Copy failure", failure),
        copyButton("Copy id", id),
        copyButton("Copy link", location.href),
      ),
    ),
    factList(factsOf(page, test)),
    evidenceView(test),
  );
}
