// Colour, links and making untrusted text safe to print.
import process from "node:process";
import { pathToFileURL } from "node:url";

type Paint = (text: string) => string;

export interface Style {
  bold: Paint;
  dim: Paint;
  red: Paint;
  green: Paint;
  yellow: Paint;
  cyan: Paint;
  /** Makes the text a link to an absolute path, in terminals that have links. */
  link(text: string, path: string, line?: number | null): string;
}

const unchanged: Paint = (text) => text;

export const PLAIN: Style = {
  bold: unchanged,
  dim: unchanged,
  red: unchanged,
  green: unchanged,
  yellow: unchanged,
  cyan: unchanged,
  link: unchanged,
};

function paint(open: number, close: number): Paint {
  return (text) => `\x1b[${open}m${text}\x1b[${close}m`;
}

const COLOURED: Style = {
  bold: paint(1, 22),
  dim: paint(2, 22),
  red: paint(31, 39),
  green: paint(32, 39),
  yellow: paint(33, 39),
  cyan: paint(36, 39),
  // A terminal that can open an editor at a line takes it from the fragment.
  link: (text, path, line) => `\x1b]8;;${pathToFileURL(path).href}${line ? `#${line}` : ""}\x1b\\${text}\x1b]8;;\x1b\\`,
};

export function styleFor(stream: { isTTY?: boolean }): Style {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb" ? COLOURED : PLAIN;
}

// deno-lint-ignore no-control-regex
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export function hasControls(text: string): boolean {
  return text.search(CONTROL_CHARACTERS) >= 0;
}

/** Writes out control characters, so that a test's output cannot move the cursor, recolour or reorder text. */
export function showControls(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL_CHARACTERS, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** CI runners obey `::error::` and `##[error]` wherever a step prints them. */
export function defuseCiCommands(text: string): string {
  return text.replace(/^([^\S\n\r\u2028\u2029]*):(?=:[a-z])/gim, "$1:\\").replace(
    /##(?=(?:vso|teamcity)?\[)/g,
    "#\\#\\",
  );
}
