import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked } from "marked";
import { globSync } from "tinyglobby";
import { ROOT } from "../scripts/shell.ts";

function outline(file: string) {
  const [links, anchors]: string[][] = [[], []];
  marked.walkTokens(marked.lexer(readFileSync(file, "utf8")), (token) => {
    if (token.type === "link" || token.type === "image") links.push(token.href);
    if (token.type === "heading") anchors.push(token.text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  });
  return { links: links.filter((link) => !/^\w+:/.test(link)), anchors };
}

Deno.test("every link in the manual leads to a file and a heading that exist", () => {
  const pages = globSync(["*.md", "docs/**/*.md"], { cwd: ROOT, absolute: true });
  assert.ok(pages.length > 0);
  const broken = pages.flatMap((page) =>
    outline(page).links.filter((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? path.resolve(path.dirname(page), file) : page;
      return !existsSync(target) || (anchor && !outline(target).anchors.includes(anchor));
    }).map((link) => `${path.relative(ROOT, page)}: ${link}`)
  );
  assert.deepEqual(broken, []);
});
