// Attribute values as runners in many locales write them.

export type Attributes = Record<string, string | undefined>;

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:T ?| )(\d\d:\d\d:\d\d(?:\.\d{1,9})?) ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?/;
const NAMED_REFERENCES = new Map([["lt", "<"], ["gt", ">"], ["amp", "&"], ["quot", '"'], ["apos", "'"]]);

export function localName(name: string): string {
  const colon = name.indexOf(":");
  return colon < 0 ? name : name.slice(colon + 1);
}

/** The character that `&reference;` stands for, even one that XML forbids. Anything else stays as it was written. */
function resolveReference(reference: string): string {
  const named = NAMED_REFERENCES.get(reference);
  if (named) return named;
  const code = /^#(?:\d{1,8}|x[\da-f]{1,8})$/i.test(reference) ? Number(`0${reference.slice(1)}`) : Infinity;
  return code <= 0x10ffff ? String.fromCodePoint(code) : `&${reference};`;
}

export function unescapeXml(text: string): string {
  return text.includes("&") ? text.replace(/&(#?\w{1,9});/g, (_, reference) => resolveReference(reference)) : text;
}

/** Takes `1,502.25`, `1.502,25`, `0,375` and `4.5e-05`. A single comma is a decimal point. */
export function parseAmount(text: string | undefined): number | null {
  if (!text?.trim()) return null;
  let amount = Number(text);
  if (Number.isNaN(amount)) {
    const digits = text.replace(/[\s'’_]|s$/g, "");
    const commaIsPoint = digits.indexOf(",") > digits.lastIndexOf(".") && digits.split(",").length === 2;
    amount = Number((commaIsPoint ? digits.replaceAll(".", "").replace(",", ".") : digits.replaceAll(",", "")) || NaN);
  }
  return amount >= 0 && amount < Infinity ? amount : null;
}

export function parseCount(text: string | undefined): number {
  return Number(text?.replace(/[\s,]/g, "")) || 0;
}

export function secondsToMs(text: string | undefined): number | null {
  const seconds = parseAmount(text);
  return seconds === null ? null : Math.round(seconds * 1e6) / 1e3;
}

/** An ISO instant, or the local time where no offset is given. The placeholders of year 1 and 1970 are no time. */
export function parseTime(text = ""): string | undefined {
  const [, date, time, zone] = ISO_TIME.exec(text) ?? [];
  const offset = zone && /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(-2)}` : "Z";
  const instant = new Date(date ? `${date}T${time}${offset}` : text.endsWith(" GMT") ? text : NaN);
  if (!(instant.getUTCFullYear() > 1970)) return undefined;
  return date && !zone ? `${date}T${time}` : instant.toISOString();
}

/** `Class.name`, unless the name already says it. */
export function qualified(className: string | undefined, name: string): string {
  if (!className || name === className || name.startsWith(`${className}.`)) return name;
  return name ? `${className}.${name}` : className;
}

/** Leaves out the optional fields that the report does not give. */
export function present<T extends object>(fields: T): Partial<T> {
  const given: Partial<T> = {};
  for (const key in fields) if (fields[key] || fields[key] === 0) given[key] = fields[key];
  return given;
}
