// JSON with comments. The library's own `modify` reformats neighbouring lines and moves comments, so it only parses.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from "jsonc-parser";
import { asObject } from "../../model/json.ts";
import { type Entry, lineEndOf, literal, type Syntax } from "./syntax.ts";

type Value = Entry[string] | { [key: string]: Value };

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const lines = text.slice(0, errors[0].offset).split("\n");
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw new Error(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${problem}`);
  }
  if (tree && tree.type !== "object") throw new Error("it holds no JSON object");
  return tree;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

function written(value: Value, newLine: string, step: string): string {
  if (typeof value === "string" || Array.isArray(value)) return literal(value);
  const fields = Object.entries(value).map(([key, item]) => `${literal(key)}: ${written(item, newLine + step, step)}`);
  return `{${fields.map((field) => newLine + step + field).join(",")}${newLine}}`;
}

/** Adds a property after everything else in an object, a last comment included. */
function append(text: string, object: Node, key: string, value: Value): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = lineEndOf(text) + indentAt(text, object.offset);
  const close = object.offset + object.length - 1;
  const last = object.children?.at(-1);
  const end = last ? last.offset + last.length : object.offset + 1;
  const gap = text.slice(end, close);
  const hasComma = stripComments(gap).includes(",");
  const property = `${outer}${step}${literal(key)}: ${written(value, outer + step, step)}${hasComma ? "," : ""}`;
  return `${text.slice(0, end)}${last && !hasComma ? "," : ""}${gap.trimEnd()}${property}${outer}${text.slice(close)}`;
}

function set(text: string, keys: string[], value: Value): string {
  const tree = treeOf(text);
  if (!tree) return set(`${text.trim() && text.trimEnd() + lineEndOf(text)}{}${lineEndOf(text)}`, keys, value);
  const [parents, key = ""] = [keys.slice(0, -1), keys.at(-1)];
  const parent = findNodeAtLocation(tree, parents);
  if (parent?.type !== "object") return set(text, parents, { [key]: value });
  const node = findNodeAtLocation(parent, [key]);
  if (!node) return append(text, parent, key, value);
  const replacement = written(value, lineEndOf(text) + indentAt(text, node.offset), "  ");
  return text.slice(0, node.offset) + replacement + text.slice(node.offset + node.length);
}

export const json: Syntax = {
  parse(text) {
    const tree = treeOf(text);
    return asObject(tree && getNodeValue(tree));
  },
  edits: (text, key, server, fields) => [
    Object.entries(fields).reduce((edited, [name, value]) => set(edited, [key, server, name], value), text),
  ],
};
