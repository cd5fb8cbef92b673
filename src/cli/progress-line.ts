import process from "node:process";
import type { Progress } from "../model/progress.ts";
import { firstLine } from "../model/text.ts";
import { showControls } from "../system/terminal.ts";

const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[2K";

/** One line on standard error that is redrawn in place. It shows only on a terminal. */
export function progressLine(): { update(progress: Progress): void; clear(): void } {
  const enabled = process.stderr.isTTY && process.env.TERM !== "dumb";
  let drawnAt = 0;
  return {
    update({ message, done, total }) {
      if (!enabled || Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      const count = done === undefined ? "" : `[${done}${total === undefined ? "" : `/${total}`}] `;
      process.stderr.write(ERASE_LINE + firstLine(count + showControls(message), (process.stderr.columns || 80) - 1));
    },
    clear() {
      if (drawnAt > 0) process.stderr.write(ERASE_LINE);
      drawnAt = 0;
    },
  };
}
