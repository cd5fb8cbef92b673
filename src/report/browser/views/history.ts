// What the ledger knows: outcomes and duration over runs, flaky tests, and tests that have slowed.
import { verdictOf } from "../../../model/run.ts";
import type { FlakyTest, PastRun, SlowerTest } from "../../report.ts";
import { counted, countsLine, duration, number, slowdown, VERDICT_LABELS } from "../../wording.ts";
import { type Child, disclosure, h } from "../dom.ts";
import type { Page } from "../page.ts";
import { badge, note, OUTCOME_LABELS, pagedList, panel, sign } from "../parts.ts";
import { plotView, type Series } from "../plots.ts";
import { href } from "../route.ts";
import { linkedRow, testName } from "../test-row.ts";

const GLANCE_RUNS = 18;
const DAY_MS = 86_400_000;

function runName({ id, commit, complete }: PastRun): string {
  return id + (commit ? ` at ${commit.slice(0, 7)}` : "") + (complete ? "" : " (incomplete)");
}

function runSign(run: PastRun): HTMLElement {
  const label = VERDICT_LABELS[verdictOf(run)];
  return sign(label, `${runName(run)}: ${countsLine(run.counts)}`);
}

function runRow(run: PastRun): HTMLElement {
  return h(
    "div",
    "row",
    runSign(run),
    h("span", "grow", h("span", "name", runName(run)), h("span", "cause", countsLine(run.counts))),
    h("span", "figure wide-only", new Date(run.at).toLocaleString()),
    run.duration_ms !== null && h("span", "figure", duration(run.duration_ms)),
  );
}

export function outcomeStrip(runs: PastRun[], { outcomes }: FlakyTest): HTMLElement[] {
  return runs.map((run, index) => {
    const label = OUTCOME_LABELS[outcomes[index] ?? "absent"];
    return sign(label, `${runName(run)}: ${label.word}`);
  });
}

function runsPlot(heading: string, runs: PastRun[], format: (value: number) => string, series: Series[]): HTMLElement {
  const describe = (text: (run: PastRun) => string) => (index: number): string => runs[index] ? text(runs[index]) : "";
  const span = Date.parse(runs.at(-1)?.at ?? "") - Date.parse(runs[0]?.at ?? "");
  const tickFormat: Intl.DateTimeFormatOptions = span < DAY_MS
    ? { timeStyle: "short" }
    : { month: "short", day: "numeric" };
  return panel(
    heading,
    plotView({
      description: `${heading} over ${counted(runs.length, "run")}. The list of runs below gives the figures.`,
      height: 170,
      series,
      format,
      tick: describe(({ at }) => new Date(at).toLocaleString(undefined, tickFormat)),
      name: describe(runName),
    }),
  );
}

function runPlots(runs: PastRun[]): HTMLElement {
  const count = (key: "failed" | "passed" | "skipped"): number[] => runs.map(({ counts }) => counts[key]);
  return h(
    "div",
    "tiles",
    runsPlot("Failed tests", runs, number, [{
      label: "Failed",
      values: count("failed"),
      colour: "bad",
      shape: "bars",
    }]),
    runsPlot("Passed and skipped tests", runs, number, [
      { label: "Passed", values: count("passed"), colour: "good", shape: "line" },
      { label: "Skipped", values: count("skipped"), colour: "soft", shape: "dashes" },
    ]),
    runsPlot("Duration", runs, duration, [
      { label: "Duration", values: runs.map((run) => run.duration_ms), colour: "accent", shape: "line" },
    ]),
  );
}

function flakyGrid(page: Page, runs: PastRun[], flaky: FlakyTest[]): Child[] {
  if (flaky.length === 0) return [note("No test is flaky in these runs.")];
  const rows = flaky.map((test) => {
    const ran = test.outcomes.filter((outcome) => outcome !== null && outcome !== "skipped");
    const unsteady = ran.filter((outcome) => outcome !== "passed").length;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, linkedRow(page, test.test, testName(page, test.test))),
      h("td", "figure", `${unsteady} of ${ran.length}`),
      h("td", {}, h("span", "strip", outcomeStrip(runs, test))),
    );
  });
  const headings = ["Test", "Failed", "Runs, oldest first"].map((text) => h("th", { scope: "col" }, text));
  const table = h("table", "grid", h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
  return [
    h("div", { class: "scroller", tabindex: "0", role: "region", "aria-label": "Flaky tests by run" }, table),
    h("p", "note legend", Object.values(OUTCOME_LABELS).map((label) => h("span", {}, sign(label), ` ${label.word}`))),
  ];
}

function slowerTile(page: Page, slower: SlowerTest): HTMLElement {
  const { test, duration_ms, median_ms, samples_ms } = slower;
  const values = [...samples_ms, duration_ms];
  const position = (index: number): string =>
    index === samples_ms.length ? "this run" : `−${samples_ms.length - index}`;
  const comparison = slowdown(slower);
  return h(
    "div",
    {},
    linkedRow(
      page,
      test,
      h("span", "grow", testName(page, test), h("span", "cause", comparison)),
      median_ms > 0 && badge(`${(duration_ms / median_ms).toFixed(1)}×`, "warn"),
    ),
    plotView({
      description: comparison,
      height: 130,
      series: [
        { label: "Duration", values, colour: "accent", shape: "bars" },
        { label: "Median", values: values.map(() => median_ms), colour: "text", shape: "dashes" },
      ],
      format: duration,
      tick: position,
      name: position,
    }),
  );
}

export function historyGlance({ history }: Page): Child {
  return history && panel(
    h("a", { href: href("history") }, "Recent runs"),
    h("span", "strip", history.runs.slice(-GLANCE_RUNS).map(runSign)),
    note(`${counted(history.flaky.length, "flaky test")}, ${number(history.slower.length)} slower than usual`),
  );
}

export function historyView(page: Page): Child {
  if (!page.history) return null;
  const { scope, runs, flaky, slower } = page.history;
  if (runs.length === 0) return note(`The ledger has no run of ${scope}.`);
  const incomplete = runs.filter(({ complete }) => !complete).length;
  return h(
    "div",
    "stack",
    panel(
      `${counted(runs.length, "run")} of ${scope}`,
      h("span", "strip", runs.map(runSign)),
      incomplete > 0 && note(`${counted(incomplete, "incomplete run")} may have had failures that the plots lack.`),
    ),
    runPlots(runs),
    panel("Flakiest tests", flakyGrid(page, runs, flaky)),
    panel(
      "Slower than usual",
      slower.length > 0
        ? h("div", "tiled", pagedList(slower, (test) => slowerTile(page, test), 12))
        : note("No test with enough earlier readings is slower than its median."),
    ),
    disclosure("panel fold", ["List of runs"], () => pagedList(runs.toReversed(), runRow)),
  );
}
