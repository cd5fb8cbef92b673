// Control sequences (colour, cursor), operating system commands (titles, links), then the two-character escapes.
// deno-lint-ignore no-control-regex
const ESCAPES = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>DEMc])/g;

/** Removes terminal escape sequences. */
export function stripAnsi(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPES, "") : text;
}
