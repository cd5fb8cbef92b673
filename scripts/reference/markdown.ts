/** Plain text as Markdown. What is already between backticks stays code. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|[<*\\]|\n/g, (piece) => piece === "\n" ? " " : piece.length > 1 ? piece : `\\${piece}`);
}

export function code(text: string): string {
  return `\`${text}\``;
}

export function table(headings: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length === 0 ? [] : [[headings, headings.map(() => "---"), ...rows].map(line).join("\n")];
}

/** Nothing, where there is nothing to put under the heading. */
export function section(heading: string, blocks: string[]): string[] {
  return blocks.length === 0 ? [] : [`## ${heading}`, ...blocks];
}

export function shellBlock(lines: string[]): string[] {
  return lines.length === 0 ? [] : [["```sh", ...lines, "```"].join("\n")];
}
