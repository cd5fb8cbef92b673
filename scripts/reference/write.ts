// Writes docs/reference. With --check it only compares.
import { rm } from "node:fs/promises";
import path from "node:path";
import { parseArgs } from "node:util";
import { namesIn, readTextOrNull, writeAtomically } from "../../src/system/files.ts";
import { fail, ROOT } from "../shell.ts";
import { referencePages } from "./pages.ts";

const FOLDER = path.join(ROOT, "docs", "reference");

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
const pages = referencePages();
const drifted: string[] = [];
for (const name of new Set([...pages.keys(), ...(await namesIn(FOLDER)).filter((name) => name.endsWith(".md"))])) {
  const [file, page] = [path.join(FOLDER, name), pages.get(name)];
  if (await readTextOrNull(file) === page) continue;
  drifted.push(name);
  if (!values.check) await (page === undefined ? rm(file) : writeAtomically(file, page));
}
if (values.check && drifted.length > 0) {
  fail(`docs/reference is out of date: ${drifted.join(", ")}. Run \`deno task reference\`.`);
}
