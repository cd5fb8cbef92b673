// The page's script: it reads the data, draws the tabs and shows the view that the address names.
import { number } from "../wording.ts";
import { listenToKeys, themeButton } from "./controls.ts";
import { byId, type Child, h } from "./dom.ts";
import { loadPage, type Page } from "./page.ts";
import { countsBar } from "./parts.ts";
import { currentRoute, href, type Parameters } from "./route.ts";
import { changesView } from "./views/changes.ts";
import { gateView } from "./views/gate.ts";
import { historyView } from "./views/history.ts";
import { overviewView } from "./views/overview.ts";
import { slowestView } from "./views/slowest.ts";
import { suitesView } from "./views/suites.ts";
import { testView } from "./views/test.ts";
import { testsView } from "./views/tests.ts";

const VIEWS = new Map<string, (page: Page, parameters: Parameters) => Child>([
  ["overview", overviewView],
  ["gate", gateView],
  ["changes", changesView],
  ["tests", testsView],
  ["test", testView],
  ["suites", suitesView],
  ["slowest", slowestView],
  ["history", historyView],
]);

function tabsOf({ gate, changes, history, tests }: Page): HTMLAnchorElement[] {
  const tab = (label: string, count?: number): HTMLAnchorElement =>
    h("a", { href: href(label.toLowerCase()) }, label, count ? h("span", "tally", number(count)) : null);
  return [
    tab("Overview"),
    gate && tab("Gate", gate.decisions.length),
    changes && tab("Changes", changes.tests.length),
    tab("Tests", tests.length),
    tab("Suites"),
    tab("Slowest"),
    history && tab("History"),
  ].filter((present) => present !== undefined);
}

function start(page: Page, main: HTMLElement, theme: HTMLElement): void {
  const tabs = tabsOf(page);
  const search = h("input", { type: "search", placeholder: "Search tests and errors", "aria-label": "Search" });
  const announcer = h("div", { class: "unseen", role: "status" });
  // Coming back from a test finds the list as it was left.
  let kept: { address: string; content: Child; scroll: number; focus?: Element | null } | undefined;
  let shown = "";

  function show(): void {
    const { view, parameters } = currentRoute();
    if (kept && shown !== "test") kept = { ...kept, scroll: scrollY, focus: document.activeElement };
    const returning = shown === "test" && kept?.address === location.hash ? kept : undefined;
    const content = returning?.content || VIEWS.get(view)?.(page, parameters) || overviewView(page);
    if (view !== "test") kept = { address: location.hash, content, scroll: 0 };
    const focused = main.contains(document.activeElement) ? document.activeElement?.id : undefined;
    main.replaceChildren(content);
    // The link that led here is gone, and the keyboard needs somewhere to go on from.
    if (focused !== undefined) (document.getElementById(focused) ?? main).focus({ preventScroll: true });
    if (returning?.focus instanceof HTMLElement) returning.focus.focus({ preventScroll: true });
    scrollTo(0, returning?.scroll ?? Math.min(scrollY, byId("verdict").offsetHeight));
    for (const tab of tabs) tab.ariaCurrent = tab.hash === href(view === "test" ? "tests" : view) ? "page" : null;
    if (document.activeElement !== search) search.value = parameters.q ?? "";
    announcer.textContent = document.getElementById("found")?.textContent ?? "";
    shown = view;
  }

  search.addEventListener("input", () => {
    const { view, parameters } = currentRoute();
    if (view === "tests") location.replace(href("tests", { ...parameters, q: search.value }));
    else location.assign(href("tests", { q: search.value }));
  });
  byId("bar").append(countsBar(page.counts));
  byId("tabs").append(h("div", "tabs", tabs), h("div", "tools", search, theme), announcer);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  listenToKeys(search);
  show();
}

const main = byId("main");
const theme = themeButton();
loadPage().then((page) => start(page, main, theme)).catch((error: unknown) => {
  main.prepend(h("p", "callout bad", `The page could not read its data. ${error}`));
});
