// The keyboard and the colour scheme.
import { button } from "./dom.ts";
import { repaintPlots } from "./plots.ts";

function moveFocus(step: number): void {
  const stops = [...document.querySelectorAll<HTMLElement>("main a.row, main .group > summary, main .more")]
    .filter((stop) => stop.checkVisibility());
  const current = stops.findIndex((stop) => stop === document.activeElement);
  stops[current < 0 ? 0 : current + step]?.focus();
}

export function listenToKeys(search: HTMLInputElement): void {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target === search) {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      moveFocus(1);
    } else if (event.key === "/") search.focus();
    else if (event.key === "j" || event.key === "k") moveFocus(event.key === "j" ? 1 : -1);
    else return;
    event.preventDefault();
  });
}

/** The page follows the system until this is pressed. */
export function themeButton(): HTMLElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark: boolean): void => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    repaintPlots();
  };
  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  const label = "Switch between light and dark";
  const toggle = (): void => setDark(document.documentElement.dataset.theme !== "dark");
  return button({ class: "chip theme", "aria-label": label, title: label }, toggle, "◐");
}
