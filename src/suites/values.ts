// Small tools for the JSON values that suites, servers and models exchange.
import { createHash } from "node:crypto";
import { isObject } from "../model/json.ts";
import { LIMITS } from "../model/limits.ts";
import { compareText, keepEnds } from "../model/text.ts";

export type ValuePath = PropertyKey[];

export function mapStrings<T>(value: T, change: (text: string, at: ValuePath) => string, at: ValuePath = []): T {
  if (typeof value === "string") return change(value, at) as T;
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...at, index])) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...at, key])]);
  return Object.fromEntries(entries) as T;
}

/** JSON with sorted keys, so that equal values are equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(
    value ?? null,
    (_, item: unknown) =>
      isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => compareText(a, b))) : item,
  );
}

export function sameValue(left: unknown, right: unknown): boolean {
  return canonicalJson(left) === canonicalJson(right);
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** Undefined for what is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function nestsTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= LIMITS.nesting || Object.values(value).some((item) => nestsTooDeep(item, depth + 1));
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** The value itself, or the two ends of its text where that is longer than `max`. */
export function shortened(value: unknown, max: number): unknown {
  const text = asText(value);
  return text.length > max ? keepEnds(text, max) : value;
}

/** What a record holds under a key, never what every object inherits. */
export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function valueAt(value: unknown, keys: string[]): unknown {
  return keys.reduce<unknown>(
    (inner, key) =>
      typeof inner === "object" && inner !== null ? own(inner as Record<string, unknown>, key) : undefined,
    value,
  );
}

/** Makes folder names from test names, numbering those that would be the same. */
export function slugMaker(): (name: string) => string {
  const taken = new Set<string>();
  const lastNumber = new Map<string, number>();
  return (name) => {
    const words = name.toLowerCase().split(/[^a-z0-9]+/).filter(Boolean);
    const base = words.join("-").slice(0, 60).replace(/-$/, "") || "test";
    let number = lastNumber.get(base) ?? 1;
    let slug = base;
    while (taken.has(slug)) slug = `${base}-${++number}`;
    lastNumber.set(base, number);
    taken.add(slug);
    return slug;
  };
}
