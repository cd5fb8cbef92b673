// Keeps the values of secrets out of everything that is printed or stored.
import { Buffer } from "node:buffer";
import { isObject } from "../../model/json.ts";
import { mapStrings } from "../values.ts";

/** A shorter value would turn up everywhere by chance. */
const MIN_BYTES = 3;
/** So could a shorter piece of a value. */
const MIN_EMBEDDED_CHARS = 8;
/** Local servers are given stand-ins such as `none` or `test` for a key, which are ordinary words too. */
export const SHORTEST_KEY = 8;
export const CREDENTIAL_HEADER = /authorization|cookie|token|secret|key|password/i;
const MARK = /‹secret:([^›]{1,200})›/g;

/** How a value reads inside longer base64 text, as in `Basic user:password`, at each of the three alignments. */
function embeddedBase64(bytes: Buffer): string[] {
  return [0, 1, 2].map((skipped) => {
    const whole = Math.floor((bytes.length - skipped) / 3) * 3;
    return bytes.subarray(skipped, skipped + whole).toString("base64");
  }).filter((text) => text.length >= MIN_EMBEDDED_CHARS);
}

function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  // As JavaScript, Python, Go and PHP write it.
  const json = [
    inJson(value),
    inJson(value).replace(/[^ -~]/g, escaped),
    inJson(value).replace(/[<>&]/g, escaped),
    inJson(value).replace(/[^ -~]/g, escaped).replaceAll("/", "\\/"),
  ];
  const base64 = bytes.toString("base64");
  return [
    value,
    ...json,
    ...json.map(inJson),
    encodeURIComponent(value.toWellFormed()),
    encodeURI(value.toWellFormed()),
    new URLSearchParams({ v: value }).toString().slice(2),
    base64,
    base64.replaceAll("=", ""),
    bytes.toString("base64url"),
    ...embeddedBase64(bytes),
  ];
}

/** Headers trim a value, messages fold its spaces, and logs are read line by line. */
function partsOf(value: string): string[] {
  const tidied = [value.trim(), value.trim().replace(/\s+/g, " ")].filter((part) => part.length >= MIN_BYTES);
  const lines = value.split(/[\r\n]/).map((line) => line.trim()).filter((line) => line.length >= MIN_EMBEDDED_CHARS);
  return [...new Set([value, ...tidied, ...lines])];
}

export class Redactor {
  readonly #nameBySpelling = new Map<string, string>();
  readonly #valueByName = new Map<string, string>();
  #pattern: RegExp | undefined;

  add(name: string, value: string | undefined): void {
    if (value === undefined || Buffer.byteLength(value) < MIN_BYTES || this.#valueByName.get(name) === value) return;
    this.#valueByName.set(name, value);
    for (const spelling of partsOf(value).flatMap(spellingsOf)) this.#nameBySpelling.set(spelling, name);
    const longestFirst = [...this.#nameBySpelling.keys()].sort((left, right) => right.length - left.length);
    const escaped = longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    // Marks match first and stay as they are, so that redacting twice changes nothing.
    const marks = [...this.#valueByName.keys()].map((known) => `‹secret:${known.replace(/\W/g, ".")}›`);
    this.#pattern = new RegExp([...marks, ...escaped].join("|"), "g");
  }

  /** A server may repeat the credentials that it was sent, whether or not they were declared as secrets. */
  addCredentials(headers: Record<string, string> = {}): void {
    for (const [name, header] of Object.entries(headers)) {
      const value = header.trim().split(" ").at(-1) ?? "";
      if (CREDENTIAL_HEADER.test(name) && value.length >= SHORTEST_KEY && this.text(value) === value) {
        this.add(name, value);
      }
    }
  }

  /** Redact before shortening a text: half a secret is not recognised. */
  readonly text = (text: string): string => {
    if (!this.#pattern) return text;
    return text.replace(this.#pattern, (found) => {
      const name = this.#nameBySpelling.get(found);
      return name === undefined ? found : `‹secret:${name}›`;
    });
  };

  /** For a value of our own shape, whose keys and numbers are ours. */
  strings<T>(value: T): T {
    return this.#pattern ? mapStrings(value, this.text) : value;
  }

  /** For a value from a server or a model, where a secret may also be a key or a number. */
  data(value: unknown): unknown {
    if (!this.#pattern) return value;
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number") return this.#nameBySpelling.has(String(value)) ? this.text(String(value)) : value;
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.data(item)]));
  }

  /** Puts the values back into a recorded answer, which may hand one to a tool. */
  restored<T>(value: T): T {
    return mapStrings(value, (text) => text.replace(MARK, (mark, name: string) => this.#valueByName.get(name) ?? mark));
  }
}
