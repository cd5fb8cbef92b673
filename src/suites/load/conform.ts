// Checks a part of a YAML file against a shape, and words each fault for the person who wrote it.
import { z } from "zod";
import { isObject } from "../../model/json.ts";
import { suggest } from "../suggest.ts";
import { own, type ValuePath } from "../values.ts";
import { rulesOf } from "./block.ts";
import type { YamlFile } from "./yaml-file.ts";

type Schema = z.core.$ZodType;

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** The schema that decides a value's type: inside any wrappers, and of a union the option that suits the value. */
function deciding(schema: Schema, value: unknown): Schema {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return deciding(schema.unwrap(), value);
  if (schema instanceof z.ZodPipe) return deciding(schema.in, value);
  if (!(schema instanceof z.ZodUnion)) return schema;
  const wanted = Array.isArray(value) ? ["array"] : isObject(value) ? ["object", "record"] : [typeof value, "string"];
  const options = schema.options.map((option) => deciding(option, value));
  return wanted.flatMap((type) => options.filter((option) => option._zod.def.type === type))[0] ?? schema;
}

function tidyBlock(schema: z.ZodObject, value: Record<string, unknown>, at: ValuePath, file: YamlFile): unknown {
  const { ignored, refused, oneOf, checks } = rulesOf(schema);
  const isModifier = (key: string): boolean => Object.hasOwn(schema.shape, key) && !oneOf?.includes(key);
  if (oneOf && Object.entries(value).every(([key, item]) => item === null || isModifier(key))) {
    file.report(at, `This entry checks nothing. Give one of these a value: ${oneOf.join(", ")}.`);
  }
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const field = own<Schema>(schema.shape, key);
    const place = [...at, key];
    const [harmless, harmful] = [own(ignored, key), own(refused, key)];
    // A key with nothing after it is a key left out, unless null means something there.
    const isBlank = field && item === null && !z.safeParse(field, null).success;
    if (field && !isBlank) return [[key, tidy(field, item, place, file)]];
    if (isBlank) {
      if (checks) file.report(place, "This key has no value, so it checks nothing. Quote text that starts with #.");
    } else if (harmless) file.report(place, `"${key}" is not implemented and is ignored: ${harmless}.`, "warning");
    else if (harmful) file.report(place, `"${key}" is not implemented: ${harmful}.`, "unsupported");
    else file.report(place, `Unknown key "${key}".${suggest(key, Object.keys(schema.shape))}`);
    return [];
  });
  return Object.fromEntries(entries);
}

/** Reports and drops keys that have no place, and reads scalars as the type that their place has. */
function tidy(outer: Schema, value: unknown, at: ValuePath, file: YamlFile): unknown {
  const schema = deciding(outer, value);
  if (schema instanceof z.ZodObject && isObject(value)) return tidyBlock(schema, value, at, file);
  if (schema instanceof z.ZodRecord && isObject(value)) {
    const entries = Object.entries(value).map(([key, item]) => [key, tidy(schema.valueType, item, [...at, key], file)]);
    return Object.fromEntries(entries);
  }
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item, index) => tidy(schema.element, item, [...at, index], file));
  }
  if (schema instanceof z.ZodString && (typeof value === "number" || typeof value === "boolean")) {
    return file.sourceOf(at) ?? String(value);
  }
  if (schema instanceof z.ZodNumber && typeof value === "string" && /^\d[\d_]*(\.\d+)?$/.test(value)) {
    return Number(value.replaceAll("_", ""));
  }
  return value;
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" || issue.code === "invalid_value") {
    if (issue.input === undefined) return "This key is required";
  }
  switch (issue.code) {
    case "invalid_type":
      return `Must be ${TYPE_WORDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `"${issue.input}" is not allowed here.${suggest(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") return "Must not be empty";
      return `Must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `Must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

function reportIssue(issue: z.core.$ZodIssue, at: ValuePath, file: YamlFile): void {
  const place = [...at, ...issue.path];
  let { message } = issue;
  if (issue.code === "invalid_union") {
    const ofRightType = issue.errors.find(([first]) => first?.code !== "invalid_type" || first.path.length > 0);
    if (ofRightType) return ofRightType.forEach((inner) => reportIssue(inner, place, file));
    const types = issue.errors.map(([first]) => first?.message.replace("Must be ", ""));
    message = `Must be ${types.join(" or ")}`;
  }
  file.report(place, /[.?]$/.test(message) ? message : `${message}.`);
}

/** Undefined where the value cannot be used at all; every fault is reported on the file either way. */
export function conform<T>(schema: z.ZodType<T>, value: unknown, at: ValuePath, file: YamlFile): T | undefined {
  const parsed = schema.safeParse(tidy(schema, value, at, file), { error: wording });
  for (const issue of parsed.error?.issues ?? []) reportIssue(issue, at, file);
  return parsed.data;
}
