import type { JsonObject } from "../../model/json.ts";

export type Entry = Record<string, string | string[]>;

/** A language of config files. Its edits are made in the text, so that comments and layout stay. */
export interface Syntax {
  /** Throws a plain error that names the line. */
  parse(text: string): JsonObject;
  /** The ways in which the text might be changed to set these fields of one server, likeliest first. */
  edits(text: string, key: string, server: string, fields: Entry): Iterable<string>;
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** A string or a list of them, as JSON and TOML both write it. */
export function literal(value: string | string[]): string {
  return typeof value === "string" ? JSON.stringify(value) : `[${value.map(literal).join(", ")}]`;
}
