// Plots over a sequence of runs. Series differ in shape or dashes as well as in colour.
import type UPlot from "uplot";
import { h } from "./dom.ts";

/** The library is a script of its own in the file, present only where there is a history. */
declare const uPlot: typeof UPlot;

export interface Series {
  label: string;
  values: (number | null)[];
  /** The name of a colour in the style sheet. */
  colour: string;
  shape: "bars" | "line" | "dashes";
}

export interface Plot {
  description: string;
  height: number;
  series: Series[];
  format(value: number): string;
  /** Names a position, briefly for the axis and in full for the legend. */
  tick(index: number): string;
  name(index: number): string;
}

const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
const drawn = new Map<HTMLElement, UPlot>();

function colour(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function seriesOptions({ label, colour: name, shape }: Series, { format }: Plot): UPlot.Series {
  return {
    label,
    stroke: colour(name),
    width: shape === "bars" ? 0 : 2,
    value: (_, value) => value === null ? "–" : format(value),
    points: { show: shape === "line", size: 5, fill: colour(name) },
    ...(shape === "bars" && { fill: colour(name), paths: uPlot.paths.bars?.({ size: [0.7, 24] }) }),
    ...(shape === "dashes" && { dash: [6, 5] }),
  };
}

function labelWidth(_: UPlot, labels: string[] | null): number {
  return 12 + 7 * Math.max(1, ...labels?.map(({ length }) => length) ?? []);
}

function draw(plot: Plot, holder: HTMLElement): UPlot {
  const positions = plot.series[0]?.values.map((_, index) => index) ?? [];
  const axis = { stroke: colour("soft"), font: "12px sans-serif", ticks: { show: false }, incrs: WHOLE_STEPS };
  const options: UPlot.Options = {
    width: holder.clientWidth,
    height: plot.height,
    padding: [10, 20, 0, 0],
    legend: { markers: { dash: (_, index) => plot.series[index - 1]?.shape === "dashes" ? "dashed" : "solid" } },
    cursor: { drag: { x: false, y: false }, y: false },
    scales: {
      x: { time: false, range: [-0.6, positions.length - 0.4] },
      y: { range: (_, _min, max) => [0, Math.max(max * 1.1, 1)] },
    },
    axes: [
      { ...axis, size: 28, space: 56, grid: { show: false }, values: (_, ticks) => ticks.map(plot.tick) },
      {
        ...axis,
        size: labelWidth,
        grid: { stroke: colour("rule"), width: 1 },
        values: (_, ticks) => ticks.map(plot.format),
      },
    ],
    series: [
      { label: "Run", value: (_, index) => index === null ? "–" : plot.name(index) },
      ...plot.series.map((series) => seriesOptions(series, plot)),
    ],
  };
  const chart = new uPlot(options, [positions, ...plot.series.map(({ values }) => values)], holder);
  const showNewest = (): void => chart.setLegend({ idx: positions.length - 1 });
  chart.over.addEventListener("mouseleave", () => requestAnimationFrame(showNewest));
  requestAnimationFrame(showNewest);
  return chart;
}

export function plotView(plot: Plot): HTMLElement {
  const holder = h("div", { class: "plot", role: "img", "aria-label": plot.description });
  // Drawing changes the holder's height, which an observer must not do in its own turn.
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const chart = drawn.get(holder);
      if (holder.clientWidth === 0 || holder.clientWidth === chart?.width) return;
      if (chart) chart.setSize({ width: holder.clientWidth, height: plot.height });
      else drawn.set(holder, draw(plot, holder));
    })
  ).observe(holder);
  return holder;
}

export function repaintPlots(): void {
  for (const chart of drawn.values()) chart.redraw(false);
}
