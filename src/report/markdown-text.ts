// Untrusted text inside GitHub's Markdown. Code spans and fences are the safest: nothing in them links or mentions.
// CI commands are defused as well, since a pipeline may print the summary to its log.
import { defuseCiCommands } from "../system/terminal.ts";
import { safeLine } from "./safe-text.ts";

const SENTENCE_CHARS = 600;
const WORD_JOINER = "\u2060";

function fenceFor(text: string, shortest: number): string {
  let longest = 0;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return "`".repeat(Math.max(shortest, longest + 1));
}

export function code(untrusted: string): string {
  const text = safeLine(untrusted) || " ";
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? " " : "";
  return defuseCiCommands(fence + padding + text + padding + fence);
}

/** The text must already be safe to publish. */
export function codeBlock(text: string, language = "text"): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${defuseCiCommands(text)}\n${fence}`;
}

/** GitHub finds mentions, issue numbers and emoji after it has undone the escapes, so those are split invisibly. */
export function prose(untrusted: string): string {
  return safeLine(untrusted, SENTENCE_CHARS)
    .replace(/[\\`*_[\]<>|~&$]|^[-+=#]|(?<=^\d{1,9})[.)]|(?<=www)\./gi, "\\$&")
    .replace(/[@#](?=[\w\\])|:(?=\/\/|:|[\w\\+-]{1,60}:)/g, `$&${WORD_JOINER}`);
}
