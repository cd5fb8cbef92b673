import process from "node:process";
import { killAllChildren } from "../system/process.ts";

const EXIT_CODE_BY_SIGNAL = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
/** How long interrupted work may take to remove its temporary files. */
const CLEAN_UP_MS = 3000;

/** Turns the first signal into an abort. A second one, or work that ignores the abort, ends the process. */
export function interruption(): { signal: AbortSignal; exitCode(): number | undefined } {
  const controller = new AbortController();
  let exitCode: number | undefined;
  process.on("exit", killAllChildren);
  for (const [name, code] of Object.entries(EXIT_CODE_BY_SIGNAL)) {
    // Windows has no SIGTERM, and Deno throws when asked to listen for it there.
    if (name === "SIGTERM" && process.platform === "win32") continue;
    process.on(name, () => {
      if (exitCode !== undefined) process.exit(code);
      exitCode = code;
      controller.abort();
      killAllChildren();
      setTimeout(() => process.exit(code), CLEAN_UP_MS).unref();
    });
  }
  return { signal: controller.signal, exitCode: () => exitCode };
}
