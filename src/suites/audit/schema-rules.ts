// What common MCP clients, or the model providers behind them, reject in a tool's schemas.
import { messageOf } from "../../model/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../model/json.ts";
import { compileSchema } from "../assertions/json-schema.ts";
import type { ListedTool } from "../targets/connection.ts";
import { nestsTooDeep } from "../values.ts";
import { type Finding, finding } from "./finding.ts";

const ACCEPTED_FORMATS = ["date-time", "enum"];
const UNIONS = ["anyOf", "oneOf", "allOf"];
const BY_NAME = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const NESTED = [...UNIONS, "items", "prefixItems", "additionalProperties", "contains", "not", "if", "then", "else"];

const hasType = (schema: JsonObject, type: string): boolean => [schema.type].flat().includes(type);

const RULES: { rule: string; breaks(schema: JsonObject): boolean; message: string }[] = [
  {
    rule: "ref",
    breaks: (schema) => "$ref" in schema,
    message: "Some clients reject $ref. Write the schema in place.",
  },
  { rule: "const", breaks: (schema) => "const" in schema, message: "Some clients reject const. Use an enum of one." },
  {
    rule: "exclusive_bound",
    breaks: (schema) => "exclusiveMinimum" in schema || "exclusiveMaximum" in schema,
    message: "Some clients reject exclusiveMinimum and exclusiveMaximum. Use minimum and maximum.",
  },
  {
    rule: "type_array",
    breaks: (schema) => Array.isArray(schema.type),
    message: "Some clients reject a type array. Give one type, and leave an optional argument out of required.",
  },
  {
    rule: "array_without_items",
    breaks: (schema) => hasType(schema, "array") && !isObject(schema.items),
    message: "Some clients reject an array without items. Give the schema of its items.",
  },
  {
    rule: "string_format",
    breaks: (schema) =>
      hasType(schema, "string") && "format" in schema && !ACCEPTED_FORMATS.includes(String(schema.format)),
    message: "Some clients reject every string format but date-time. State the format in the description.",
  },
];

/** Each schema within a schema. A property that is merely named like a keyword, or a default value, is none. */
function* schemasIn(schema: unknown, path: string): Generator<[JsonObject, string]> {
  if (Array.isArray(schema)) {
    for (const [index, item] of schema.entries()) {
      yield* schemasIn(item, `${path}[${index}]`);
    }
  }
  if (!isObject(schema)) return;
  yield [schema, path];
  for (const key of NESTED) yield* schemasIn(schema[key], `${path}.${key}`);
  for (const key of BY_NAME) {
    for (const [name, inner] of Object.entries(asObject(schema[key]))) {
      yield* schemasIn(inner, `${path}.${key}.${name}`);
    }
  }
}

function rootFindings(tool: string, path: string, schema: JsonObject): Finding[] {
  const found: Finding[] = [];
  const add = (rule: string, message: string): number => found.push(finding("error", rule, message, tool, path));
  if (path === "inputSchema" && schema.type !== "object") add("root_type", 'The schema must have "type": "object".');
  try {
    compileSchema(schema);
  } catch (error) {
    add("invalid_schema", messageOf(error));
  }
  return found;
}

function inputFindings(tool: string, schema: JsonObject): Finding[] {
  const properties = asObject(schema.properties);
  const error = (rule: string, message: string, path = "inputSchema"): Finding =>
    finding("error", rule, message, tool, path);
  const undescribed = Object.keys(properties).filter((name) =>
    !String(asObject(properties[name]).description ?? "").trim()
  );
  return [
    ...rootFindings(tool, "inputSchema", schema),
    ...UNIONS.filter((key) => key in schema)
      .map((key) => error("root_union", `Some clients reject a union (${key}) at the root. Use one flat object.`)),
    ...asArray(schema.required).filter((name) => !Object.hasOwn(properties, String(name)))
      .map((name) => error("required_undefined", `"${name}" is required, but is none of the properties.`)),
    ...[...schemasIn(schema, "inputSchema")].flatMap(([inner, path]) =>
      RULES.filter(({ breaks }) => breaks(inner)).map(({ rule, message }) => error(rule, message, path))
    ),
    ...undescribed.length > 0
      ? [
        finding(
          "warning",
          "missing_argument_description",
          `No description for: ${undescribed.join(", ")}.`,
          tool,
          "inputSchema",
        ),
      ]
      : [],
  ];
}

export function schemaFindings({ name, inputSchema, outputSchema }: ListedTool): Finding[] {
  if (nestsTooDeep([inputSchema, outputSchema])) {
    return [finding("error", "invalid_schema", "A schema nests too deeply.", name)];
  }
  const found = inputFindings(name, asObject(inputSchema));
  if (!isObject(outputSchema)) return found;
  if (/draft-0\d/.test(String(outputSchema.$schema))) {
    const message = "Some clients reject an output schema that declares draft-07 or older. Leave $schema out.";
    found.push(finding("error", "output_draft", message, name, "outputSchema"));
  }
  return [...found, ...rootFindings(name, "outputSchema", outputSchema)];
}
