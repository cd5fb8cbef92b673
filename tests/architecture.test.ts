import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { ROOT } from "../scripts/shell.ts";

const GROUND = ["system", "model"];
const PURE = ["analysis", "formats"];
const GATHERING = ["sources", "pytest"];
const FEATURES = ["experiments", "ledger", "suites", "report", "fixture", "setup"];
const BELOW_FEATURES = [...GATHERING, ...PURE, ...GROUND];

const ALLOWED_IMPORTS: Record<string, string[]> = {
  cli: ["mcp", "operations", ...GROUND],
  mcp: ["operations", ...GROUND],
  operations: [...FEATURES, ...BELOW_FEATURES],
  ...Object.fromEntries(FEATURES.map((feature) => [feature, BELOW_FEATURES])),
  sources: ["pytest", ...PURE, ...GROUND],
  pytest: [...PURE, ...GROUND],
  analysis: ["model"],
  formats: ["model"],
  system: ["model"],
  model: [],
};

const SOURCE = path.join(ROOT, "src");
const modules = globSync("**/*.ts", { cwd: SOURCE }).map((file) => {
  const text = readFileSync(path.join(SOURCE, file), "utf8");
  const imports = [...text.matchAll(/(?:\bfrom |\bimport\()"([^"]+)"/g)].map(([, specifier]) => specifier);
  return { file, folder: file.split("/")[0], text, imports };
});

Deno.test("imports point down, and features never import each other", () => {
  const offences = modules.flatMap(({ file, folder, imports }) =>
    imports.filter((specifier) => specifier.startsWith("."))
      .map((specifier) => path.posix.join(path.posix.dirname(file), specifier).split("/")[0])
      .filter((target) => target !== folder && target !== ".." && !ALLOWED_IMPORTS[folder].includes(target))
      .map((target) => `${file} imports ${target}`)
  );
  assert.deepEqual(offences, []);
});

Deno.test("the pure floor and the model touch no disk, process or network", () => {
  const offences = modules.filter(({ folder, imports }) =>
    [...PURE, "model"].includes(folder) &&
    imports.some((name) => /^node:(fs|child_process|net|http|process)/.test(name))
  );
  assert.deepEqual(offences.map(({ file }) => file), []);
});

Deno.test("the source uses no API that only one compiler has", () => {
  assert.deepEqual(modules.filter(({ text }) => /\b(Deno|Bun)\.[a-z]/.test(text)).map(({ file }) => file), []);
});
