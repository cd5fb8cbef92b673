import type { GateDecision } from "../../report.ts";
import { number } from "../../wording.ts";
import { type Child, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { badge, note, pagedList, panel, textBlock } from "../parts.ts";
import { linkedRow, testName } from "../test-row.ts";

function decisionRow(page: Page, { test, reason, evidence }: GateDecision): HTMLElement {
  const content = h(
    "span",
    "grow",
    test !== null && testName(page, test),
    h("span", "prose", reason),
    evidence.map((citation) => h("span", "cause", citation)),
  );
  return test === null ? h("div", "row", content) : linkedRow(page, test, content);
}

function suggestions(decisions: GateDecision[]): Child {
  const entries = decisions.flatMap(({ suggested_quarantine }) => suggested_quarantine ?? []).map((entry) =>
    `- test: ${JSON.stringify(entry.test)}\n  reason: ${JSON.stringify(entry.reason)}\n  until: ${entry.until}`
  );
  return entries.length > 0 && panel(
    "Flaky before this run",
    note("That alone excuses nothing. To excuse these for now, add to testimony-quarantine.yaml:"),
    textBlock(entries.join("\n")),
  );
}

export function gateView(page: Page): Child {
  const section = (heading: string, blocks: boolean): Child => {
    const decisions = page.gate?.decisions.filter((decision) => decision.blocks === blocks) ?? [];
    return decisions.length > 0 && panel(
      [heading, badge(number(decisions.length), blocks ? "bad" : "quiet")],
      pagedList(decisions, (decision) => decisionRow(page, decision), 25),
    );
  };
  return page.gate && h(
    "div",
    "stack",
    page.gate.decisions.length === 0 && note("The gate found nothing to report."),
    page.gate.warnings?.map((warning) => h("p", "callout warn", warning)),
    section("Blocking", true),
    suggestions(page.gate.decisions),
    section("Reported without blocking", false),
  );
}
