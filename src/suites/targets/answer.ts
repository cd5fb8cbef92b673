// What a tool call comes to, in the form in which a model and the assertions get it.
import type { CallToolResult } from "@modelcontextprotocol/client";
import { LIMITS } from "../../model/limits.ts";
import { asText, nestsTooDeep, parseJson } from "../values.ts";

export interface Answer {
  value: unknown;
  /** The text that the server sent, and any structured content as JSON. */
  texts: string[];
  /** The text alone. */
  prose?: string;
  /** `refused` is the server's own error. `unanswered` is a call that timed out or whose answer broke the protocol. */
  failure?: "refused" | "unanswered";
}

export function plainAnswer(value: unknown): Answer {
  return { value, texts: [asText(value)] };
}

export function failedAnswer(tool: string, text: string, failure: Answer["failure"] = "refused"): Answer {
  return { value: { error: `${tool}: ${text}` }, texts: [text], prose: text, failure };
}

function valueOfTexts(texts: string[]): unknown {
  const [first] = texts;
  if (first === undefined) return {};
  if (texts.length > 1) return texts;
  const parsed = parseJson(first);
  return typeof parsed === "object" && parsed !== null ? parsed : first;
}

export function answerFrom(tool: string, { content = [], structuredContent, isError }: CallToolResult): Answer {
  const texts = content.flatMap((block) => block.type === "text" ? [block.text] : []);
  const value = structuredContent ?? valueOfTexts(texts);
  if (nestsTooDeep(value)) return failedAnswer(tool, `the result nests over ${LIMITS.nesting} levels`, "unanswered");
  if (isError) return failedAnswer(tool, texts.join("\n") || asText(structuredContent ?? "the tool failed"));
  const structured = structuredContent === undefined ? [] : [JSON.stringify(structuredContent)];
  return { value, texts: [...texts, ...structured], prose: texts.join("\n") };
}
