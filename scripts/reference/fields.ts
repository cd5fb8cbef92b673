// A JSON Schema as the rows of a table, one for each field at any depth.
import { asArray, asObject, asString, isObject, type JsonObject } from "../../src/model/json.ts";

export interface FieldRow {
  /** Such as `groups[].location.file`. */
  path: string;
  type: string;
  required: boolean;
  description: string;
  fallback?: unknown;
}

function alternativesOf(schema: JsonObject): JsonObject[] {
  const listed = asArray(schema.anyOf ?? schema.oneOf).map(asObject);
  return listed.length > 0 ? listed.flatMap(alternativesOf) : [schema];
}

function typeOf(schema: JsonObject): string {
  const names = alternativesOf(schema).flatMap((one) => {
    const values = "const" in one ? [one.const] : asArray(one.enum);
    if (values.length > 0) return values.map((value) => `\`${value}\``);
    return one.type === "array" ? `list of ${typeOf(asObject(one.items))}` : [one.type ?? "any"].flat();
  });
  return [...new Set(names)].join(", ");
}

/** `shown` holds the first path of each object, so that a shape which recurs is spelt out once. */
export function fieldRows(schema: JsonObject, prefix = "", shown = new Map<string, string>()): FieldRow[] {
  return alternativesOf(schema).flatMap((one) => {
    if (isObject(one.items)) return fieldRows(one.items, `${prefix}[]`, shown);
    if (!isObject(one.properties)) {
      return isObject(one.additionalProperties) ? fieldRows(one.additionalProperties, `${prefix}.*`, shown) : [];
    }
    const earlier = shown.get(JSON.stringify(one.properties));
    if (earlier) return [{ path: `${prefix}.*`, type: "", required: true, description: `As in \`${earlier}\`` }];
    shown.set(JSON.stringify(one.properties), prefix);
    return Object.entries(one.properties).flatMap(([name, value]) => {
      const field = asObject(value);
      const path = prefix ? `${prefix}.${name}` : name;
      const description = asString(field.description) ?? "";
      const row = { path, type: typeOf(field), required: asArray(one.required).includes(name), description };
      return [{ ...row, fallback: field.default }, ...fieldRows(field, path, shown)];
    });
  });
}
