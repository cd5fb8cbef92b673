// Small pieces that several views use.
import type { Counts } from "../../model/run.ts";
import type { Outcome } from "../report.ts";
import { countsLine, type Label, number, type Tone } from "../wording.ts";
import { button, type Child, h } from "./dom.ts";

export const OUTCOME_LABELS: Record<NonNullable<Outcome> | "absent", Label> = {
  passed: { word: "passed", sign: "✓", tone: "good" },
  failed: { word: "failed", sign: "✕", tone: "bad" },
  error: { word: "error", sign: "!", tone: "bad" },
  skipped: { word: "skipped", sign: "–", tone: "quiet" },
  retried: { word: "passed on retry", sign: "↻", tone: "warn" },
  absent: { word: "not in the run", sign: "·", tone: "quiet" },
};

export function sign({ word, sign, tone }: Label, description = word): HTMLElement {
  return h("span", { class: `sign ${tone}`, role: "img", "aria-label": description, title: description }, sign);
}

const BREAKABLE_CHARS = 400;
const LONG_PLACE_CHARS = 70;
const FOLDERS_KEPT = 2;

/** Lets a long name wrap after its separators, where a browser would otherwise split it in mid-word. */
export function breakable(name: string): Child[] {
  if (name.length > BREAKABLE_CHARS) return [name];
  return name.split(/(?<=[/._:])(?=[^/._:\d])/).flatMap((part, index) => index > 0 ? [h("wbr"), part] : part);
}

/** A long path is mostly the folders of the machine that ran the tests. The whole of it shows on hovering. */
export function placeName(place: string): HTMLElement {
  const tail = place.split("/").slice(-1 - FOLDERS_KEPT).join("/");
  const isLong = place.length > LONG_PLACE_CHARS && tail !== place;
  return h("span", { title: isLong && place }, breakable(isLong ? `…/${tail}` : place));
}

export function badge(text: string, tone: Tone): HTMLElement {
  return h("span", `badge ${tone}`, text);
}

export function panel(heading: Child | Child[], ...content: (Child | Child[])[]): HTMLElement {
  return h("section", "panel", h("h2", {}, heading), ...content);
}

export function note(...content: Child[]): HTMLElement {
  return h("p", "note", content);
}

export type Fact = [name: string, value: Child];

/** Facts without a value are left out. */
export function factList(facts: Fact[]): HTMLElement {
  return h("dl", "facts", facts.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/** Long text scrolls, so it must be reachable by keyboard. */
export function textBlock(text: string): HTMLElement {
  return h("pre", { tabindex: text.length > 400 || text.split("\n").length > 12 ? "0" : undefined }, text);
}

export function countsBar(counts: Counts): HTMLElement {
  const segments = (["failed", "passed", "skipped"] as const).filter((key) => counts[key] > 0).map((key) => {
    const segment = h("span", key);
    segment.style.flexGrow = String(counts[key]);
    return segment;
  });
  return h("span", { class: "bar", role: "img", "aria-label": countsLine(counts) }, segments);
}

export function meter(share: number): HTMLElement {
  const fill = h("span");
  fill.style.width = `${share * 100}%`;
  return h("span", { class: "meter", "aria-hidden": "true" }, fill);
}

/** A list that holds only what has been asked for, which keeps the page quick however long the run. */
export function pagedList<Item>(items: Item[], render: (item: Item, index: number) => Node, first = 100): HTMLElement {
  const list = h("ul", "rows");
  const more = button({ class: "more" }, () => {
    const shown = list.childElementCount;
    extend(Math.max(first, 100));
    list.children[shown]?.querySelector<HTMLElement>("a, summary, button")?.focus();
  });
  function extend(count: number): void {
    const shown = list.childElementCount;
    items.slice(shown, shown + count).forEach((item, index) => list.append(h("li", {}, render(item, shown + index))));
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === items.length;
  }
  extend(items.length === first + 1 ? items.length : first);
  return h("div", {}, list, more);
}
